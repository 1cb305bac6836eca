"""`compare` with the user's own tools, agent and quiz."""

import shutil
from pathlib import Path

import pytest
from models import Counted
from typer.testing import CliRunner

from course_kit.cli import app
from course_kit.evaluation import compare, replay
from course_kit.evaluation.tasks.own_file import read_suite
from course_kit.files import CourseError
from course_lib import LLMError, MockLLM, Reply

MINE = '''
from os.path import join
from course_lib.runtime import Stop, agent

async def triple(number: int):
    """Triple a number."""
    return 3 * number

def _helper(): ...

@agent
def my_agent(task, llm, tools):
    if "5" in task:
        raise Stop("tired", "<b>Too tired.</b>")
    return tools.call("triple", task[7]) + f" from {tools}"

if __name__ == "__main__":
    raise SystemExit("This must not run.")
'''


def write(name, text, encoding="utf-8"):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(text, encoding=encoding)
    return name


@pytest.fixture
def mine():
    write("q.csv", "question,answer\nTriple 4.,12\nTriple 5.,15")
    return write("my code/my-file.py", MINE)


def test_the_command_takes_a_file_of_tools_and_an_agent(mine):
    options = ["--tools", f"{mine},calculator", "--methods", f"react,{mine}:my_agent"]
    assert CliRunner().invoke(app, ["compare", "q.csv", "--mock", *options]).exit_code == 0
    (folder,) = Path("comparisons").iterdir()
    first = read_suite(Path("q.csv")).tasks[0].id
    assert replay(first, "my_agent").answer == "12 from Toolbox(triple, calculator)"
    assert replay(first, "react", out=folder).of_kind("tool")[0].text == "12"
    page = (folder / "report.html").read_text(encoding="utf-8")
    assert "<b>Expected:</b> 15" in page and page.count("The trace") == 8
    assert "It gave an answer, which may" in page and "a reason of its own" in page
    assert "<b>Too tired" not in page and "&lt;b&gt;Too tired" in page


def test_a_comparison_with_no_traces_gets_them_for_no_calls(mine):
    first = compare("q.csv", ["react"], MockLLM(), tools=mine, out="out")
    shutil.rmtree("out/traces")
    with pytest.raises(CourseError, match="Run its comparison again"):
        replay(first.suite.tasks[0].id, "react", out="out")
    again = compare("q.csv", ["react"], MockLLM(), tools=mine, out="out", confirm=pytest.fail)
    assert again.runs("Triple 4.")["react"].answer == "12"
    with pytest.raises(CourseError, match="Its methods are direct, chain_of_thought, react"):
        replay("q-0", "react", out="out")


@pytest.mark.parametrize(
    ("code", "options", "cause"),
    [
        (MINE, {"methods": ["x.py"]}, "as in x.py:my_agent"),
        (MINE, {"methods": ["x.py:other"]}, "Its agents are: my_agent"),
        (MINE, {"methods": ["x.py:triple"]}, "Put @agent above"),
        (MINE, {"tools": ["y.py"]}, "no file .*y.py"),
        (MINE, {"tools": ["x.py", "x.py", print, print, "serch"]}, "no tool 'serch'"),
        ("x = 1", {"tools": ["x.py"]}, "has no tools"),
        ("tools = 3", {"tools": ["x.py"]}, "should be a Toolbox"),
        ("\n1 / 0", {"tools": ["x.py"]}, "x.py, line 2: ZeroDivisionError"),
        ("def f(:", {"tools": ["x.py"]}, "SyntaxError.*line 1"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_fault_in_the_users_file_is_named(code, options, cause):
    write("x.py", code)
    with pytest.raises(CourseError, match=cause):
        compare("words", llm=MockLLM(), **options)


@pytest.mark.parametrize(("kind", "commands"), [("context", 1), ("request", 2)])
def test_questions_that_are_refused_do_not_block_the_rest(kind, commands):
    def reply(number, messages, options):
        if "long" in str(messages[-1]):
            raise LLMError("It is too long.", kind)
        return Reply("Answer: 1")

    write("q.csv", "\n".join(["q,a", *(f"long {n},1" for n in range(7)), "short,1"]))
    for _ in range(commands):
        try:
            compare("q.csv", ["direct"], Counted(reply), out="out", jobs=1)
        except LLMError:
            assert kind == "request"
    last = read_suite(Path("q.csv")).tasks[-1].id
    assert replay(last, "direct", out="out").answer == "Answer: 1"


@pytest.mark.parametrize(
    "quiz",
    [
        "题目,A,B,C,D,答案\n首都？,上海,北京,南京,,B",
        "期末测验\n序号;题干;选项A;选项B;选项C;正确答案\n1;首都？;A. 上海;B. 北京;C. 南京;ｂ",
        "Question,Answer,Option C,Option B,Option A\n首都？,北京,南京,北京,上海",
        "question,choice_1,choice_2,choice_3,correct\n首都？,上海,北京,南京,(B)",
        "题目,选项,答案\n首都？,A、上海 B、北京 C、南京,B、北京",
        '{"question": "首都？", "choices": ["上海", "北京", "南京"], "answer": "B"}',
        '{"question": "首都？", "A": "上海", "B": "北京", "C": "南京", "answer": "b"}',
    ],
)
def test_a_quiz_is_read_with_its_choices(quiz):
    (task,) = read_suite(Path(write("q.csv", quiz))).tasks
    assert task.question == "首都？\nA. 上海\nB. 北京\nC. 南京\n请回答正确选项的字母。"
    replies = ["答案是 B", "答案是 A", "上海", "Answer: 北京", "不是北京", "Answer: A. 北京"]
    assert [task.is_right(reply) for reply in replies] == [True, False, False, True, False, False]


@pytest.mark.parametrize(
    ("quiz", "cause"),
    [
        ("题目,A,B,C,D\n首都？,上海,北京,南京,西安", "A, B, C, D are choices, and no column"),
        ("题目,A,B,答案\n首都？,上海,北京,AB", "line 2 has 'AB'"),
        ("题目,A,B,答案\n首都？,上海,北京,C", "one letter of A, B"),
        ("题目,A,B,答案\n首都？,上海,北京,2", "not one of its choices"),
        ("题目,A,B,答案\n首都？,上海,北京,A. 北京", "not one of its choices"),
        ("题目,A,B,答案\n首都？,上海,北京,", "line 2 has no answer"),
        ("题目,选项,答案\n首都？,上海 北京,B", "cannot be told apart"),
        ('{"q": "Two?", "choices": [1, 2, 3], "answer": 1}', "or its position"),
    ],
)
def test_a_quiz_that_could_be_misread_is_refused(quiz, cause):
    with pytest.raises(CourseError, match=cause):
        read_suite(Path(write("q.csv", quiz)))
