"""The ways to get a model: the one that you configured or type in, or a recording of a real one."""

import getpass
import os
from pathlib import Path

from .language import tr
from .llm.client import OpenAIClient
from .llm.settings import TYPED, load_settings
from .mock import MockLLM
from .recording import Recording

RECORDINGS = Path(__file__).parent / "recordings"


def get_llm() -> OpenAIClient | MockLLM:
    """The model that LLM_MODEL_ID names, or the mock when none is configured.

    The settings are read again on each call, so an edit to .env needs no restart.
    Settings that are wrong raise LLMError: they never give the mock in silence.
    """
    if os.environ.get("COURSE_FORCE_MOCK") == "1":
        return MockLLM()
    settings = load_settings()
    return OpenAIClient(settings) if settings.model_id else MockLLM()


def ask_for_model() -> OpenAIClient | MockLLM:
    """Ask for a model, its address and its key, in place of a .env file. No name means the mock.

    `get_llm()` then gives that model too. The answers are kept in this kernel's memory alone.
    """
    if os.environ.get("COURSE_FORCE_MOCK") != "1":  # nobody is there to type for a grader
        model = input(tr("The model's name, or nothing for the mock: ")).strip()
        url = model and input(tr("Its address, such as http://localhost:11434/v1: "))
        key = model and getpass.getpass(tr("Your key, or nothing for a local server: "))
        os.environ.update(LLM_MODEL_ID=model, LLM_BASE_URL=url, LLM_API_KEY=key)
        os.environ[TYPED] = "1"
    return get_llm()


def recorded(name: str, task: str = "", method: str = "") -> Recording:
    """A real model's replies from a file that ships with the course, ready to replay."""
    is_recording = os.environ.get("COURSE_RECORD") == "1"  # set by `agent-course build --record`
    live = OpenAIClient(load_settings()) if is_recording else None
    return Recording(RECORDINGS / f"{name}.jsonl", task, method, live)


def live_or_recorded(name: str, task: str = "") -> OpenAIClient | Recording:
    """Your model, if you have connected one. If not, the course's recording of a real one."""
    llm = get_llm()
    return recorded(name, task) if isinstance(llm, MockLLM) else llm
