"""Reads the name of a file or a folder: who sent it, by which platform, and what it is called."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

_PLATFORMS = {
    "moodle": [r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]*_?"],
    "canvas": [
        r"(?P<late>late_)?(?P<name>anon)_(?P<id>[a-z\d]+)_(?:(?P<upload>\d+)(?:_|$)|(?=(text|link)\.html))",
        r"(?P<name>.+?)(?P<late>_late)?_(?P<id>\d+)_(?:(?P<upload>\d+)(?:_|$)|(?=(text|link)\.html))",
    ],
}
# Words that say which work this is, which class it comes from, or which copy it is. None is a name.
_WORK = "week|wk|hw|homework|assignments?|lab|ps|lesson|submi[a-z]*|downloads?|students|周|作业|提交|实验"
_CLASS = "class|section|group|班级?|组"
_COPY = (
    "my|course|exercises?|notebooks?|solutions?|docs|hand|in|answers?|work|code|old|new|final|draft|"
    "backup|copy|version|attempt|v|readme|notes|index|untitled|最终版?|副本|旧版?|新版?|练习"
)
_NUMERAL = r"(?<!\d)\d{1,2}(?!\d)|第?[一二三四五六七八九十]+(?=[周班组次])次?|第(?=\d)|次"


@dataclass(frozen=True)
class Label:
    """What Canvas or Moodle wrote in front of a file's own name."""

    platform: str
    name: str
    id: str
    is_late: bool
    upload: int  # Canvas numbers its files in the order in which they came
    own_name: str


def platform_label(name: str, notebooks: Sequence[str]) -> Label | None:
    # In "student_01_02_react", the 02 belongs to the notebook.
    starts = [name.casefold().find(notebook.casefold()) for notebook in notebooks]
    front = name[: min((start for start in starts if start >= 0), default=len(name))]
    for platform, patterns in _PLATFORMS.items():
        for found in filter(None, (re.match(each, front, re.IGNORECASE) for each in patterns)):
            parts = found.groupdict()
            is_late, upload = bool(parts.get("late")), int((parts.get("upload") or "0")[:18])
            return Label(platform, found["name"], found["id"], is_late, upload, name[found.end() :])
    return None


def _words(pattern: str) -> str:
    return rf"(?i)(?<![a-z])(?:{pattern})(?![a-z])|(?=[一-鿿])(?:{pattern})"


def personal_part(name: str, notebooks: Sequence[str] = ()) -> str:
    """What is left of a name without the words that could be on anybody's file."""
    titles = [re.sub(r"[\W_]+", r"[\\W_]*", each.lstrip("0123456789_")) for each in notebooks]
    name = re.sub(_NUMERAL, " ", unicodedata.normalize("NFKC", name))
    name = re.sub(_words("|".join([*filter(None, titles), _WORK, _CLASS, _COPY])), " ", name)
    return " ".join(re.findall(r"[^\W_]+", name))


def names_a_group(name: str) -> bool:
    """As in "week 2", "Class A", "第2周" and "2024级一班": a folder that holds many students."""
    rest = re.sub(r"\d+级?|\b[A-Za-z]\b", "", personal_part(name)).strip()
    is_chinese_class = re.search(r"[\d一二三四五六七八九十][)）]?班$", name)
    return bool(is_chinese_class or (re.search(_words(f"{_WORK}|{_CLASS}"), name) and not rest))


def names_a_week(name: str) -> bool:
    return names_a_group(name) and not re.search(_words(_CLASS), name)
