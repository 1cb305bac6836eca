"""Sets the course up in .venv the first time, and then starts it.

    python3 run.py          open the course in JupyterLab
    python3 run.py test     run the tests
    python3 run.py ARGS     run `agent-course ARGS`, such as `doctor` or `check`

It uses the standard library alone, and syntax that an old Python can read far enough to
say that it is too old.
"""

import ast
import hashlib
import os
import re
import shutil
import subprocess
import sys
from functools import partial
from pathlib import Path

OLDEST_PYTHON = (3, 11)
ROOT = Path(os.path.realpath(__file__)).parent
VENV = ROOT / ".venv"
PYTHON = VENV / "Scripts" / "python.exe" if os.name == "nt" else VENV / "bin" / "python"
STAMP = VENV / "course-installed.txt"  # written last, so an interrupted install has none
SITE_STAMP = VENV / "site-installed.txt"
PIP = [str(PYTHON), "-m", "pip", "--disable-pip-version-check"]
PACKAGES = ["-c", "constraints.txt", "-e", ".[test]"]
SITE_PACKAGES = ["-c", "constraints.txt", "-e", ".[site]"]
LONGEST_INSTALLED_PATH = 155  # characters, below .venv
# Settings of pip's, and how uv takes each.
UV_FLAGS = {
    "index-url": "--index-url",
    "extra-index-url": "--extra-index-url",
    "find-links": "--find-links",
    "trusted-host": "--allow-insecure-host",
    "constraint": "--constraint",
}
UV_VARIABLES = {
    "cert": ["SSL_CERT_FILE"],
    "client-cert": ["SSL_CLIENT_CERT"],
    "proxy": ["HTTP_PROXY", "HTTPS_PROXY"],
}
TESTS = ["--nbval-lax", "--nbval-current-env", "--nbval-cell-timeout", "60", "-m", "not slow"]
IN_PARALLEL = ["-n", "auto", "--maxprocesses", "4", "--dist", "loadscope"]
NO_VENV = (
    "This Python cannot make a virtual environment: its venv or ensurepip module is missing.\n"
    "On Debian or Ubuntu, run `sudo apt install python3-venv`, and then try again."
)
# Nothing is installed yet that could read a catalog.
SETTING_UP_ZH = "正在把课程安装到 .venv。这一步需要联网，只做一次。"
FAILED_ZH = (
    "安装失败，上面是 pip 给出的原因。请检查网络，再运行一次。\n"
    "如果下载很慢或连不上，可以改用 pip 镜像，方法见 README.zh-CN.md。"
)


def fingerprint() -> str:
    """Changes when the dependencies do, or when the folder has moved."""
    digest = hashlib.sha256(os.fsencode(str(ROOT)))
    for name in ("pyproject.toml", "constraints.txt"):
        digest.update((ROOT / name).read_bytes())
    return digest.hexdigest()


def is_installed() -> bool:
    return PYTHON.exists() and is_current(STAMP)


def is_current(stamp: Path) -> bool:
    return stamp.exists() and stamp.read_bytes() == fingerprint().encode()


def make_environment() -> None:
    try:
        import ensurepip  # noqa: F401
        import venv
    except ImportError:
        sys.exit(NO_VENV)
    if VENV.exists():
        if any(VENV.iterdir()) and not (VENV / "pyvenv.cfg").exists() and not is_ours():
            sys.exit("{} is not a virtual environment. Move it away first.".format(VENV))
        shutil.rmtree(str(VENV))
    VENV.mkdir()
    (VENV / "course-folder.txt").write_bytes(os.fsencode(str(ROOT)))
    try:
        venv.create(str(VENV), with_pip=True, symlinks=os.name != "nt")
    except subprocess.CalledProcessError:
        sys.exit(NO_VENV)


def is_ours() -> bool:
    return (VENV / "course-folder.txt").exists()


def can_update() -> bool:
    """Whether .venv is whole and in its place, so that what a learner added to it can stay."""
    here = is_ours() and (VENV / "course-folder.txt").read_bytes() == os.fsencode(str(ROOT))
    return here and STAMP.exists() and PYTHON.exists()


def check_path_length() -> None:
    """Windows refuses a path of over 260 characters, unless long paths have been turned on."""
    probe = VENV / ("x" * LONGEST_INSTALLED_PATH)
    try:
        probe.touch()
        probe.unlink()
    except OSError:
        sys.exit(
            "The path of this folder is too long for some of the files that go in it: {}\n"
            "Move it to a shorter one, such as C:\\agent-course, and run this again.".format(ROOT)
        )


def pip_settings() -> "dict[str, str]":
    """From pip's files and its variables, with the one that pip would use for each name."""
    listed = subprocess.run(PIP + ["config", "list"], capture_output=True, text=True).stdout
    settings = {}
    for section in ("global", "install", ":env:"):
        for name, value in re.findall(r"(?m)^{}\.([\w-]+)=(.*)$".format(section), listed):
            settings[name] = ast.literal_eval(value)
    return settings


def install_with_uv() -> bool:
    """uv is several times as fast as pip. It does not read pip's settings, so they are passed on."""
    quietly = partial(subprocess.call, cwd=str(ROOT), stderr=subprocess.DEVNULL)  # pip will say why
    get_uv = [
        "install",
        "--quiet",
        "--retries=1",
        "--only-binary=uv",
        "-c",
        "constraints.txt",
        "uv",
    ]
    if quietly(PIP + get_uv) != 0:
        return False
    command = [str(PYTHON), "-m", "uv", "pip", "install", "--quiet", "--python", str(PYTHON)]
    command += ["--no-config", "--no-cache", "--system-certs", "--index-strategy=unsafe-best-match"]
    environment = dict(os.environ)
    for name, value in pip_settings().items():
        if name in UV_FLAGS:
            command += ["{}={}".format(UV_FLAGS[name], each) for each in value.split()]
        elif name == "no-index" and value.lower() in ("1", "y", "yes", "t", "true", "on"):
            command.append("--no-index")
        environment.update(dict.fromkeys(UV_VARIABLES.get(name, []), value))
    return quietly(command + PACKAGES, env=environment) == 0


def install(in_chinese: bool = False) -> None:
    print("Setting up the course in .venv. This needs the network, and happens only once.")
    if in_chinese:  # beside the English, since a console may not be able to show it
        encoding = sys.stdout.encoding or "utf-8"
        print(SETTING_UP_ZH.encode(encoding, "replace").decode(encoding))
    sys.stdout.flush()
    if can_update():
        STAMP.unlink()
    else:
        make_environment()
    check_path_length()
    pip = PIP + ["install", "--quiet"] + PACKAGES
    if not install_with_uv() and subprocess.call(pip, cwd=str(ROOT)) != 0:
        sys.exit(
            "The install failed; pip's reason is above. Check the network, and run this again.\n"
            "If it speaks of a certificate, and this is python.org's Python on a Mac, first run "
            "Install Certificates.command, in the Python folder under Applications."
            + ("\n" + FAILED_ZH if in_chinese else "")
        )
    STAMP.write_bytes(fingerprint().encode())


def add_site_extra() -> None:
    """Only `site` needs these packages, so a learner never waits for them."""
    if subprocess.call(PIP + ["install", "--quiet"] + SITE_PACKAGES, cwd=str(ROOT)) != 0:
        sys.exit("The packages that `site` needs could not be installed; pip's reason is above.")
    SITE_STAMP.write_bytes(fingerprint().encode())


def hand_over(command: "list[str]") -> int:
    sys.stdout.flush()
    if os.name != "nt":
        os.execv(command[0], command)
    child = subprocess.Popen(command)
    while True:
        try:
            return child.wait()
        except KeyboardInterrupt:
            continue  # the child got Ctrl-C too, and decides what it means


def main(arguments: "list[str]") -> int:
    if tuple(sys.version_info[:2]) < OLDEST_PYTHON:
        sys.exit(
            "The course needs Python {}.{} or later, and this is Python {}.{}.\n"
            "Get a newer one from https://www.python.org/downloads/ and run this with it.".format(
                *(OLDEST_PYTHON + tuple(sys.version_info[:2]))
            )
        )
    try:
        if not is_installed():
            install(bool(re.search(r"(?i)--lang[ =]zh", " ".join(arguments))))
        if arguments[:1] == ["site"] and not is_current(SITE_STAMP):
            add_site_extra()
    except KeyboardInterrupt:
        sys.exit("\nThe install was interrupted. Run this again to redo it.")
    except OSError as error:
        sys.exit("The course could not be set up in {}: {}".format(ROOT, error))
    # uv leaves compiling to the first import. Many containers set this, and then each kernel redoes it.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    if arguments[:1] == ["test"]:
        os.chdir(str(ROOT))
        return hand_over([str(PYTHON), "-m", "pytest"] + TESTS + IN_PARALLEL + arguments[1:])
    return hand_over([str(PYTHON), "-m", "course_kit"] + (arguments or ["start"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
