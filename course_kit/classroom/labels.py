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
_NTH = r"第?[\d一二三四五六七八九十]+"  # 周 alone is a family name
_WORK = "weeks?|wk|hw|homework|assignments?|lab|ps|lesson|submi[a-z]*|downloads?|students|late"
_WORK_IN_CHINESE = f"{_NTH}[周次章课]|(?:作业|实验)[一二三四五六七八九十]*|提交|补交"
_CLASS, _CLASS_IN_CHINESE = "class|section|group|period", f"{_NTH}[班组]|班级"
_COPY = (
    "my|course|exercises?|notebooks?|solutions?|docs|hand.in|answers?|work|code|old|new|final|"
    "draft|backup|copy|version|attempt|v|readme|notes|index|untitled"
)
_COPY_IN_CHINESE = "最终版?|副本|[新旧]版|练习"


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


def _any_of(english: str, chinese: str) -> str:
    return rf"(?i)(?<![a-z])(?:{english})(?![a-z])|{chinese}"


def personal_part(name: str, notebooks: Sequence[str] = ()) -> str:
    """What is left of a name without the words and small numbers that could be on anybody's file."""
    titles = [re.sub(r"[\W_]+", r"[\\W_]*", each.lstrip("0123456789_")) for each in notebooks]
    english = "|".join([*filter(None, titles), _WORK, _CLASS, _COPY])
    chinese = "|".join([_WORK_IN_CHINESE, _CLASS_IN_CHINESE, _COPY_IN_CHINESE])
    name = re.sub(_any_of(english, chinese), " ", unicodedata.normalize("NFKC", name))
    return " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<!\d)\d{1,2}(?!\d)", " ", name)))


def names_a_group(name: str) -> bool:
    """As in "week 2", "Class A", "第2周" and "计科2班": a folder that holds many students."""
    words = _any_of(f"{_WORK}|{_CLASS}", f"{_WORK_IN_CHINESE}|{_CLASS_IN_CHINESE}")
    rest = re.sub(r"(?<!\d)\d{3,4}(?!\d)级?|\b[A-Za-z]\b", "", personal_part(name)).strip()
    return bool(re.search(rf"{_NTH}[)）]?班$", name) or (re.search(words, name) and not rest))


def names_a_week(name: str) -> bool:
    return names_a_group(name) and not re.search(_any_of(_CLASS, "[班组]"), name)


def without_week(name: str) -> str:
    """Bo Li_week2 is Bo Li, and 王芳_作业1 is 王芳."""
    words = _any_of(_WORK, _WORK_IN_CHINESE).removeprefix("(?i)")
    return re.sub(rf"(?i)(?:{words})(?:[ _-]?\d{{1,2}}(?!\d))?", "", name).strip(" _-") or name


def looks_like_a_name(name: str) -> bool:
    return bool(
        re.fullmatch(r"[一-鿿]{2,4}|(?:[A-Z][^\W\d_]+[ _]?){2,3}|.*\d{6}.*", personal_part(name))
    )
