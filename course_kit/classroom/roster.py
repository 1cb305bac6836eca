"""The teacher's list of students, and which of them a name or a number means."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from ..marking.marks import printable
from ..spreadsheets import Table, cell_text, fault, read_table, read_tables
from .labels import is_named_like, without_week

_NAME = ("name", "full name", "student name", "student", "姓名", "学生姓名", "学生", "全名", "名字")
_GIVEN = ("first name", "given name", "firstname", "forename", "名")
_FAMILY = ("last name", "surname", "family name", "lastname", "姓", "姓氏")
_NUMBER = ("student number", "student id", "student no", "student no.", "id number", "sis user id")
_NUMBERS = (*_NUMBER, "学号", "学生编号", "number", "id")
_ALIASES = ("alias", "别名", "team", "group name", "小组")
_LOGINS = ("username", "user name", "github username", "sis login id", "login id", "用户名")
_DATE = r"(?<!\d)20\d\d[-_. ]\d\d?[-_. ]\d\d?(?!\d)"
_NUMERALS = str.maketrans("一二三四五六七八九", "123456789")
_NOT_STUDENTS = ("studenttest", "teststudent", "total", "合计", "总计")
_NEEDS = "a column of names, headed name or 姓名, or of student numbers"


@dataclass(frozen=True)
class Person:
    name: str
    number: str = ""  # the school's own
    platform: str = ""  # "canvas" or "moodle"...
    id: str = ""  # ...and the id that it gave
    group: str = ""
    aliases: tuple[str, ...] = ()
    line: int = 0  # in the roster, which keeps two equal rows apart
    login: str = ""

    @property
    def in_full(self) -> str:
        extra = self.number or self.id or self.group
        return f"{self.name} ({extra})" if extra and extra != self.name else self.name

    @property
    def is_anonymous(self) -> bool:
        return bool(self.platform) and _key(self.name) in (
            "anon",
            "participant",
            "参与者",
            "参与人",
        )


class Roster:
    def __init__(self, people: list[Person]) -> None:
        self.people: list[Person] = []
        self._index: dict[tuple[str, str], list[Person]] = defaultdict(list)
        for person in people:
            self.add(person)

    def __len__(self) -> int:
        return len(self.people)

    def add(self, person: Person) -> None:
        self.people.append(person)
        words = re.findall(r"[^\s,，]+", person.name)  # Canvas puts the family name first
        clues = {("name", _key("".join(words[n:] + words[:n]))) for n in range(len(words))}
        clues |= {("number", _key(person.number)), (person.platform, person.id)}
        clues |= {("login", person.login.casefold())}
        for clue in clues | {("alias", _key(alias)) for alias in person.aliases}:
            self._index[clue] += [person] if clue[1] else []

    def _find(self, kind: str, *clues: str) -> list[Person]:
        found = (person for clue in clues for person in self._index.get((kind, clue), []))
        return list(dict.fromkeys(found))

    def told(self, sender: Person) -> list[Person]:
        """Those whose row has this sender as an alias or a team."""
        found = (
            self._find("alias", _key(each)) for each in (sender.id, sender.in_full, sender.name)
        )
        return next(filter(None, found), [])

    def is_another_name(self, sender: Person, person: Person) -> bool:
        """Canvas gives a team's work the team's name, and the id of one member."""
        names = [*self._find("name", _key(sender.name)), *self.told(sender)]
        return sender.platform == "canvas" and not sender.is_anonymous and person not in names

    def candidates(self, sender: Person) -> list[Person]:
        """Everyone that it could be. Only a list of one is an answer."""
        find, whole = self._find, (sender.id or sender.name).casefold()
        logins = (
            find("login", whole[m.end() :]) for m in re.finditer("^|[-_]", whole)
        )  # WORK-LOGIN
        name = re.sub(_DATE, " ", without_week(sender.name))
        digits = re.findall(r"\d{3,}", name) + re.findall(r"[A-Za-z]*\d[A-Za-z\d]{2,}", name)
        by_number = find("number", *map(_key, [sender.number, sender.name, *digits]))
        by_name = find("name", _key(sender.name)) or find("name", _key(re.sub(r"\d+", "", name)))
        if told := self.told(sender):
            return told
        if sender.platform in ("blackboard", "github") or not (by_name or by_number or sender.id):
            by_number = next(filter(None, logins), by_number)
        by_id = find(sender.platform, sender.id)
        # Moodle's ids last for one assignment, so the name must agree, if there is one.
        if by_id and (sender.platform == "canvas" or sender.is_anonymous or by_id[0] in by_name):
            return by_id
        if by_number:
            return by_number if by_number[0] in by_name or not by_name else by_number + by_name
        by_name = [
            p
            for p in by_name
            if not (_differ(p, replace(sender, name=name)) or sender.is_anonymous)
        ]
        in_class = [p for p in by_name if p.group and _key(p.group) == _key(sender.group)]
        as_spelt = [p for p in by_name if p.name == sender.name]
        return in_class or as_spelt or by_name


def _differ(one: Person, other: Person) -> bool:
    """Whether more than their name shows a listed person and a sender to be two people."""
    on_canvas = one.platform == other.platform == "canvas" and one.id != other.id
    has_number = other.number or len(one.number) in map(len, re.findall(r"\d{3,}", other.name))
    classes = [
        _key(each.group).translate(_NUMERALS)
        for each in (one, other)
        if is_named_like(each.group, "class")
    ]
    in_two_classes = len(classes) == 2 and not (
        classes[0] in classes[1] or classes[1] in classes[0]
    )
    return on_canvas or bool(one.number and has_number) or in_two_classes


def _key(text: str) -> str:
    """Its letters and digits, with no accent, and none of the zeros that a spreadsheet drops."""
    decomposed = unicodedata.normalize("NFKD", text.casefold())
    return "".join(filter(str.isalnum, decomposed)).lstrip("0")


def read_roster(path: Path) -> Roster:
    """Where a workbook has several sheets, each is a class."""
    tables = read_tables(path, _is_header, _NEEDS)
    people = [
        replace(person, group=person.group or sheet * (len(tables) > 1))
        for sheet, table in tables.items()
        for person in people_in(table)
    ]
    first: dict[str, Person] = {}
    for person in people:
        other = first.setdefault(person.id or _key(person.number) or repr(person), person)
        if other.name != person.name:
            raise fault(path, f"lines {other.line} and {person.line} give two people one number.")
    if not people:
        raise fault(path, "it lists no students.")
    return Roster(list(first.values()))


def read_class_table(path: Path) -> Table:
    return read_table(path, _is_header, _NEEDS)


def _is_header(names: list[str]) -> bool:
    # A title such as "Students" can look like a header of one column.
    return bool({*_NAME, *_FAMILY, *_NUMBERS[:-2], "identifier"} & set(names)) or _is_moodles(names)


def _is_moodles(names: list[str]) -> bool:
    """In any language, it has "Last modified (submission)" and "Last modified (grade)"."""
    fronts = [found[1] for name in names if (found := re.fullmatch(r"(.+)\(\D+\)", name))]
    return len(set(fronts)) < len(fronts) or names[:2] == ["identifier", "full name"]


def platform_of(table: Table) -> str:
    starts = (
        table.names[:2] == ["student", "id"],
        table.names[:3] == ["lastname", "firstname", "id"],
    )
    if any(starts) and "section" in table.names:
        return "canvas"
    return "moodle" if _is_moodles(table.names) else ""


def people_in(table: Table) -> list[Person]:
    platform = platform_of(table)
    name, given, family = (table.column(*names) for names in (_NAME, _GIVEN, _FAMILY))
    number = table.column(*(_NUMBERS[:-1] if platform else (*_NUMBERS, "identifier")))
    group, login = table.column("class", "section", "group", "班级"), table.column(*_LOGINS)
    id_at = {"canvas": table.column("id"), "moodle": 0}.get(platform) if platform else None
    if platform == "moodle" and name is None:
        name = 1
    people: list[Person] = []
    for line, row in table.rows.items():
        called = " ".join(printable(cell_text(row, name)).split())
        if given is not None and family is not None:
            halves = [cell_text(row, given), cell_text(row, family)]
            joined = "".join(halves[::-1]) if re.match("[一-鿿]", halves[1]) else " ".join(halves)
            called = joined.strip() or called
        its_id, its_number = (
            "".join(re.findall(r"\d+", cell_text(row, id_at))[-1:]),
            cell_text(row, number),
        )
        its_number = its_number.removesuffix(".0")  # as a table of numbers saves it
        if re.fullmatch(r"\d[.,]\d+E\+\d+", its_number, re.IGNORECASE):
            problem = f"line {line} has the student number {its_number}, which has lost digits."
            raise fault(table.path, f"{problem} Format that column as text, or give the .xlsx.")
        if platform == "canvas" and not (its_id or its_number or people):
            continue  # the rows under its header, such as Points Possible
        called = called or its_number or cell_text(row, login)
        if not _key(called) or {_key(row[0]), _key(called)} & set(_NOT_STUDENTS):
            shown = printable(" ".join(" ".join(row).split()))[:60]
            print(f"{table.path.name}, line {line}, names no student, and is left out: {shown}")
            continue
        aliases = [cell_text(row, table.column(each)) for each in _ALIASES]
        told = tuple(filter(None, re.split("[;；]", ";".join(aliases))))
        where = cell_text(row, group)
        people.append(
            Person(called, its_number, platform, its_id, where, told, line, cell_text(row, login))
        )
    return people
