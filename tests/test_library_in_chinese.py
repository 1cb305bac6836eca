"""The library speaks Chinese to a learner, and still speaks English to a model."""

import base64
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest
import wcwidth

import course_lib
from course_kit.evaluation import compare, recorded_comparison
from course_kit.evaluation.command import run_comparison
from course_kit.evaluation.evidence import RECORDED, SHIPPED, recorded_suite
from course_kit.evaluation.methods import METHODS
from course_kit.evaluation.running import Runner
from course_lib import Event, LLMError, MockLLM, Run, ScriptedLLM, agents, get_llm, recorded, views
from course_lib.language import speaking
from course_lib.llm.failures import Failure, explain
from course_lib.runtime import Stop, agent, note
from course_lib.tools import default_tools, folder_tools

CHINESE = re.compile("[一-鿿]")
AVERAGE = "北京、上海和哈尔滨的平均气温是多少？"
LIBRARY = Path(course_lib.__file__).parent


@pytest.fixture(autouse=True)
def in_chinese(monkeypatch):
    monkeypatch.setenv("COURSE_LANG", "zh")
    monkeypatch.delenv("COURSE_FORCE_MOCK", raising=False)


def labels(run):
    return re.findall(r"<td[^>]*><b>(.*?)</b>", run.draw().html)


def drawn(html):
    svg = base64.b64decode(re.search(r"svg\+xml;base64,([^\"]+)", html)[1])
    return ElementTree.fromstring(svg)


def test_a_trace_has_chinese_labels_and_keeps_its_data_in_english():
    run = agents.react(AVERAGE, MockLLM(), default_tools(), max_steps=1)
    assert labels(run)[:5] == ["任务", "思考", "行动", "观察", "已停止"]
    assert "MockLLM（模拟）" in str(run) and "1 次模型调用，1 次工具调用" in str(run)
    assert "max_steps。还没有答案，就到了 1 步的上限。" in str(run)
    assert run.model == "MockLLM (simulated)"
    with speaking("en"):
        assert "Stopped: max_steps. There was no answer, and the limit on steps is 1." in str(run)


def test_replies_with_chinese_labels_are_drawn_as_rows():
    replies = ["思考：先算一下。\n行动：calculator[1 + 1]", "行动: Finish[2]\n观察：2"]
    run = agents.react("1 + 1 等于几？", ScriptedLLM(replies), default_tools())
    assert labels(run) == ["任务", "思考", "行动", "观察", "行动", "编造", "答案"]


def test_a_learners_own_words_are_not_translated():
    @agent
    def mine(task, llm, tools):
        note("seed", "right")
        return "Accepted."

    lines = str(mine("Answer", MockLLM())).splitlines()
    assert [line.strip(" ■") for line in lines[1:4]] == [
        "任务：Answer",
        "Seed：right",
        "答案：Accepted.",
    ]
    assert views.table([{"start": "calls", "calls": 1}]).text == "start | calls\ncalls | 1"


def test_why_a_run_stopped_is_shown_in_the_readers_language_even_from_a_file():
    with speaking("en"):
        run = agents.react("Go.", ScriptedLLM(["Action: f[x]"] * 2), max_steps=2)
        run.save("run.json")
        assert "the limit on steps is 2." in str(Run.load("run.json"))
    stopped = str(Run.load("run.json")).splitlines()[-2]
    assert CHINESE.search(stopped) and "2" in stopped and "limit" not in stopped


def test_a_stored_template_that_is_not_the_courses_is_never_filled_in():
    @agent
    def mine(task, llm, tools):
        raise Stop("mine", "{n.real} left", n=3)

    mine("Go.", MockLLM()).save("run.json")
    text = Path("run.json").read_text("utf-8").replace("{n.real}", "{n.__class__}")
    Path("run.json").write_text(text, "utf-8")
    assert "3 left" in str(Run.load("run.json"))


@pytest.mark.parametrize("name", RECORDED)
@pytest.mark.slow
def test_recordings_replay_to_the_same_requests_and_verdicts(name):
    suite, shipped = recorded_suite(name), recorded_comparison(name)
    with speaking("en"):
        assert recorded_comparison(name).older == shipped.older  # by their fingerprints
    runner = Runner(suite, METHODS, SHIPPED / name, None)
    for method in set(suite.methods) - shipped.older:
        assert runner.replayed(method, suite.tasks[0]) == shipped.of(method)[0]


@pytest.mark.parametrize("method", ["react", "plan_and_solve", "plan_and_execute", "reflexion"])
def test_a_model_is_sent_the_same_words_when_things_go_wrong(method):
    def broken(city: str) -> str:
        raise OSError("down")

    def sent():
        tools = default_tools().replace("weather", broken)
        options = {"workers": 1} if method == "plan_and_execute" else {}
        run = getattr(agents, method)(AVERAGE, MockLLM(format_slips=0.3), tools, **options)
        return [event.data["messages"] for event in run.of_kind("model")], run.stop_reason

    with speaking("en"):
        english = sent()
    assert "down" in str(english) and sent() == english


def test_the_mock_refuses_in_chinese_and_can_do_the_examples_that_it_offers():
    refused = agents.react("写一首诗", MockLLM(), default_tools())
    assert refused.stop_reason == "mock_out_of_range"
    offered = re.search("问题：(.*？)", refused.events[-1].data["detail"])[1].split(" / ")
    answers = [agents.react(question, MockLLM(), default_tools()).answer for question in offered]
    assert all(map(CHINESE.search, offered))
    assert [answer.split()[0] for answer in answers] == ["83", "Ostrel", "Veldra", "391"]


def test_errors_about_settings_providers_and_recordings(tmp_path):
    (tmp_path / ".env").write_text("LLM_API_KEY=sk-abc123def456\n", encoding="utf-8")
    with pytest.raises(LLMError, match=r"缺少 LLM_MODEL_ID.*docs/providers\.zh-CN\.md"):
        get_llm()
    error = explain(Failure("model"), "qwen", "http://localhost:1/v1", 5)
    assert error.kind == "model" and "不认识模型 qwen" in str(error)
    with pytest.raises(LLMError, match=r"(?s)没有这个请求.*\+\[user\] \{你好\}"):
        recorded("02_react").chat([{"role": "user", "content": "{你好}"}])


def test_a_skipped_file_is_explained_in_chinese_to_the_learner_alone(tmp_path, capsys):
    (tmp_path / "bad.ipynb").write_text("{", encoding="utf-8")
    tools = folder_tools(tmp_path)
    assert "跳过了 bad.ipynb：这个笔记本已损坏。" in capsys.readouterr().err
    assert "it is a damaged notebook" in tools.call("read_file", "bad.ipynb")


def test_a_widget_and_its_stand_in():
    widget = views.chooser(lambda steps, **answers: "react", {"react": 1e6})
    assert "超出预算" in widget._repr_html_() and "交互组件" in widget._repr_html_()
    assert "交互组件" in repr(widget)
    controls = [each for column in widget.children[0].children for each in column.children]
    assert all(CHINESE.search(each.description) for each in controls)


def test_the_terminal_table_lines_up(tmp_path, capsys):
    run_comparison("routes", "", None, "", tmp_path / "out", 1, True, False, True)
    table = capsys.readouterr().out.split("\n\n")[1].splitlines()
    assert table[0].startswith("方法") and len(table) > 2
    assert len(set(map(wcwidth.wcswidth, table))) == 1


def test_a_comparison_keeps_english_keys_and_files(tmp_path):
    comparison = compare("words", ["react"], MockLLM(), out=tmp_path / "zh", limit=2, jobs=1)
    with speaking("en"):
        english = compare("words", ["react"], MockLLM(), out=tmp_path / "en", limit=2, jobs=1)
    assert [each.status for each in comparison.outcomes] == [o.status for o in english.outcomes]
    assert list(comparison.rows()[0])[:2] == ["method", "right"]
    assert comparison.brief().text.startswith("方法 | 正确 | 调用次数")
    assert "模型是模拟的" in comparison.table().text
    assert (tmp_path / "zh" / "summary.csv").read_text("utf-8-sig").startswith("suite,model,method")


def test_chinese_stays_inside_the_boxes_of_a_plan():
    run, steps = Run(), [{"description": "查" * 80, "depends_on": []}]
    run.add(Event("plan", data={"steps": steps}))
    run.add(Event("result", "晴" * 80, {"number": 1}))
    svg = drawn(views.plan_picture(run).html)
    box = svg.findall("{*}rect")[1]
    right = float(box.get("x")) + float(box.get("width"))
    inside = [each for each in svg.findall("{*}text") if re.search("查|晴", each.text or "")]
    assert len(inside) == 3
    # At a font size of 12, a Chinese character is 12 wide.
    assert all(float(each.get("x")) + 6 * wcwidth.wcswidth(each.text) < right for each in inside)


def test_the_mock_plans_for_a_chinese_prompt_that_asks_for_a_list_of_strings():
    prompt = "请列出解题步骤，不要计算。只回复一个 Python 字符串列表。"
    messages = [{"role": "system", "content": prompt}]
    messages.append({"role": "user", "content": "Question: 北京的气温乘以3是多少？"})
    first, second = json.loads(MockLLM().chat(messages).text)
    assert "北京" in first and "3" in second
