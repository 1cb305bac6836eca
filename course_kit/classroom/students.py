"""Says whose each file is, from a folder's name or the name that Canvas or Moodle gave it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from .labels import (
    Label,
    looks_like_a_name,
    names_a_group,
    names_a_week,
    personal_part,
    platform_label,
    without_week,
)
from .roster import Person, Roster
from .uploads import Upload

_WORK = r"(?i)\.(pdf|docx?|odt|rtf|pages|html?|txt|md|url|webloc|jpe?g|png|rar|7z|gz)$"


@dataclass
class Student:
    person: Person
    files: list[Upload] = field(
        default_factory=list
    )  # each path starts at their own folder or file
    label: Label | None = None
    is_late: bool = False
    doubt: str = ""  # why the teacher has to say who this is


@dataclass
class Submissions:
    """Everything that was handed in, sorted by whose it is."""

    students: dict[str, Student]
    unowned: list[Upload]
    warnings: list[str]


def by_student(
    uploads: list[Upload], title: str, notebooks: list[str], roster: Roster | None = None
) -> Submissions:
    """`title` is the name of the folder or zip, and `notebooks` are the edition's names."""
    sorter = _Sorter(title, notebooks, roster or Roster([]))
    sorter.sort(uploads, ())
    students, warnings = list(sorter.students.values()), sorter.warnings
    if roster:
        students = _enrolled(students, roster)
        warnings += [student.doubt for student in students if student.doubt]
    return Submissions(_by_name(students), sorter.unowned, warnings)


class _Sorter:
    """Goes down through the folders of weeks and classes, until each entry is one student's."""

    def __init__(self, title: str, notebooks: list[str], roster: Roster) -> None:
        self._title, self._roster = title, roster
        self._notebooks = sorted(notebooks, key=len, reverse=True)
        self.students: dict[tuple[str, ...], Student] = {}
        self.unowned: list[Upload] = []
        self.warnings: list[str] = []

    def sort(self, uploads: list[Upload], above: tuple[str, ...]) -> None:
        entries = _entries(uploads)
        groups = self._groups(entries)
        place = next((name for name in reversed(above) if not names_a_week(name)), "")
        labels = {name: platform_label(name, self._notebooks) for name in entries}
        senders = {(label.name, label.id) for label in labels.values() if label}
        namesakes = Counter(name for name, _ in senders)
        # Other files come last, since "ann_helper.py" can only be placed once Ann is known.
        for name in sorted(entries, key=lambda name: not _holds_work(entries[name])):
            if name in groups:
                self.sort(
                    _inside(entries[name]),
                    (*above, name) if len(entries) > 1 or names_a_group(name) else above,
                )
            elif label := labels[name]:
                self._add_from_platform(label, entries[name], place, namesakes[label.name] > 1)
            else:
                self._add(name, entries[name], place)

    def _groups(self, entries: dict[str, list[Upload]]) -> set[str]:
        """The folders that hold several students."""
        certain, possible, several = set(), set(), set()
        folders = [
            n for n, files in entries.items() if not _is_file(files) and not self._is_known(n)
        ]
        for name in folders:
            deeper = {part for upload in entries[name] for part in upload.parts[1:]}
            inside = _entries(_inside(entries[name]))
            people = [
                self._person_in(n, files) for n, files in inside.items() if _holds_work(files)
            ]
            is_title = name == self._title and len(entries) == 1
            if is_title or names_a_group(name) or self._is_all_known(deeper, inside):
                certain.add(name)
            elif people and all(people):
                possible.add(name)
                several |= {name} if len(set(people)) > 1 else set()
        # One student with two odd folders is no class. Most of the folders have to look like one.
        at_work = [n for n, files in entries.items() if _holds_work(files)]
        if 2 * len(several | certain) < max(1, len(at_work)) or len(possible | certain) < len(
            at_work
        ):
            return certain
        if len(at_work) > 1 and possible:
            self.warnings.append(
                f"These folders were taken to hold several students: {', '.join(sorted(possible))}. "
                "If that is wrong, add --roster."
            )
        return certain | possible

    def _is_known(self, name: str) -> bool:
        return bool(platform_label(name, self._notebooks) or self._on_roster(name))

    def _on_roster(self, name: str) -> list[Person]:
        return self._roster.candidates(Person(self._without_notebook(name))) if self._roster else []

    def _is_all_known(self, deeper: set[str], inside: dict[str, list[Upload]]) -> bool:
        """Whether the folder is full of students that a platform or the roster vouches for."""
        known = sum(map(self._is_known, inside))
        folders = [name for name in deeper if not re.search(r"\.\w+$", name)]
        return (
            known > 1
            or any(map(self._is_known, folders))
            or known == len(inside) > 0
            and not self._roster
        )

    def _person_in(self, name: str, files: list[Upload]) -> str:
        """Who an entry might be named after. A file must name its notebook, or look the part."""
        is_named = not _is_file(files) or self._without_notebook(name) != _stem(name)
        is_named = is_named or looks_like_a_name(_stem(name))
        return personal_part(_stem(name), self._notebooks) if is_named else ""

    def _without_notebook(self, name: str) -> str:
        stem = _stem(name)
        for notebook in self._notebooks:
            if found := re.search(rf"(?<![a-z0-9]){re.escape(notebook)}(?![a-z0-9])", stem, re.I):
                after = re.sub(r" ?\(\d+\)$|^\.new\d*$|^-Copy\d+$", "", stem[found.end() :])
                return stem[: found.start()].strip(" _-") or after.strip(" _-")
        return re.sub(r" ?\(\d+\)$|\.new\d*$", "", stem)

    def _add_from_platform(
        self, label: Label, files: list[Upload], place: str, has_namesake: bool
    ) -> None:
        person = Person(label.name, platform=label.platform, id=label.id, group=place)
        # Moodle gives a student another id in each assignment, but Canvas does not.
        by_id = label.platform == "canvas" or has_namesake or person.is_anonymous
        key = (label.platform, label.id) if by_id else (place, _spelling(label.name))
        student = self.students.setdefault(key, Student(person))
        if not student.label or label.upload > student.label.upload:
            student.label = label
        student.is_late |= label.is_late
        for upload in (upload for upload in files if not upload.is_folder):
            own = filter(None, [label.own_name, *upload.parts[1:]])
            student.files.append(replace(upload, parts=(label.name, *own), order=label.upload))

    def _add(self, name: str, files: list[Upload], place: str) -> None:
        owner, first = name, files[0]
        if not _is_file(files):
            files = [upload for upload in files if not upload.is_folder]
            is_work = name in ("exercises", "my-course", "hand-in")
            owner = self._title if is_work else self._without_notebook(name) or name
        elif first.is_notebook:
            owner = self._without_notebook(name) or self._title
            files = [replace(first, parts=(owner, name))]
        else:
            known = [s.person.name for s in self.students.values() if s.person.group == place]
            starts = [each for each in known if re.match(rf"{re.escape(each)}[\W_]", name, re.I)]
            is_named = re.search(_WORK, name) and personal_part(_stem(name), self._notebooks)
            if not (starts or is_named):
                self.unowned.append(first)
                return
            owner = max(starts, key=len, default=self._without_notebook(name))
            own = name[len(owner) + 1 :] if name.endswith(".py") else name
            files = [replace(first, parts=(owner, own))]
        person = Person(without_week(owner), group=place)
        key = (place, _spelling(person.name))
        self.students.setdefault(key, Student(person)).files += files


def _entries(uploads: list[Upload]) -> dict[str, list[Upload]]:
    entries = defaultdict(list)
    for upload in uploads:
        entries[upload.parts[0]].append(upload)
    return entries


def _inside(folder: list[Upload]) -> list[Upload]:
    return [replace(upload, parts=upload.parts[1:]) for upload in folder if upload.parts[1:]]


def _is_file(entry: list[Upload]) -> bool:
    return all(len(upload.parts) == 1 and not upload.is_folder for upload in entry)


def _holds_work(entry: list[Upload]) -> bool:
    return any(upload.is_notebook for upload in entry)


def _spelling(name: str) -> str:
    return re.sub(r"[\s_-]", "", name.casefold())


def _stem(name: str) -> str:
    return re.sub(rf"{_WORK}|(\.ipynb(\.\w+)?|\.zip|\.py)$", "", name)


def _enrolled(students: list[Student], roster: Roster) -> list[Student]:
    """One for each person of the roster, and one for each sender who could not be placed."""
    enrolled, strangers = {person: Student(person) for person in roster.people}, []
    fits = [(student, roster.candidates(student.person)) for student in students]
    claimants = defaultdict(list)
    for student, found in fits:
        claimants[tuple(found)].append(student.person)
    for student, found in fits:
        sender, rivals = student.person, claimants[tuple(found)]
        is_namesake = any(_are_two_people(sender, rival) for rival in rivals)
        if len(found) == 1 and (not is_namesake or _is_vouched_for(sender, found[0])):
            known = enrolled[found[0]]
            known.files += student.files
            known.label, known.is_late = (
                student.label or known.label,
                student.is_late or known.is_late,
            )
        else:
            strangers.append(replace(student, doubt=_question_about(sender, found)))
    return [*enrolled.values(), *strangers]


def _are_two_people(one: Person, other: Person) -> bool:
    """Two classes or two ids mean two people, whatever their names."""
    return one.group != other.group or (one.platform == other.platform and one.id != other.id)


def _is_vouched_for(sender: Person, person: Person) -> bool:
    """Whether more than a name says that this is the one."""
    clues = [person.id, person.number.lstrip("0"), person.group, *map(str.strip, person.aliases)]
    own = {sender.id, sender.name, sender.group, *re.findall(r"[1-9]\d*", sender.name)}
    return bool(own & set(clues) - {""}) or sender.in_full in clues


def _question_about(sender: Person, found: list[Person]) -> str:
    who = " or ".join(person.in_full for person in found)
    alias = sender.id or sender.in_full
    return (
        f"Who is {sender.in_full}? "
        + (f"It may be {who}." if who else "Nobody on the roster fits.")
        + f" The work is marked under that name. To settle it, add a column named alias to the "
        f"roster, and put {alias} in the right row."
    )


def _by_name(students: list[Student]) -> dict[str, Student]:
    """Namesakes get their number, id or class added."""
    namesakes = Counter(student.person.name for student in students)
    named: dict[str, Student] = {}
    for student in students:
        person = student.person
        name = person.in_full if namesakes[person.name] > 1 or person.is_anonymous else person.name
        named[next(each for each in _numbered(name) if each not in named)] = student
    return dict(sorted(named.items(), key=lambda item: (item[0].casefold(), item[0])))


def _numbered(name: str) -> Iterator[str]:
    yield name
    yield from (f"{name} #{number}" for number in range(2, 100_000))
