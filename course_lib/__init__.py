"""A model, a mock, tools and a way to see a run. README.md gives the reading order."""

from .connect import ask_for_model, get_llm, live_or_recorded, recorded
from .events import Event
from .mock import MockLLM, ScriptedLLM
from .recording import Recording
from .reply import LLMError, Reply, ToolCall, Usage, count_tokens
from .trace import Run

__all__ = [
    "Event",
    "LLMError",
    "MockLLM",
    "Recording",
    "Reply",
    "Run",
    "ScriptedLLM",
    "ToolCall",
    "Usage",
    "ask_for_model",
    "count_tokens",
    "get_llm",
    "live_or_recorded",
    "recorded",
]
