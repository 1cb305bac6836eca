"""The marks sheet: the teacher's points for written answers, and their overrides of other marks.

DIR/marks.csv is where these are kept. Every run reads it, and `--marks` adds another sheet to it.
"""

import hashlib
import math
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from ..marking.marks import Gradebook, Mark, Sheet, Status, Written, every_sheet, printable, shown
from ..spreadsheets import cell_text, csv_bytes, fault, plain_names, read_table
from .roster import Person, Roster
from .students import Student

FILE_NAME = "marks.csv"
_COLUMNS = {
    "student": ("student", "name", "姓名", "学生", "student number", "学号"),
    "exercise": ("exercise", "question", "题目", "练习"),
    "points": ("points", "mark", "score", "分数", "得分"),
    "comment": ("comment", "comments", "feedback", "评语"),
    "max_points": ("max points", "out of", "满分"),
    "version": ("version",),
}


@dataclass(frozen=True)
class Entry:
    points: float | None = None
    comment: str = ""
    version: str = ""  # of the answer that was marked


@dataclass
class ManualMarks:
    entries: dict[tuple[str, str], Entry]  # by student and exercise
    most: dict[str, float]  # for questions that the notebook gives no points
    warnings: list[str]
    is_all_read: bool = False  # whether DIR/marks.csv can be written again with nothing lost


def exercise_names(gradebook: Gradebook) -> dict[tuple[str, str], str]:
    """What the sheet calls each one. Two notebooks that use one id each get their name in front."""
    pairs = {
        (s.notebook, name): None for _, s in every_sheet(gradebook) for name in s.items if name
    }
    uses = Counter(name for _, name in pairs)
    return {(book, name): name if uses[name] == 1 else f"{book}/{name}" for book, name in pairs}


def read_marks(
    kept: Path | None,
    given: Path | None,
    gradebook: Gradebook,
    students: dict[str, Student],
    most: dict[str, float],
) -> ManualMarks:
    """`most` is the max_points that the last run wrote."""
    marks, names = ManualMarks({}, dict(most), []), exercise_names(gradebook)
    known = {
        plain_names([spelling])[0]: name
        for (book, short), name in names.items()
        for spelling in (name, f"{book}/{short}")
    }
    is_one_file = bool(kept and given and given.exists() and given.samefile(kept))
    if kept:
        marks.is_all_read = _add_sheet(marks, kept, known, students, is_kept=not is_one_file)
    if given and not is_one_file:
        _add_sheet(marks, given, known, students, is_kept=False)
    return marks


def _add_sheet(
    marks: ManualMarks,
    path: Path,
    known: dict[str, str],
    students: dict[str, Student],
    is_kept: bool,
) -> bool:
    """Returns whether it had no column but ours. A kept sheet may name a student who has gone."""

    def is_header(names: list[str]) -> bool:
        return all(set(_COLUMNS[each]) & set(names) for each in ("student", "exercise", "points"))

    table = read_table(path, is_header, "columns named student, exercise and points")
    at = {name: table.column(*spellings) for name, spellings in _COLUMNS.items()}
    people = {_known_as(student, n): name for n, (name, student) in enumerate(students.items())}
    roster, seen = Roster(list(people)), dict[tuple[str, str], int]()
    most: dict[str, list[float]] = {}
    for line, row in table.rows.items():
        student, exercise = cell_text(row, at["student"]), cell_text(row, at["exercise"])
        points, out_of = table.number(line, at["points"]), table.number(line, at["max_points"])
        entry = Entry(
            points, printable(cell_text(row, at["comment"])), cell_text(row, at["version"])
        )
        name = known.get(plain_names([exercise])[0])
        if out_of and name:
            most.setdefault(name, []).append(out_of)
        if points is None and not entry.comment:
            continue
        found = (
            [student]
            if student in students
            else [people[p] for p in roster.candidates(Person(student))]
        )
        if len(found) != 1 or not name:
            problem = (
                f"{student!r} could be {' or '.join(found)}"
                if found
                else f"no student is called {student!r}"
            )
            problem = problem if len(found) != 1 else f"no exercise is called {exercise!r}"
            if not is_kept:
                raise fault(path, f"line {line}: {problem}. Use the names of {FILE_NAME}.")
            marks.warnings.append(f"{FILE_NAME}, line {line}, counts for nobody: {problem}.")
        key = (found[0], name) if len(found) == 1 and name else (student, exercise)
        if seen.setdefault(key, line) != line and marks.entries[key] != entry:
            raise fault(path, f"lines {seen[key]} and {line} both mark {key[1]} for {key[0]}.")
        if min(points or 0, out_of or 0) < 0:
            raise fault(path, f"line {line} has points below 0.")
        if (old := marks.entries.get(key, entry).points) not in (None, points):
            marks.warnings.append(
                f"{path.name} has replaced the {old:g} that {key[0]} had for {key[1]}."
            )
        marks.entries[key] = entry
    if is_kept:
        marks.most = {name: value for name, value in marks.most.items() if name in most}
    for name, values in most.items():
        # Every row has the value of the last run, but for one that was changed.
        old = marks.most.get(name) or next((v for v in values if values.count(v) > 1), None)
        if len(new := set(values) - {old}) > 1:
            raise fault(path, f"one line gives {name} another max_points than an earlier line.")
        marks.most[name] = next(iter(new), values[0])
    return len(table.header) == sum(column is not None for column in at.values())


def _known_as(student: Student, line: int) -> Person:
    """With the name that they had before there was a roster, since marks may be under that."""
    label = [f"{student.label.name} ({student.label.id})"] if student.label else []
    return replace(student.person, aliases=(*student.person.aliases, *label), line=line)


def with_manual_marks(gradebook: Gradebook, marks: ManualMarks) -> Gradebook:
    """A written question counts in the totals once anybody has been given points for it."""
    names = exercise_names(gradebook)
    counting = {
        name
        for (who, name), entry in marks.entries.items()
        if entry.points is not None and who in gradebook
    }
    faults: list[str] = []
    waiting: Counter[str] = Counter()
    bonuses: set[str] = set()

    def entry_for(student: str, name: str, item: Mark | Written, most: float) -> Entry:
        entry = marks.entries.get((student, name), Entry())
        if most and (entry.points or 0) > most:
            faults.append(
                f"{student} has {shown(entry.points or 0)} for {name}, which is out of {shown(most)}."
            )
        if entry.version not in ("", version_of(item)) and entry.points is not None:
            marks.warnings.append(
                f"{student}'s {name} has changed since you marked it. Your points still count. Look "
                f"again, and then empty its version in {FILE_NAME}."
            )
        elif (student, name) in marks.entries:
            marks.entries[student, name] = replace(entry, version=version_of(item))
        return entry

    def overridden(student: str, name: str, mark: Mark) -> Mark:
        entry = entry_for(student, name, mark, mark.max_points)
        mark = replace(mark, comment=entry.comment)
        if entry.points is None:
            return mark
        note = f"The teacher gave this mark. The checks gave {shown(mark.points)}.\n{mark.note}"
        return replace(mark, status=Status.BY_TEACHER, points=entry.points, note=note.strip())

    def marked(student: str, name: str, answer: Written) -> Written:
        most = answer.max_points or marks.most.get(name, 0)
        entry = entry_for(student, name, answer, most)
        waiting[name] += bool(answer.text and entry.points is None and (most or name in counting))
        counts = name in counting
        if counts and not most:
            bonuses.add(name)
        return replace(
            answer, points=entry.points, comment=entry.comment, max_points=most, counts=counts
        )

    def revised(student: str, sheet: Sheet) -> Sheet:
        own = {name: names.get((sheet.notebook, name), "") for name in sheet.items}
        return replace(
            sheet,
            marks=[overridden(student, own[each.exercise], each) for each in sheet.marks],
            written=[marked(student, own[each.question], each) for each in sheet.written],
        )

    result = {
        student: [revised(student, s) for s in sheets] for student, sheets in gradebook.items()
    }
    given = {(who, names.get((s.notebook, n))) for who, s in every_sheet(result) for n in s.items}
    faults += [
        f"{who}'s notebook has no {name}."
        for who, name in marks.entries
        if who in result and name in names.values() and (who, name) not in given
    ]
    if faults:
        raise fault(Path("The marks sheet"), " ".join(faults[:10]))
    for name, count in (+waiting).items():
        effect = "they count as 0" if name in counting else "it is in no total until you mark one"
        marks.warnings.append(f"{name}: {count} still to mark in {FILE_NAME}, and {effect}.")
    for name in sorted(bonuses):
        marks.warnings.append(
            f"{name} has no max_points in {FILE_NAME}, so its points are a bonus."
        )
    return result


def version_of(item: Mark | Written) -> str:
    """Changes when the student hands in another answer, so that an old mark is noticed."""
    text = item.text if isinstance(item, Written) else f"{item.points} {item.code}"
    return "v" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:6]


def marks_csv(gradebook: Gradebook, marks: ManualMarks) -> bytes:
    """A row for each written answer, in the order of written.html, and then the overrides."""
    names, rows = exercise_names(gradebook), dict[tuple[str, str], Entry]()
    most = dict(marks.most)
    for student, sheet in every_sheet(gradebook):
        for answer in sheet.written:
            name = names[sheet.notebook, answer.question]
            rows[student, name], most[name] = Entry(version=version_of(answer)), answer.max_points
    order = list(names.values())
    rows = dict(sorted(rows.items(), key=lambda row: order.index(row[0][1]))) | marks.entries
    return csv_bytes(
        list(_COLUMNS),
        (
            [
                *key,
                math.nan if e.points is None else e.points,
                e.comment,
                most.get(key[1]) or "",
                e.version,
            ]
            for key, e in rows.items()
        ),
    )
