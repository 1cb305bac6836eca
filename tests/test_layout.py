"""The rules of docs/map.md that import-linter cannot see."""

import ast
from collections import Counter

from answers import ROOT

SOURCES = sorted(ROOT.glob("course_*/**/*.py"))


def test_the_kit_uses_no_private_name_of_the_library():
    used = [
        f"{node.module}.{name.name}"
        for path in ROOT.glob("course_kit/**/*.py")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("course_lib")
        for name in node.names
    ]
    assert len(used) > 100 and [name for name in used if "._" in name] == []


def test_no_folder_but_the_checks_is_crowded():
    sizes = Counter(path.parent for path in SOURCES if path.name != "__init__.py")
    assert [folder.name for folder, size in sizes.items() if size > 15] in ([], ["checks"])
