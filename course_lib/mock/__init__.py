"""Stand-ins for a model. They show how an agent works, and are never evidence of how well."""

from .model import MockLLM
from .obedient import ObedientLLM
from .scripted import ScriptedLLM
from .server import serve_mock

__all__ = ["MockLLM", "ObedientLLM", "ScriptedLLM", "serve_mock"]
