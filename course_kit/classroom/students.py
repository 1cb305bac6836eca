"""Says whose each file is. Two senders are one only by a platform's id, a hand-in's name or the roster."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from itertools import count

from ..files import CourseError
from ..notebook.reading import Unreadable
from .labels import Label, is_named_like, platform_labels, without_week
from .roster import Person, Roster
from .uploads import Upload

_DOCUMENT = r"(?i)\.(pdf|docx?|odt|rtf|pages|html?|rar|7z|gz)$"
_GRADESCOPES_LIST = "submission_metadata.yml"

Entries = dict[str, list[Upload]]  # what a folder holds, by name


@dataclass
class Student:
    person: Person
    files: list[Upload] = field(
        default_factory=list
    )  # each path starts at their own folder or file
    label: Label | None = None
    is_late: bool = False
    doubt: str = ""  # why the teacher has to say who this is
    is_in_team: bool = False  # and so the id in the label may be another member's

    def add(self, other: "Student") -> None:
        self.files = self.files + other.files
        self.is_late |= other.is_late
        labels = filter(None, [other.label, self.label])  # feedback goes back on the last notebook
        self.label = max(
            labels, key=lambda x: (x.own_name[-6:] in (".ipynb", ""), x.upload), default=None
        )


class Senders:
    """Goes down through the folders of weeks and classes, until each entry is one sender's."""

    def __init__(
        self, uploads: list[Upload], title: str, notebooks: list[str], roster: Roster
    ) -> None:
        """`title` is the name of the folder or zip, and `notebooks` are the edition's names."""
        self._title, self._roster = title, roster
        self._notebooks = sorted(notebooks, key=len, reverse=True)
        self.found: dict[str, Student] = {}  # by what tells one sender from another
        self.unowned: list[Upload] = []
        self.warnings: list[str] = []
        self._sort(_entries(uploads), title, "")

    def _sort(self, entries: Entries, folder: str, place: str) -> None:
        labels = self._labels(entries, folder)
        groups = self._groups(
            {n: files for n, files in entries.items() if n not in labels}, len(entries)
        )
        listed = _gradescopes_names(entries)
        namesakes = Counter(name for name, _ in {(x.name, x.id) for x in labels.values()})
        # Other files come last, since "ann_helper.py" can only be placed once Ann is known.
        for name, files in sorted(entries.items(), key=lambda entry: not _holds_work(entry[1])):
            if label := labels.get(name):
                sender = Person(label.name, platform=label.platform, id=label.id, group=place)
                # Moodle gives a student another id in each assignment.
                is_a_week = folder != self._title and is_named_like(folder, "week")
                is_alone = namesakes[label.name] == 1 and not sender.is_anonymous
                by_name = label.platform == "moodle" and is_a_week and is_alone
                key = f"{place}/{label.name}" if by_name else f"{label.platform}:{label.id}"
                own = [
                    replace(
                        u,
                        parts=(label.name, *filter(None, [label.own_name, *u.parts[1:]])),
                        order=label.upload,
                    )
                    for u in files
                ]
                for person in listed.get(name, []):
                    self._add(
                        f"gradescope:{person.number or label.id}:{person.name}",
                        Student(person, own),
                    )
                if not listed.get(name):
                    self._add(key, Student(sender, own, label, label.is_late))
            elif name in groups:
                is_class = (
                    is_named_like(name, "class")
                    or len(entries) > 1
                    and not is_named_like(name, "week", "pile")
                )
                self._sort(_inside(files), name, name if is_class else place)
            elif name != _GRADESCOPES_LIST:
                self._add_unlabelled(name, files, place)

    def _labels(self, entries: Entries, folder: str) -> dict[str, Label]:
        """But cs_101_NUMBER_NAME, which a teacher may ask for, only looks like Canvas's."""
        labels = platform_labels(folder, list(entries), self._notebooks)
        canvas = [
            x for n, x in labels.items() if x.platform == "canvas" and _holds_work(entries[n])
        ]
        if len({x.name for x in canvas}) != 1 or canvas[0].name == "anon":
            return labels
        first, owners = canvas[0], len({x.id for x in canvas})
        if any(self._roster.candidates(Person(x.name, platform="canvas", id=x.id)) for x in canvas):
            return labels
        # Canvas never has two files of one name for a student: it calls the second NAME-1.
        is_repeated = len({(x.id, x.own_name) for x in canvas}) < len(canvas)
        others = {(x.id, re.sub(r"-\d$", "", self._sender_in(x.own_name))) for x in canvas}
        is_many = len(canvas) > 2 * owners or len(canvas) == sum(map(_holds_work, entries.values()))
        is_a_class = is_many and (is_repeated or sum(bool(name) for _, name in others) > owners)
        if is_a_class or any(self._on_roster(f"{x.upload}_{x.own_name}") for x in canvas):
            self.warnings += [
                f"The files that start {first.name}_{first.id} were not taken for one student's on "
                "Canvas. If they are, add --roster."
            ] * (not self._roster)
            return {name: label for name, label in labels.items() if label.platform != "canvas"}
        return labels

    def _groups(self, entries: Entries, siblings: int) -> set[str]:
        """The folders that hold several students."""
        certain, sizes = set(), {}
        for name, files in entries.items():
            inside = _inside(files)
            is_named = is_named_like(name, "week", "pile", "class") or (
                name == self._title and siblings == 1
            )
            is_one = self._on_roster(name) or (_signer(files) and not is_named)
            if inside and not is_one and (is_named or self._holds_known(inside, name)):
                certain.add(name)
            elif _holds_work(files):
                people = {
                    self._maybe_sender(*each) for each in inside.items() if _holds_work(each[1])
                }
                sizes[name] = 0 if is_one or "" in people else len(people)
        # One student with two odd folders is no class. Most of the folders have to look like one.
        several = len(certain) + sum(size > 1 for size in sizes.values())
        if not sizes or not all(sizes.values()) or 2 * several < len(certain) + len(sizes):
            return certain
        self.warnings += [
            f"These folders were taken to hold several students: {', '.join(sorted(sizes))}. "
            "If that is wrong, add --roster."
        ] * (siblings > 1)
        return certain | set(sizes)

    def _holds_known(self, inside: Entries, folder: str) -> bool:
        """Whether a platform, a hand-in or the roster names a sender anywhere in it."""
        return bool(platform_labels(folder, list(inside), self._notebooks)) or any(
            self._on_roster(name) or _signer(files) or self._holds_known(_inside(files), name)
            for name, files in inside.items()
            if _holds_work(files)
        )

    def _on_roster(self, name: str) -> list[Person]:
        return self._roster.candidates(Person(self._sender_in(name))) if self._roster else []

    def _maybe_sender(self, name: str, files: list[Upload]) -> str:
        """A file must name its notebook too, or be named like a person."""
        sender = self._sender_in(name)
        is_named = not _is_file(files) or sender != _stem(name) or is_named_like(sender, "person")
        return sender if is_named and not is_named_like(sender, "part", "week") else ""

    def _sender_in(self, name: str) -> str:
        """The name, without its ending or the notebook's name."""
        stem = _stem(name)
        for notebook in self._notebooks:
            if found := re.search(rf"(?<![a-z0-9]){re.escape(notebook)}(?![a-z0-9])", stem, re.I):
                after = re.sub(r"^-(Copy)?\d{1,2}$", "", stem[found.end() :])
                return stem[: found.start()].strip(" _-") or after.strip(" _-")
        return stem

    def _add_unlabelled(self, name: str, files: list[Upload], place: str) -> None:
        owner, first = self._sender_in(name), files[0]
        if not _is_file(files):
            is_own = name in ("exercises", "my-course", "hand-in")
            signed = "" if self._on_roster(name) else _signer(files)
            is_the_zip = is_own or any(each.parts[1:2] == ("exercises",) for each in files)
            signed = signed if is_the_zip or self._on_roster(signed) else ""  # a folder names it
            owner = signed or (self._title if is_own else owner or name)
        elif first.is_notebook:
            owner = owner or self._title
            files = [replace(first, parts=(owner, name))]
        else:
            known = [key.partition("/")[2] for key in self.found if key.startswith(f"{place}/")]
            starts = [each for each in known if re.match(rf"{re.escape(each)}[\W_]", name)]
            starts += [self._title] * (known == [self._title])  # the pile is one student's folder
            if not (starts or (owner and re.search(_DOCUMENT, name))):
                self.unowned.append(first)
                return
            owner = max(starts, key=len, default=owner)
            files = [
                replace(
                    first, parts=(owner, name.removeprefix(f"{owner}_").removeprefix(f"{owner}-"))
                )
            ]
        # A browser adds (1) to anybody's file that has the name of an earlier one.
        shown = without_week(re.sub(r" ?\(\d+\)$", "", owner)) or name
        self._add(f"{place}/{owner}", Student(Person(shown, group=place), files))

    def _add(self, key: str, student: Student) -> None:
        student.files = [upload for upload in student.files if not upload.is_folder]
        self.found.setdefault(key, Student(student.person)).add(student)


def _entries(uploads: list[Upload]) -> Entries:
    entries = defaultdict(list)
    for upload in uploads:
        entries[upload.parts[0]].append(upload)
    return entries


def _inside(folder: list[Upload]) -> Entries:
    return _entries([replace(each, parts=each.parts[1:]) for each in folder if each.parts[1:]])


def _is_file(entry: list[Upload]) -> bool:
    return all(len(upload.parts) == 1 and not upload.is_folder for upload in entry)


def _holds_work(entry: list[Upload]) -> bool:
    return any(upload.is_notebook for upload in entry)


def _signer(entry: list[Upload]) -> str:
    """The name that `hand-in` was given, if all the notebooks came with that one."""
    names = {upload.sender for upload in entry if upload.is_notebook}
    return names.pop() if len(names) == 1 else ""


def _stem(name: str) -> str:
    return re.sub(rf"{_DOCUMENT}|((\.new\d*)?\.ipynb(\.\w+)?|\.zip|\.py)$", "", name)


def _gradescopes_names(entries: Entries) -> dict[str, list[Person]]:
    import yaml

    if _GRADESCOPES_LIST not in entries:
        return {}
    try:
        listed = yaml.load(entries[_GRADESCOPES_LIST][0].read(), yaml.BaseLoader)
        return {
            folder: [
                Person(str(each[":name"]), each.get(":sid", "")) for each in about[":submitters"]
            ]
            for folder, about in listed.items()
        }
    except (yaml.YAMLError, Unreadable, AttributeError, KeyError, TypeError):
        raise CourseError(
            f"{_GRADESCOPES_LIST} is damaged. Export the submissions again."
        ) from None


def by_name(senders: list[Student], roster: Roster) -> dict[str, Student]:
    """The roster's people and any other sender. Namesakes get their number, id or class added."""
    students = _enrolled(senders, roster) if roster else senders
    namesakes = Counter(student.person.name for student in students)
    named: dict[str, Student] = {}
    for student in students:
        person = student.person
        name = person.in_full if namesakes[person.name] > 1 or person.is_anonymous else person.name
        names = (f"{name} #{n}" if n > 1 else name for n in count(1))
        named[next(each for each in names if each not in named)] = student
    return dict(sorted(named.items(), key=lambda item: (item[0].casefold(), item[0])))


def _enrolled(senders: list[Student], roster: Roster) -> list[Student]:
    enrolled, strangers = {person: Student(person) for person in roster.people}, []
    fits = [(student, roster.candidates(student.person)) for student in senders]
    claimants = defaultdict(list)
    for student, found in fits:
        claimants[tuple(found)].append(student.person)
    for student, found in fits:
        sender, rivals = student.person, claimants[tuple(found)]
        is_namesake = any(_are_two_people(sender, rival) for rival in rivals)
        is_clear = len(found) == 1 and (not is_namesake or _is_vouched_for(sender, found[0]))
        if not (is_clear or roster.told(sender)):
            strangers.append(replace(student, doubt=_question_about(sender, found)))
            continue
        for person in found:  # several, for the work of a team
            enrolled[person].add(student)
            enrolled[person].is_in_team |= len(found) > 1
        if student.label and is_clear and roster.is_another_name(sender, found[0]):
            enrolled[found[0]].doubt = (
                f"Canvas calls the work of {found[0].name} {sender.name}. If it is a team's, the others have "
                f"no mark yet: add a column named team to the roster, with {sender.name} in their rows."
            )
    return [*enrolled.values(), *strangers]


def _are_two_people(one: Person, other: Person) -> bool:
    """Two classes or two ids mean two people, whatever their names."""
    in_two_classes = bool(one.group and other.group) and one.group != other.group
    return in_two_classes or (one.platform == other.platform and one.id != other.id)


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
