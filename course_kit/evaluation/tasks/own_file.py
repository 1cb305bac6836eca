"""A user's own questions and answers, in CSV or JSON Lines, as spreadsheets really save them."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, NamedTuple

from course_lib.language import tr

from ...spreadsheets import fault, is_workbook, plain_names, read_content, read_table, text_of
from .quizzes import ALL_CHOICES, as_quiz, choice_columns, lettered
from .suites import FOR_QUESTIONS, Suite, question_task

LONGEST_QUESTION = 20_000  # characters
_QUESTION = ["question", "questions", "task", "problem", "prompt", "input", "q"]
_QUESTION += ["问题", "题目", "题干", "试题"]
_ANSWER = ["answer", "answers", "gold", "expected", "correct answer", "target", "a", "答案"]
_ANSWER += ["正确答案", "参考答案", "标准答案", "correct", "correct option", "answer key"]
_TOTAL = ("total", "totals", "grand total", "sum", "合计", "总计")  # in a sheet's last row
_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|(?:DIV/0|VALUE|REF|NUM|NULL|SPILL)!|NAME\?)|#{3,}")

Row = tuple[int, str, str]  # the line, the question and the answer


class _Columns(NamedTuple):
    question: int
    answer: int
    each_choice: dict[str, int]  # by letter
    all_choices: int | None


class _Fault(Exception):
    """What is wrong with the file, without the file's name."""


def read_suite(path: Path) -> Suite:
    content = read_content(path)
    text = "" if is_workbook(content) else text_of(path, content)
    is_json = path.suffix.lower() in (".jsonl", ".ndjson", ".json") or text.lstrip()[:1] == "{"
    try:
        answers = _answers_by_question(_json_rows(text) if is_json else _table_rows(path))
    except _Fault as problem:
        raise fault(path, str(problem)) from None
    # An id that comes from the question still finds its calls after rows are added or sorted.
    tasks = [
        question_task(f"q-{hashlib.sha256(question.encode()).hexdigest()[:10]}", question, answer)
        for question, answer in answers.items()
    ]
    return Suite(path.stem, tasks, FOR_QUESTIONS, ("calculator",))


def _columns(names: Sequence[str]) -> _Columns | None:
    """Where the question, the answer and any choices are."""
    plain = plain_names(names)
    if not set(plain) & set(_QUESTION):
        return None
    try:
        choices = choice_columns(plain)
    except ValueError as error:
        raise _Fault(str(error)) from None
    plain = ["" if n in choices.values() else name for n, name in enumerate(plain)]
    found = [next((name for name in each if name in plain), "") for each in (_QUESTION, _ANSWER)]
    if choices and not found[1]:
        raise _Fault(
            tr(
                "{letters} are choices, and no column is named answer or 答案.",
                letters=", ".join(choices),
            )
        )
    if not all(found):
        return None
    if twice := [name for name in found if plain.count(name) > 1]:
        raise _Fault(tr("two columns are named {name!r}. Rename one.", name=twice[0]))
    together = next((plain.index(name) for name in ALL_CHOICES if name in plain), None)
    return _Columns(plain.index(found[0]), plain.index(found[1]), choices, together)


def _with_choices(line: int, question: str, answer: str, cells: list[Any], at: _Columns) -> Row:
    try:
        choices = {letter: cells[n] for letter, n in at.each_choice.items()}
        if not choices and at.all_choices is not None:
            choices = cells[at.all_choices] or {}
        return line, *as_quiz(question, lettered(choices), answer)
    except ValueError as error:
        raise _Fault(tr("line {line} {problem}", line=line, problem=error)) from None


def _table_rows(path: Path) -> Iterator[Row]:
    table = read_table(path, _columns, tr("a column named question and one named answer"))
    columns = _columns(table.header)
    assert columns
    for line, cells in table.rows.items():
        question, answer = cells[columns.question], cells[columns.answer].strip()
        if line == max(table.rows) and plain_names([question])[0] in _TOTAL:
            continue
        _, question, answer = _with_choices(line, question, answer, cells, columns)
        yield line, question, _plain_number(answer, table.delimiter, line)


def _plain_number(cell: str, delimiter: str, line: int) -> str:
    """A number in the one spelling that the marking reads. Other text is left as it is."""
    cell = re.sub(r"""^="(.*)"$|^'(?=[-+=@\d])""", r"\1", cell)  # ways to keep a cell as text
    if _SPREADSHEET_ERROR.fullmatch(cell) or re.match(r"=[A-Z\d(]", cell):
        raise _Fault(
            tr(
                "line {line} has {cell!r} where its answer should be. Give the value.",
                line=line,
                cell=cell[:40],
            )
        )
    bare = unicodedata.normalize("NFKC", cell).replace("−", "-")
    bare = re.sub(r"^[+$€£¥] ?| ?[$€£¥%]$|(?<=\d)[ '’](?=\d{3}(?!\d))", "", bare)
    if re.fullmatch(r"[$€£¥]? ?\([$€£¥]?[\d.,]+\)", bare):
        raise _Fault(
            tr(
                "line {line}: in a spreadsheet, {cell} can mean a negative number. Write it with a "
                "minus sign, or with no brackets.",
                line=line,
                cell=cell,
            )
        )
    # Where semicolons part the cells, a comma is usually the decimal mark, but not always.
    if delimiter == ";" and re.fullmatch(r"-?[1-9]\d{0,2}[.,]\d{3}", bare):
        raise _Fault(
            tr(
                "line {line}: is {cell} a whole number or a decimal? Write it with no "
                "thousands separator, or add a 0 to the end of a decimal.",
                line=line,
                cell=cell,
            )
        )
    if re.fullmatch(r"-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?", bare):
        return bare.replace(",", "")
    if re.fullmatch(r"-?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+),\d+|-?[1-9]\d{0,2}(?:\.\d{3}){2,}", bare):
        return bare.replace(".", "").replace(",", ".")
    if re.fullmatch(r"-?\d[.,]?\d*[eE][-+]\d\d?", bare):
        return f"{Decimal(bare.replace(',', '.')):f}"
    return bare if re.fullmatch(r"-?\d*\.?\d+", bare) else cell


def _json_rows(text: str) -> Iterator[Row]:
    """One object after another, on a line each or not. They may also stand in a list."""
    decoder, gap = json.JSONDecoder(parse_float=Decimal), re.compile(r"[\s\ufeff,\[\]]*+")
    position, line = 0, 1
    while (start := gap.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        line += text.count("\n", position, start)
        try:
            record, position = decoder.raw_decode(text, start)
        except (ValueError, RecursionError, ArithmeticError):
            raise _Fault(
                tr("line {line} is not valid JSON. Each line should be one object.", line=line)
            ) from None
        if not isinstance(record, dict) or not (columns := _columns(list(record))):
            raise _Fault(
                tr('line {line} should be an object with a "question" and an "answer".', line=line)
            )
        values = list(record.values())
        question, answer = (_json_text(values[n], line) for n in (columns.question, columns.answer))
        answer = answer.rpartition("\n#### ")[2]  # GSM8K's form has working first
        row = _with_choices(line, question, answer, values, columns)
        if row[1] != question and type(values[columns.answer]) is int:
            raise _Fault(
                tr(
                    "line {line}: {answer} could be a choice, or its position. Give a letter.",
                    line=line,
                    answer=answer,
                )
            )
        yield row
        line += text.count("\n", start, position)


def _json_text(value: Any, line: int) -> str:
    if isinstance(value, list | dict | float):  # a float here is NaN or Infinity
        raise _Fault(
            tr("line {line}: a question or an answer should be one text or one number.", line=line)
        )
    if isinstance(value, Decimal) and abs(value.adjusted()) < 100:
        return f"{value:f}"
    return "" if value is None else str(value).encode("utf-8", "replace").decode()


def _answers_by_question(rows: Iterator[Row]) -> dict[str, str]:
    answers: dict[str, str] = {}
    for line, *cells in rows:
        question, answer = (unicodedata.normalize("NFC", cell).strip() for cell in cells)
        if not question and not answer:
            continue
        if not question:
            raise _Fault(tr("line {line} has no question.", line=line))
        if not answer:
            raise _Fault(tr("line {line} has no answer.", line=line))
        if len(question) > LONGEST_QUESTION:
            raise _Fault(
                tr(
                    "line {line} has a question of over {n:,} characters.",
                    line=line,
                    n=LONGEST_QUESTION,
                )
            )
        if answers.setdefault(question, answer) != answer:
            raise _Fault(
                tr("line {line} repeats an earlier question, with another answer.", line=line)
            )
    if not answers:
        raise _Fault(tr("it holds no questions."))
    return answers
