"""The two ways to get a model: the one that you configured, or a recording of a real one."""

import os
from pathlib import Path

from .llm.client import OpenAIClient
from .llm.settings import load_settings
from .mock import MockLLM
from .recording import Recording

RECORDINGS = Path(__file__).parent / "recordings"
_RELEASED = Path(__file__).parent / "_released" / "recordings"  # for earlier editions' lessons


def get_llm() -> OpenAIClient | MockLLM:
    """The model that LLM_MODEL_ID names, or the mock when none is configured.

    The settings are read again on each call, so an edit to .env needs no restart.
    Settings that are wrong raise LLMError: they never give the mock in silence.
    """
    if os.environ.get("COURSE_FORCE_MOCK") == "1":
        return MockLLM()
    settings = load_settings()
    return OpenAIClient(settings) if settings.model_id else MockLLM()


def recorded(name: str, task: str = "", method: str = "") -> Recording:
    """A real model's replies from a file that ships with the course, ready to replay."""
    is_recording = os.environ.get("COURSE_RECORD") == "1"  # set by `agent-course build --record`
    live = OpenAIClient(load_settings()) if is_recording else None
    folder = _RELEASED if (_RELEASED / f"{name}.jsonl").is_file() else RECORDINGS
    return Recording(folder / f"{name}.jsonl", task, method, live)
