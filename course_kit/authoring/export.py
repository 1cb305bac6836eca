"""Turns the lesson cells tagged `export` into the modules of course_lib.agents."""

import ast
import builtins
import symtable
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path

from ..files import CourseError
from ..notebook.files import read_notebook

_WIDTH = 100
# Release b7cde70 had other code in lesson05 to lesson10, so its notebooks must not find those names.
_MODULES = {
    "05": "plan_solve",
    "06": "plan_execute",
    "07": "reflection_rounds",
    "08": "reflexion_trials",
    "09": "tree_search",
    "10": "combining",
}
# Lesson 15's agent is a program that the learner keeps, and no part of the library.
_PROGRAM = "lesson15", "notebooks/my_support/agent.py"
_PROGRAM_HEADER = '''"""A shop's support agent, from lesson 15. It is yours to keep.

It needs only `pip install openai`.
Set LLM_BASE_URL, LLM_API_KEY and LLM_MODEL_ID, and run: python agent.py [CUSTOMER [DATABASE]]
"""'''
_NOT_METHODS = ("lesson12",)  # its agents are examples, and stay in their own module


def exported_modules(root: Path) -> dict[Path, str]:
    folder = root / "course_lib" / "agents"
    files: dict[Path, str] = {}
    homes: dict[str, str] = {}
    agents: dict[str, list[str]] = {}
    for path in sorted((root / "notebooks").glob("[0-9][0-9]_*.ipynb")):
        # The library has the finished agent, which a lesson's second notebook may complete.
        books = [path, *path.parent.glob(f"{path.name[:2]}b_*.ipynb")]
        cells = [c for book in books for c in read_notebook(book).cells if c.cell_type == "code"]
        tagged = [cell.source for cell in cells if "export" in cell.metadata.get("tags", [])]
        if not tagged:
            continue
        module = _MODULES.get(path.name[:2], f"lesson{path.name[:2]}")
        body = "\n\n\n".join(_without_imports(source, path) for source in tagged)
        for node in ast.parse(body).body:
            name = _defined_name(node, path)
            if name in homes and module != _PROGRAM[0]:
                raise CourseError(f"{name} is exported twice: by {homes[name]} and {path.name}.")
            homes[name] = path.name
            is_agent = "agent" in map(ast.unparse, getattr(node, "decorator_list", []))
            if is_agent and module not in _NOT_METHODS:
                agents.setdefault(module, []).append(name)
        imports = _imports(_free_names(body), [cell.source for cell in cells], path)
        header = (
            f'"""Generated from notebooks/{path.name[:2]}*.ipynb by `agent-course build`.\n\n'
            'The lesson explains this code, and is the place to change it.\n"""'
        )
        gap = "\n\n\n" if body.startswith(("def ", "class ", "@")) else "\n\n"
        if module == _PROGRAM[0]:
            start = 'if __name__ == "__main__":\n    main(*sys.argv[1:])'
            files[root / _PROGRAM[1]] = f"{_PROGRAM_HEADER}\n\n{imports}{gap}{body}\n\n\n{start}\n"
        else:
            files[folder / f"{module}.py"] = f"{header}\n\n{imports}{gap}{body}\n"
    return files | {folder / "__init__.py": _package(agents)}


def _without_imports(source: str, path: Path) -> str:
    try:
        nodes = ast.parse(source).body
    except SyntaxError as error:
        raise CourseError(f"An exported cell of {path.name} is not plain Python: {error}") from None
    lines = source.split("\n")
    for node in reversed(nodes):
        if isinstance(node, ast.Import | ast.ImportFrom):
            del lines[node.lineno - 1 : node.end_lineno]
    return "\n".join(lines).strip()


def _defined_name(node: ast.stmt, path: Path) -> str:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return node.name
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return ast.unparse(node.targets[0] if isinstance(node, ast.Assign) else node.target)
    raise CourseError(
        f"An exported cell of {path.name} runs `{ast.unparse(node)[:60]}`. "
        "It may only define things: try them in the next cell."
    )


def _free_names(body: str) -> set[str]:
    """The names that the code uses and does not define."""
    top = symtable.symtable(body, "lesson", "exec")
    used, tables = set(), [top]
    while tables:
        table = tables.pop()
        tables += table.get_children()
        used |= {s.get_name() for s in table.get_symbols() if s.is_global() and s.is_referenced()}
    defined = {symbol.get_name() for symbol in top.get_symbols() if symbol.is_assigned()}
    return {name for name in used - defined - set(dir(builtins)) if not name.startswith("__")}


def _imports(needed: set[str], sources: list[str], path: Path) -> str:
    """Import lines for the needed names, taken from wherever the lesson imports them."""
    origins: dict[str, tuple[str, str]] = {}  # name -> (module, or "" for `import x`; clause)
    for source in sources:
        with suppress(SyntaxError):  # a cell with a magic in it
            for node in ast.parse(source).body:
                if isinstance(node, ast.Import | ast.ImportFrom):
                    module = getattr(node, "module", "")
                    origins |= {a.asname or a.name: (module, ast.unparse(a)) for a in node.names}
    if missing := sorted(needed - origins.keys()):
        raise CourseError(
            f"The exported cells of {path.name} use {', '.join(missing)}, which the lesson "
            "neither exports nor imports."
        )
    clauses = defaultdict(list)
    for name in sorted(needed, key=lambda n: (not n.isupper(), not n[0].isupper(), n.lower())):
        clauses[origins[name][0]].append(origins[name][1])
    lines = [(clause, f"import {clause}") for clause in sorted(clauses.pop("", []))]
    lines += [(module, _from_import(module, names)) for module, names in sorted(clauses.items())]
    groups = defaultdict(list)
    for module, line in lines:
        groups[module.split(".")[0] not in sys.stdlib_module_names].append(line)
    return "\n\n".join("\n".join(group) for _, group in sorted(groups.items()))


def _from_import(module: str, names: list[str]) -> str:
    line = f"from {module} import {', '.join(names)}"
    wrapped = "".join(f"    {name},\n" for name in names)
    return line if len(line) <= _WIDTH else f"from {module} import (\n{wrapped})"


def _package(agents: dict[str, list[str]]) -> str:
    imports = [
        _from_import(f".{module}", sorted(names)) for module, names in sorted(agents.items())
    ]
    listed = "".join(f'    "{name}",\n' for name in sorted(sum(agents.values(), [])))
    return (
        '"""The agents that the lessons build. Generated from notebooks/ by `agent-course build`.'
        '\n\nEach is called as agent(task, llm, tools=None, **options), and returns a Run.\n"""\n\n'
        + "\n".join(imports)
        + f"\n\n__all__ = [\n{listed}]\n"
    )
