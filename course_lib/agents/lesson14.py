"""Generated from notebooks/14*.ipynb by `agent-course build`.

The lesson explains this code, and is the place to change it.
"""

import difflib
import re
from collections.abc import Callable
from pathlib import Path

from course_lib import count_tokens
from course_lib.agents.lesson04 import answer_call, step
from course_lib.llm import LLM, Message
from course_lib.runtime import clip
from course_lib.tools import Toolbox, ToolError, idempotent, run_python

Files = dict[str, str]


def load(folder: str | Path) -> Files:
    """A copy of the folder's Python files, by name. Not links, hidden files or installed ones."""
    root, files = Path(folder).resolve(strict=True), {}
    for path in sorted(root.rglob("*.py")):
        name = path.relative_to(root)
        is_own = not any(part[0] == "." or part == "site-packages" for part in name.parts)
        if is_own and path.resolve() == path:
            files[name.as_posix()] = path.read_bytes().decode("utf-8")
    return files


def is_test(name: str) -> bool:
    return bool(re.search(r"(^|/)(tests?/|test_|conftest\.py$)|_test\.py$", name))


def run_tests(files: Files) -> str:
    """The first failure, or "" if every test passes."""
    tests = [(n, t) for n in files if is_test(n) for t in re.findall(r"def (test\w*)", files[n])]
    for name, test in tests:
        module = name.removesuffix(".py").replace("/", ".")
        code = f"from {module} import {test}\nassert {test}() is None\nprint('passed')"
        result = run_python(code, files=files)
        if not result.output.endswith("passed\n"):
            return f"{test} failed. " + result.output.strip().rpartition("\n")[2]
    return "" if tests else "There are no tests."


def project_tools(files: Files, test: Callable[[Files], str]) -> Toolbox:
    """Tools that read and change `files`."""
    read: set[str] = set()

    def list_files() -> str:
        """List the project's files."""
        return ", ".join(files)

    def read_file(name: str) -> str:
        """Read one file."""
        if name not in files:
            raise ToolError(f"There is no {name}. The files are: {list_files()}")
        read.add(name)
        return files[name]

    def replace(name: str, old: str, new: str) -> str:
        """Replace one exact piece of a file's text. Then run the tests."""
        if name not in read:
            raise ToolError(f"You have not read {name}. Call read_file first.")
        text = files[name]
        if is_test(name):
            raise ToolError("Tests may not be changed. Fix the code that they test.")
        if old not in text:
            raise ToolError(
                f"That text is not in {name}. Read the file, and copy one line exactly."
            )
        if text.find(old) != text.rfind(old):
            raise ToolError("That text is there more than once. Give more of what surrounds it.")
        if old == new:
            raise ToolError("old and new are the same, so nothing would change.")
        files[name] = text.replace(old, new)
        return "Changed. " + (test(files) or "All tests pass.")

    # They touch only our copy, so the library may let a call be made again.
    return Toolbox([idempotent(tool) for tool in (list_files, read_file, replace)])


CODER_PROMPT = """\
You fix bugs in a Python project. The tests are right, and the code is wrong.
Read the code, and then replace the wrong line. Begin every reply with a short Thought."""

ROOM = "def area(width, depth, pillars):\n    floor = width + depth\n    return floor - pillars\n"
CODER_EXAMPLE = [
    {"role": "user", "content": "Fix the bug.\nFiles: room.py, test_room.py\n"
                                "test_area failed. area(3, 4, 1) should be 11, not 6"},
    *step(1, "I need to read room.py.", "read_file", ROOM, name="room.py"),
    *step(2, "The wrong line is `floor = width + depth`. It adds, and it should multiply. "
             "I will replace it.", "replace", "Changed. All tests pass.",
          name="room.py", old="floor = width + depth", new="floor = width * depth"),
    {"role": "assistant", "content": "It is fixed."},
]  # fmt: skip


def fitted(messages: list[Message], budget: int) -> list[Message]:
    """The messages with their oldest results dropped, until they fit. The newest one stays."""
    kept = list(messages)
    for n, message in enumerate(messages[:-1]):
        if message["role"] == "tool" and count_tokens(str(kept)) > budget:
            kept[n] = message | {"content": "(Dropped to save room. Call the tool again.)"}
    return kept


def fix(
    task: str, files: Files, llm: LLM,
    test: Callable[[Files], str] = run_tests, max_steps: int = 8, budget: int = 4000,
) -> list[Message]:  # fmt: skip
    """Change `files` until the tests pass, or the steps run out. Returns the conversation."""
    tools, failure = project_tools(files, test), test(files)
    opening = [{"role": "system", "content": CODER_PROMPT}, *CODER_EXAMPLE]
    history = [{"role": "user", "content": f"{task}\nFiles: {', '.join(files)}\n{failure}"}]
    for _ in range(max_steps):
        if not failure:
            break
        reply = llm.chat(opening + fitted(history, budget), tools=tools.schemas(), temperature=0)
        results = [answer_call(call, tools) for call in reply.tool_calls]
        history += [reply.message, *(r | {"content": clip(r["content"], 8000)} for r in results)]
        if (failure := test(files)) and not results:
            history.append({"role": "user", "content": f"{failure}\nCall replace to fix it."})
    return history


def diff(before: Files, after: Files) -> str:
    """The changes, in the form that `git apply` reads."""
    lines: list[str] = []
    for name, text in before.items():
        old, new = text.splitlines(keepends=True), after[name].splitlines(keepends=True)
        lines += difflib.unified_diff(old, new, f"a/{name}", f"b/{name}")
    return "".join(x if x.endswith("\n") else x + "\n\\ No newline at end of file\n" for x in lines)


def run_pytest(files: Files) -> str:
    """The first failure, or "" if every test passes."""
    code = "import pytest\nprint('status', int(pytest.main(['-qx', '--tb=short'])))"
    output = run_python(code, timeout=60, files=files).output.strip()
    return "" if output.endswith("status 0") else f"The tests failed.\n{output[-1500:]}"
