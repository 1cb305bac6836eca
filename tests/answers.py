"""Runs an exercise's check on its model answer, its blank, or a variant of the answer."""

import linecache
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import nbformat

from course_kit.checks import CheckFailed

ROOT = Path(__file__).parent.parent


@dataclass
class Variants:
    """`wrong` holds (text in the model answer, what replaces it, part of the check's message)."""

    wrong: list[tuple[str, str, str]]
    right: str


@cache
def cells(folder):
    """The source of each graded cell, by its id."""
    return {
        cell.metadata.nbgrader.grade_id: cell.source
        for path in sorted((ROOT / folder).glob("*.ipynb"))
        for cell in nbformat.read(path, as_version=4).cells
        if "nbgrader" in cell.metadata and cell.cell_type == "code"
    }


def blank(exercise):
    return cells("exercises")[exercise]


def exercise_ids():
    return [name.removesuffix("-check") for name in cells("solutions") if name.endswith("-check")]


def verdict(exercise, answer):
    """The check's message, or "passed". Only the set-up cell has run before the answer."""
    sources = cells("solutions")
    namespace = {"__name__": "__main__"}
    exec(sources[f"{exercise[:2]}-setup"], namespace)
    name = f"<{exercise} {hash(answer)}>"  # as in a notebook, the check can read the source
    linecache.cache[name] = (len(answer), None, answer.splitlines(keepends=True), name)
    exec(compile(answer, name, "exec"), namespace)
    try:
        exec(sources[f"{exercise}-check"], namespace)
    except CheckFailed as failure:
        return str(failure)
    return "passed"
