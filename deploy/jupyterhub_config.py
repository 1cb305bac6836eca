"""JupyterHub for one class on one Linux machine. docs/classroom.md has the steps and the limits."""

import os
import sys
from pathlib import Path
from typing import Any

from course_kit.workspace.lab import FLAGS, LANGUAGES_FOLDER

c: Any = get_config()  # type: ignore[name-defined]  # noqa: F821

# Passwords cross this port in the clear, so publish it only through an HTTPS proxy.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"

# A learner is an account on this machine, in this group, who knows the account's password.
c.JupyterHub.authenticator_class = "pam"
c.PAMAuthenticator.allowed_groups = {"learners"}
c.Authenticator.allow_existing_users = False  # so that leaving the group ends the right to log in

# This runs as the learner, so root never writes into a folder that a learner controls.
# Options such as `--lessons 00-03 --no-solutions` go in this file, which is read at each log-in.
OPTIONS = "/etc/agent-course-options"
START = (
    f"agent-course start --no-launch $(cat {OPTIONS} 2>/dev/null) && "
    f'JUPYTER_CONFIG_PATH="{LANGUAGES_FOLDER}/$(cat my-course/course-language.txt 2>/dev/null)" '
    'exec jupyterhub-singleuser "$@"'
)
c.Spawner.cmd = ["/bin/sh", "-c", f"umask 077 && {START}", "sh"]
c.Spawner.args = [
    "--KernelManager.transport=ipc",  # any account could listen to a kernel's port
    *FLAGS,
]
c.Spawner.notebook_dir = "~/my-course"
c.Spawner.default_url = "/lab/tree/notebooks/00_start_here.ipynb"
c.Spawner.http_timeout = 300  # a whole class logs in at the same minute
c.Spawner.environment = {"PATH": f"{Path(sys.executable).parent}:{os.defpath}"}

# Those of these that are set for the hub go to every learner, and every learner can read them.
SHARED = ["LLM_MODEL_ID", "LLM_BASE_URL", "LLM_API_KEY", "LLM_TIMEOUT", "LLM_MAX_CALLS"]
c.Spawner.env_keep = ["LANG", "LC_ALL", *SHARED]
