"""Installs the packages that only the local model needs, the first time that it is wanted."""

import importlib
import subprocess
import sys
from importlib import metadata, util

from course_lib.language import tr

from ..files import CourseError, course_root

MODULES = ("xllamacpp", "gguf")


def is_installed() -> bool:
    return all(util.find_spec(name) for name in MODULES)


def install() -> None:
    if is_installed():
        return
    print(tr("Installing llama.cpp. This needs the network, and happens only once."), flush=True)
    listed = [line.partition(";")[0] for line in metadata.requires("agent-course") or []]
    wanted = [line for line in listed if line.startswith(MODULES)]
    pins = course_root() / "constraints.txt"  # a clone has it, and a wheel does not
    options = ["--quiet", "--only-binary=:all:", *(["-c", pins.name] if pins.exists() else [])]
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "install"]
    if subprocess.call([*pip, *options, *wanted], cwd=course_root(), stdout=sys.stderr) != 0:
        raise CourseError(
            tr(
                "llama.cpp could not be installed; the reason is above. Check the network, or "
                "install agent-course[model] yourself. If it has no build for this computer, use "
                "Ollama, as in docs/providers.md."
            )
        )
    importlib.invalidate_caches()
