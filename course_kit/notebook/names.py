"""What a cell's code defines and uses, found without running it."""

import ast
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

_FILE_NAME = "<unrun cell>"
_LONGEST_PARSED = 200_000  # characters; a syntax tree takes a hundred times the space
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_DEFINITIONS = (*_FUNCTIONS, ast.ClassDef)
_IMPORTS = (ast.Import, ast.ImportFrom)

# A student's "\d" is no reason to warn the teacher.
warnings.filterwarnings("ignore", module=_FILE_NAME)


@dataclass(frozen=True)
class Names:
    defined: frozenset[str]  # for the cells that follow
    used: frozenset[str]  # from other cells, or built in
    used_at_once: frozenset[str]  # those of `used` that running the cell itself can reach


def names_in(source: str) -> Names:
    tree = _parse(source)
    if tree is None:  # a broken answer still has to be recognised, so that its error is reported
        found = re.findall(r"^(?:(?:async +)?def +(\w+)|class +(\w+)|(\w+) *=)", source, re.M)
        return Names(frozenset(map("".join, found)), frozenset(), frozenset())
    everywhere, outside = list(ast.walk(tree)), list(_outside_functions(tree))
    used = _loaded(everywhere) - _bound(everywhere)
    functions = {node.name for node in outside if isinstance(node, _DEFINITIONS)}
    calls_its_own = bool(functions & _loaded(outside))
    return Names(_bound(outside), used, used if calls_its_own else used & _loaded(outside))


def definitions_only(source: str) -> str:
    """The imports, functions, classes and plain constants: the part of a cell that is safe."""
    tree = _parse(source)
    kept = [
        node
        for node in (tree.body if tree else [])
        if isinstance(node, _DEFINITIONS + _IMPORTS)
        or (
            isinstance(node, ast.Assign | ast.AnnAssign)
            and not any(isinstance(part, ast.Call | ast.BinOp) for part in ast.walk(node))
        )
    ]
    with suppress(RecursionError):
        return "\n".join(map(ast.unparse, kept))
    return ""


def is_python(source: str) -> bool:
    return _parse(source) is not None


def without_comments(source: str) -> str:
    lines = (line.rstrip() for line in source.split("\n"))
    return "\n".join(line for line in lines if line and not line.lstrip().startswith("#"))


def _parse(source: str) -> ast.Module | None:
    if len(source) <= _LONGEST_PARSED:
        for text in (source, _without_magics(source)):
            with suppress(SyntaxError, ValueError, RecursionError, MemoryError):
                return ast.parse(text, _FILE_NAME)
    return None


def _without_magics(source: str) -> str:
    source = re.sub(r"(?<!%)%time +", "", textwrap.dedent(source))
    return re.sub(r"^([ \t]*)[%!].*", r"\1pass", source, flags=re.M)


def _outside_functions(tree: ast.Module) -> Iterator[ast.AST]:
    waiting: list[ast.AST] = [tree]
    while waiting:
        yield (node := waiting.pop())
        if isinstance(node, _FUNCTIONS):
            waiting += [*node.decorator_list, *node.args.defaults]
        elif isinstance(node, ast.ClassDef):
            waiting += [*node.decorator_list, *node.bases]
        elif isinstance(node, ast.comprehension):
            waiting += [node.iter, *node.ifs]
        elif not isinstance(node, ast.Lambda):
            waiting += ast.iter_child_nodes(node)


def _loaded(nodes: list[ast.AST]) -> frozenset[str]:
    return frozenset(n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load))


def _bound(nodes: list[ast.AST]) -> frozenset[str]:
    names = set()
    for node in nodes:
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            names.add(node.id)
        elif isinstance(node, (*_DEFINITIONS, ast.ExceptHandler)) and node.name:
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.split(".")[0])
        elif isinstance(node, ast.arg):
            names.add(node.arg)
    return frozenset(names)
