"""Reads the name of a file or a folder by the patterns in labels.toml."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from course_lib.storage import table_beside


@dataclass(frozen=True)
class Label:
    """What a platform wrote in front of a file's own name."""

    platform: str
    name: str
    id: str
    is_late: bool
    upload: int  # a later one is higher
    own_name: str


def platform_labels(
    folder: str, names: Sequence[str], notebooks: Sequence[str]
) -> dict[str, Label]:
    """Of those names in one folder that a platform gave."""
    labels = {name: label for name in names if (label := _label(folder, name, notebooks))}
    # On Canvas, an id is one person's.
    owners = Counter(
        id for _, id in {(x.name, x.id) for x in labels.values() if x.platform == "canvas"}
    )
    return {name: x for name, x in labels.items() if x.platform != "canvas" or owners[x.id] == 1}


def _label(folder: str, name: str, notebooks: Sequence[str]) -> Label | None:
    starts = [name.casefold().find(notebook.casefold()) for notebook in notebooks]
    for platform, patterns in table_beside(__file__)["platforms"].items():
        # In "student_01_02_react", the 02 belongs to the notebook.
        end = min((n for n in starts if n >= 0 and platform == "canvas"), default=len(name))
        for found in filter(None, (re.match(each, f"{folder}/{name[:end]}") for each in patterns)):
            parts, own = found.groupdict(), f"{folder}/{name}"[found.end() :]
            upload = int((parts.get("upload") or "0").replace("-", "")[:18])
            return Label(
                platform, parts.get("name", name), found["id"], bool(parts.get("late")), upload, own
            )
    return None


def is_named_like(name: str, *kinds: str) -> bool:
    return any(
        re.fullmatch(table_beside(__file__)["layout"][k], name, re.IGNORECASE) for k in kinds
    )


def without_week(name: str) -> str:
    """Bo Li_week2 shows as Bo Li, and 王芳_作业1 as 王芳."""
    week = table_beside(__file__)["layout"]["week"]
    return re.sub(rf"(?i)(?<![a-z])(?:{week})(?![a-z\d])", "", name).strip(" _-") or name
