"""Measuring methods: task suites, public data and metrics. docs/comparing.md is the manual."""

from .comparing import compare
from .evidence import recorded_comparison, replay
from .metrics import interval
from .report import Comparison

__all__ = ["Comparison", "compare", "interval", "recorded_comparison", "replay"]
