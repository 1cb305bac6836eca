import csv
import re
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from fake_provider import FakeProvider, configure, error, isolate, record_waits, says
from models import Counted
from typer.testing import CliRunner

from course_kit.cli import app
from course_kit.evaluation import compare, interval
from course_kit.evaluation.methods import METHODS
from course_kit.files import CourseError
from course_lib import LLMError, MockLLM, Reply, Usage
from course_lib.runtime import agent


@pytest.fixture
def quiz():
    rows = [f"Double {n}.,{2 * n}" for n in range(7001, 7009)]
    Path("quiz.csv").write_text("\n".join(["question,answer", *rows]), encoding="utf-8")
    return "quiz.csv"


def asked(messages):
    return int(re.findall(r"Double (\d+)", str(messages))[-1])


def doubler(trouble=lambda number, n: None):
    """A model that can double the even numbers only."""

    def reply(number, messages, options):
        n = asked(messages)
        trouble(number, n)
        return Reply(f"Answer: {0 if n % 2 else 2 * n}", usage=Usage(30, 10, 1))

    return Counted(reply)


def fails(kind, when):
    def trouble(number, n):
        if when(number, n):
            raise LLMError("It broke.", kind)

    return trouble


@pytest.mark.parametrize(
    ("right", "tasks", "low", "high"),
    [(81, 263, 0.2553, 0.3662), (15, 148, 0.0624, 0.1605), (0, 20, 0, 0.1611), (20, 20, 0.8389, 1)],
)
def test_the_interval_is_wilsons(right, tasks, low, high):
    assert interval(right, tasks) == pytest.approx((low, high), abs=1e-4)


def test_it_reports_each_figure_and_always_has_the_baselines(quiz):
    result = compare(quiz, ["retries"], doubler(), out="out")
    assert list(result.summaries) == ["direct", "chain_of_thought", "retries"]
    direct, retries = result.summaries["direct"], result.summaries["retries"]
    assert (direct.right, direct.tasks, direct.calls, direct.tokens) == (4, 8, 1, 40)
    assert (retries.success, retries.retry_rate, retries.calls) == (0.5, 0.5, 2)
    with Path("out/summary.csv").open(encoding="utf-8-sig") as file:
        assert [row["tokens"] for row in csv.DictReader(file)] == ["40", "40", "80"]


def test_steps_and_loops_are_counted():
    sound = compare("hops", ["react"], MockLLM(), limit=1, out="a").summaries["react"]
    stuck = Counted(lambda *_: Reply("Action: search[Orrin]"))
    looping = compare("hops", ["react"], stuck, limit=1, out="b").summaries["react"]
    assert (sound.success, sound.steps, sound.loop_rate) == (1, 2, 0)
    assert (looping.success, looping.steps, looping.loop_rate) == (0, 3, 1)


def test_the_last_observation_of_a_failed_run_is_not_its_answer():
    stuck = Counted(lambda *_: Reply("Action: search[Sunniva Okoro]"))  # it names the gold answer
    assert compare("hops", ["react"], stuck, limit=1).of("react")[0].status == "wrong"


def test_no_request_holds_the_gold_answer_and_verdicts_from_it_are_marked(quiz):
    requests = []
    llm = Counted(lambda _, messages, __: requests.append(messages) or Reply("Answer: 5"))
    result = compare(
        quiz,
        [name for name in METHODS if name not in ("checked_chains", "coding_agent")],
        llm,
        limit=1,
    )
    assert requests and "14002" not in str(requests)
    assert [row["method"] for row in result.rows() if "*" in row["method"]] == [
        "retries*",
        "reflexion*",
    ]
    assert "from the answer key" in repr(result)


def test_for_functions_the_verdicts_come_from_the_shown_examples_alone():
    requests = []
    code = Reply("```python\ndef count_vowels(text):\n    return 2 * (text == 'Apple')\n```")
    llm = Counted(lambda _, messages, __: requests.append(messages) or code)
    result = compare("functions", ["reflection", "reflexion"], llm, limit=1)
    (outcome,) = result.of("reflexion")
    assert (outcome.stop_reason, outcome.status, outcome.saw_gold) == ("finished", "wrong", False)
    assert "QUEUE" not in str(requests)


def test_reflexion_and_its_control_share_their_first_attempt(quiz):
    llm = Counted(lambda number, *_: Reply(f"Answer: {14002 if number == 3 else 0}"))
    result = compare(quiz, ["retries", "reflexion"], llm, limit=1)
    assert [outcome.status for outcome in result.outcomes] == ["wrong", "wrong", "right", "right"]
    assert (llm.calls, result.summaries["reflexion"].calls) == (3, 1)


def test_it_states_the_calls_before_spending_and_can_be_refused(quiz, capsys):
    llm = doubler()
    with pytest.raises(CourseError, match="Nothing was run"):
        compare(quiz, ["direct"], llm, confirm=lambda: False)
    assert "about 16 calls" in capsys.readouterr().out
    assert llm.calls == 0


def test_tasks_run_at_once(quiz):
    together = threading.Barrier(4, timeout=20)
    result = compare(quiz, ["direct"], doubler(lambda *_: together.wait()), jobs=4)
    assert [outcome.status for outcome in result.of("direct")] == ["wrong", "right"] * 4


@pytest.mark.parametrize("stop", [KeyboardInterrupt(), LLMError("No credit.", "no_credit")])
def test_it_resumes_in_the_middle_of_a_run_without_paying_twice(quiz, stop):
    def trouble(number, n):
        if number == 19:  # the third trial of the first task
            raise stop

    whole, second = doubler(), doubler()
    expected = compare(quiz, ["retries"], whole, out="whole").outcomes
    with pytest.raises(type(stop)):
        compare(quiz, ["retries"], doubler(trouble), out="out", jobs=1)
    assert compare(quiz, ["retries"], second, out="out").outcomes == expected
    assert second.calls == whole.calls - 18
    saved = Path("out/results.jsonl").read_bytes()
    compare(quiz, ["direct"], second, out="out", limit=2)
    assert second.calls == whole.calls - 18
    assert Path("out/results.jsonl").read_bytes() == saved


def test_after_a_fatal_error_no_worker_goes_on_calling():
    under_way, released = threading.Event(), threading.Event()

    def reply(number, messages, options):
        if "Finish[" not in messages[0]["content"]:
            return Reply("Answer: 0")
        if "Orrin" in messages[-1]["content"]:
            under_way.wait(20)
            raise LLMError("Wrong key.", "key")
        under_way.set()
        released.wait(20)
        return Reply("Action: search[Maren Tull]")

    llm = Counted(reply)
    with pytest.raises(LLMError, match="Wrong key"):
        compare("hops", ["react"], llm, limit=2)
    released.set()
    time.sleep(0.3)
    assert llm.calls == 6


def test_a_providers_failure_is_not_a_wrong_answer_and_is_tried_again(quiz):
    result = compare(quiz, ["direct"], doubler(fails("server", lambda _, n: n == 7001)))
    direct = result.summaries["direct"]
    assert (direct.right, direct.tasks, direct.errors) == (4, 7, 1)
    assert "It broke." in repr(result)
    llm = doubler()
    assert compare(quiz, ["direct"], llm).summaries["direct"].tasks == 8
    assert llm.calls == 2


def test_a_provider_that_keeps_failing_ends_the_comparison(quiz):
    llm = doubler(fails("server", lambda *_: True))
    with pytest.raises(LLMError, match="5 tasks in a row"):
        compare(quiz, ["direct"], llm, jobs=1)
    assert llm.calls <= 6


def test_a_method_with_nothing_but_errors_still_gets_a_report(quiz):
    result = compare(quiz, ["direct"], doubler(fails("context", lambda *_: True)), limit=1)
    assert result.rows()[0]["success"] == "-"


def test_a_mended_gold_answer_is_marked_again_for_nothing(quiz):
    compare(quiz, ["direct"], doubler())
    Path(quiz).write_text("question,answer\nDouble 7001.,0", encoding="utf-8")
    llm = doubler()
    assert compare(quiz, ["direct"], llm).summaries["direct"].success == 1
    assert llm.calls == 0


def test_an_agent_of_your_own_takes_part(quiz):
    @agent
    def mine(task, llm, tools):
        return tools.call("calculator", f"2 * {asked(task)}")

    result = compare(quiz, [mine], doubler())
    assert result.summaries["mine"].success == 1
    assert compare(quiz, [mine], doubler()).outcomes == result.outcomes


def test_text_stays_text_in_the_report():
    Path("=1+1.csv").write_text("question,answer\n<b>Why?</b>,1", encoding="utf-8")
    compare("=1+1.csv", ["direct"], Counted(lambda *_: Reply("<script>x</script>")), out="out")
    page = Path("out/report.html").read_text(encoding="utf-8")
    assert "&lt;script&gt;" in page and "<script" not in page and "<b>Why" not in page
    assert "\n'=1+1," in Path("out/summary.csv").read_text(encoding="utf-8-sig")


def test_it_will_not_mix_models_or_overwrite_another_file(quiz):
    compare(quiz, ["direct"], doubler(), out="out")
    with pytest.raises(CourseError, match="holds results of Counted"):
        compare(quiz, ["direct"], MockLLM(), out="out")
    Path("summary.csv").write_text("mine", encoding="utf-8")
    with pytest.raises(CourseError, match="would be overwritten"):
        compare(quiz, ["direct"], doubler(), out=".")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"suite": "hop"}, "words, hops"),
        ({"methods": ["reactt"]}, "no method 'reactt'"),
        ({"methods": [len]}, "@agent"),
        ({"tools": ["google"]}, "no tool 'google'"),
        ({"limit": 0}, "1 or more"),
        ({"suite": "humaneval", "llm": None}, "needs a model"),
    ],
)
def test_a_bad_request_is_explained(options, cause):
    with pytest.raises(CourseError, match=cause):
        compare(**{"suite": "hops", "llm": MockLLM(), **options})


def test_the_command_labels_the_mock():
    result = CliRunner().invoke(app, ["compare", "hops", "--mock", "--limit", "2", "--out", "out"])
    assert result.exit_code == 0
    assert re.search(r"react +2/2 +100%", result.output)
    assert "no evidence" in " ".join(result.output.split())


def test_the_command_on_a_provider_stops_at_the_call_limit_and_goes_on(quiz, monkeypatch, tmp_path):
    arguments = ["compare", quiz, "--methods", "direct", "--limit", "2", "--jobs", "1"]
    with closing(FakeProvider()) as provider:
        isolate(monkeypatch, tmp_path)
        configure(monkeypatch, provider)
        record_waits(monkeypatch)
        provider.will(says("14002"), says("14004"), says("0"), error(400, "context length"))
        monkeypatch.setenv("LLM_MAX_CALLS", "1")
        assert "LLM_MAX_CALLS allows" in str(CliRunner().invoke(app, arguments).exception)
        monkeypatch.setenv("LLM_MAX_CALLS", "99")
        result = CliRunner().invoke(app, arguments)
    assert len(provider.requests) == 4
    assert result.exit_code == 1
    assert re.search(r"direct +2/2 .*\nchain_of_thought +0/1 .* 1\n", result.output)
    assert Path("comparisons/quiz-test-model/report.html").is_file()
