"""Measuring methods: task suites, public data and metrics. docs/comparing.md is the manual."""

from .challenges import challenge
from .comparing import compare
from .evidence import recorded_comparison, recorded_model, replay
from .metrics import interval, sign_test
from .report import Comparison
from .tasks.answers import matches

__all__ = [
    "Comparison",
    "challenge",
    "compare",
    "interval",
    "matches",
    "recorded_comparison",
    "recorded_model",
    "replay",
    "sign_test",
]
