import json
import re
from pathlib import Path

import pytest

from course_kit import spreadsheets
from course_kit.evaluation.tasks import own_file
from course_kit.evaluation.tasks.own_file import read_suite
from course_kit.files import CourseError

CLEAN = 'question,answer\n"How many, in all?",1200\n首都在哪里？,北京\n'


def read(content, name="mine.csv"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return own_file.read_suite(Path(name)).tasks


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("gbk"),
        CLEAN.encode("utf-16-le"),
        CLEAN + "\0",
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "question\tanswer\nHow many, in all?\t1200\n首都在哪里？\t北京".encode("utf-16"),
        "sep=;\nQuestion;Answer\nHow many, in all?;1 200,00\n首都在哪里？;北京\n;\n",
        'My quiz,,\n\nid, Answer , QUESTION,\n1,"1,200","How many, in all?" ,\n,,\n2,北京,首都在哪里？',
        '问题,答案\n"How many, in all?",1.2E+03\n问题,答案\n首都在哪里？,北京\n首都在哪里？,北京',
        'question,answer\n"How many, in all?","=""1200"""\n首都在哪里？,北京',
        '{"question": "How many, in all?", "answer": 1.2e3}\n\n'
        '{"Question": "首都在哪里？", "answer": "北京"}',
    ],
)
def test_a_spreadsheets_habits_do_not_change_the_tasks(content):
    tasks = read(content)
    assert [task.question for task in tasks] == ["How many, in all?", "首都在哪里？"]
    assert [task.is_right("1200") for task in tasks] == [True, False]
    assert [task.is_right("在北京") for task in tasks] == [False, True]


def test_western_text_from_excel_is_not_taken_for_chinese():
    (task,) = read('question;answer\n"Größe\nin €?";3,5'.encode("cp1252"))
    assert task.question == "Größe\nin €?"
    assert task.is_right("3.5")


def test_a_json_list_and_gsm8ks_form_are_read():
    rows = [{"question": "Two and two?", "answer": "2 + 2 is not 5\n#### 4"}]
    (task,) = read(json.dumps(rows, indent=2), "mine.json")
    assert task.is_right("4")


def test_a_task_keeps_its_id_when_rows_move():
    assert read(CLEAN)[1].id == read("question,answer\n首都在哪里？,Beijing")[0].id


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "no header row"),
        ("Two and two?,4", "no header row"),
        ("question,answer\n", "no questions"),
        ("question,answer,answer\nWhy?,1,2", "two columns"),
        ("question,answer\nWhy?,\n", "line 2 has no answer"),
        ('question,answer\n"Why,\nthen?",1\n,2', "line 4 has no question"),
        ("question,answer\nWhy, then?,1", "line 2 has more cells"),
        ('question,answer\n"Why?,1\nHow?,2', "line 2 has a stray quote"),
        ("question,answer\nWhy?,#DIV/0!", "line 2 has '#DIV/0!'"),
        ("question,answer\nWhy?,=B1*2", "Give the value"),
        ("question;answer\nWhy?;1.234", "a whole number or a decimal"),
        ("question,answer\nWhy?,1\nWhy?,2", "line 3 repeats"),
        ("question,answer\n" + "x" * 20_001 + ",1", "over 20,000"),
        (b"PK\x03\x04...", "CSV UTF-8"),
        ('{"question": "Why?", "answer": 1}\n{"question": "How', "line 2 is not valid JSON"),
        ('{"question": "Why?"}', "line 1 should be an object"),
        ('{"question": "Why?", "answer": [1, 2]}', "one text or one number"),
    ],
    ids=lambda value: repr(value)[:40],
)
def test_a_file_that_could_be_misread_is_refused_with_the_cause(content, cause):
    with pytest.raises(CourseError, match=f"mine.csv: .*{re.escape(cause)}"):
        read(content)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(spreadsheets, "MOST_BYTES", 20)
    with pytest.raises(CourseError, match="over the limit"):
        read(CLEAN)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Jiří Dvořák", "Łukasz Wójcik", "Győző Erdős", "Luka Marić", "Šárka Černá"]),
        ("cp1251", ["Иван Петров", "Анна", "Пётр Орёл", "Юрій Шевченко", "Олег Ким"]),
        ("cp1252", ["José Núñez", "Søren Ågård", "Inês Sá", "François Lefèvre", "Zoë Müller"]),
        ("gbk", ["王芳", "李伟", "欧阳娜", "茶", "陈静"]),
        ("shift_jis", ["山田太郎", "佐藤さくら"]),
    ],
)
def test_a_name_in_an_old_encoding_is_read_rightly_or_refused(tmp_path, encoding, names):
    path, times_read = tmp_path / "mine.csv", 0
    for some in [names, *([name] for name in names)]:
        rows = "".join(f"{name},{n}\n" for n, name in enumerate(some))
        path.write_bytes(f"question,answer\n{rows}".encode(encoding))
        try:
            assert [task.question for task in read_suite(path).tasks] == some
            times_read += 1
        except CourseError as error:
            assert "mine.csv" in str(error) and "CSV UTF-8" in str(error)
    assert bool(times_read) == (encoding != "shift_jis")


def test_a_total_is_no_question_and_a_number_in_brackets_is_not_guessed():
    assert len(read("question,answer\nPens?,3\nCups?,4\nTotal,7")) == 2
    with pytest.raises(CourseError, match="negative"):
        read("question,answer\nProfit?,(7)")
