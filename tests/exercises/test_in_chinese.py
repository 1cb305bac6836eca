import importlib
import re

import pytest
from answers import blank, cells, exercise_ids, verdict
from wcwidth import wcswidth

from course_kit.checks import CheckFailed
from course_kit.checks.tools import fail
from course_lib.language import speaking

each_exercise = pytest.mark.parametrize("exercise", exercise_ids())

_TOOLS = "Answer the question with these tools:"
_TO_ACT = r"To use one, reply:\nThought: why\nAction: the tool's name\nAction Input: its input"
_TO_END = r"When you are done, reply:\nThought: why\nFinal Answer: the answer"
_TODAY = "Today is {today:%A} {today}. Next {day:%A} is {day}."
_DATE_DOCSTRING = """Add days to a date. Not for times of day. Input: YYYY-MM-DD, then a comma and a whole
    number of days. Returns the new weekday and date."""

# What a Chinese learner might write, as (English, Chinese) changes to the model answer.
CHANGES = [
    ("01-date-tool", [
        (_DATE_DOCSTRING, "日期加天数（YYYY-MM-DD）。"),
        ("send a date as YYYY-MM-DD, a comma, and a whole number of days.", "格式应为“YYYY-MM-DD, 天数”。"),
    ]),
    ("01-nearest", [
        ("no such tool. Did you mean {nearest[0]}?", "没有这个工具，你要找的是{nearest[0]}吗？"),
        ("no such tool. The tools are: {', '.join(registry)}.", "可用的工具：{'、'.join(registry)}。"),
    ]),
    ("01-fit", [("({dropped} more)", "（还有 {dropped} 条）")]),
    ("01-fit", [("({dropped} more)", "……另有 {dropped} 条结果没有显示")]),
    ("02-other-format", [
        (_TOOLS, "请用下面的工具回答问题："),
        (_TO_ACT, r"要用工具时，这样回复：\nThought: 理由\nAction: 工具名\nAction Input: 工具的输入"),
        (_TO_END, r"得到答案后，这样回复：\nThought: 理由\nFinal Answer: 答案"),
        ("write an Action and an Action Input, or a Final Answer.", "格式不对，请重写。"),
    ]),
    ("02-other-format", [
        (_TOOLS, r"你是一个智能体。\n任务：回答用户的问题。\n可用工具："),
        (_TO_ACT, r"格式：\nThought: 你的思考\nAction: 要采取的行动\nAction Input: 行动的输入"),
        (_TO_END, r"注意：每次只用一个工具。最后写：\nFinal Answer: 最终答案"),
        ("Question: ", "问题："),
        ("Observation: ", "观察："),
    ]),
    ("02-other-format", [(_TO_ACT, r"格式：\nThought：理由\nAction：工具\nAction Input：输入")]),
    ("02-keep-thought", [("Observation: ", "观察：")]),
    ("02-keep-thought", [("Observation: ", "Observation：")]),
    ("02-off-by-one", [("Observation: ", "观察：")]),
    ("04-approval", [("the user did not approve {tool.name}. Do not try it again.", "用户不同意。")]),
    ("04-unanswered", [("interrupted.", "调用被中断了。")]),
    ("04-weekday", [
        ("Get today's date and the date of the next given weekday.", "查下一个星期几是哪天。"),
        (_TODAY, "今天是{today}，周{'一二三四五六日'[today.weekday()]}。你问的那天是{day}。"),
        ("is not a weekday. Send a name such as Friday.", "不是星期几。"),
    ]),
    ("04-weekday", [
        (_TODAY, "今天是{today.year}年{today.month}月{today.day}日，礼拜{'一二三四五六天'[today.weekday()]}。"
                 "下一个{day:%A}是 {day.year} 年 {day.month} 月 {day.day} 号。"),
    ]),
    ("05-lost-results", [("The whole task: ", "总任务："), ("Question: ", "这一步："), ("{n}: ", "{n}：")]),
    ("05-lost-results", [("Result {n}: ", "结果{n}：")]),
    ("05-method", [
        ("PLAN_PROMPT", "'请列出计划。'"), ("STEP_PROMPT", "'只做当前这一步，以 Result: 结尾。'"),
        ("ANSWER_PROMPT", "'请以 Answer: 开头作答。'"), ("Question: ", "问题："),
        ("Current step: ", "当前步骤："), ("Step {n}: ", "步骤 {n}："), ("Result: {", "结果：{"),
    ]),
    ("05-re-ask", [
        ("Reply with a plan, as a Python list of strings.", "请用 Python 字符串列表给出计划。"),
        ("Question: ", "问题："), ("Error: {error}", "解析失败：{error}。请重写。"),
    ]),
    ("05-references", [("There is no result {n}.", "没有第 {n} 个结果。")]),
    ("06-method", [
        ("GRAPH_PROMPT", "'请用 JSON 给出计划。'"), ("Question: ", "问题："),
        ("Already done: ", "已完成："), ("Problem: ", "出错原因："),
    ]),
    ("07-method", [
        ("WRITER_PROMPT", "'请作答。'"), ("CRITIC_PROMPT", "'请评审这份草稿。'"),
        ("Question: ", "问题："), ("Draft:", "草稿："), ("Critique: ", "评审意见："),
    ]),
    ("07-stale-memory", [
        ("Write an answer.", "请作答。"), ("Criticise the last draft.", "请评审上一份草稿。"),
        ("Write a better answer.", "请改进。"), ("Draft: ", "草稿："), ("Critique: ", "评审意见："),
    ]),
    ("07-two-critics", [
        ("Judge this on {criterion} alone. If it is fine, reply OK.", "只看{criterion}，没问题就回复“OK”。"),
        ("Draft: ", "草稿："),
    ]),
    ("08-evaluator", [
        ("For {given!r} I expected {expected!r}, ", "输入{given!r}，期望{expected!r}，"),
        ("but it raised ", "却抛出了"), ("but got ", "却得到"),
    ]),
    ("08-method", [
        ("WRITER_PROMPT", "'请作答。'"), ("REFLECT_PROMPT", "'总结一条教训，以 Lesson: 开头。'"),
        ("Lesson: {", "教训：{"), ("Question: ", "问题："), ("The answer given was ", "上次的答案："),
    ]),
    ("09-method", [
        ("PROPOSE_PROMPT", "'给出 {branch} 条思路，每行以 Next: 开头。'"),
        ("JUDGE_PROMPT", "'评价这些思路，最后写“评分：”和 1 到 10 的数。'"),
    ]),
    ("09-vote", [
        ("Can {numbers} make 24? End with one word: sure, likely or impossible.",
         "{numbers}能算出24吗？最后写sure、likely或impossible。"),
    ]),

    ("10-help-desk", [
        ("The same tool, with retries and a memory. Neither costs a model call.", "会重试，有记忆。"),
        ("tool.description", "'这个工具失败时会自动重试。' + tool.description"),
    ]),
    ("12-mcp-tools", [("{**listed, ", "{'description': '（没有描述）', **listed, ")]),
    ("12-stand-alone", [
        ("Reword the last question so that it makes sense alone. Start with `Rewritten:`.",
         "改写最后一个问题，让它单独也能看懂。以“Rewritten:”开头。"),
        ("Asked: ", "问："), ("Answered: ", "答："), ("Last question: ", "最后一个问题："),
    ]),
]  # fmt: skip


def in_chinese(exercise, answer):
    with speaking("zh"):
        return verdict(exercise, answer)


def in_english(exercise, answer):
    with speaking("en"):
        return verdict(exercise, answer)


def changed(exercise, changes):
    answer = cells("solutions")[exercise]
    for old, new in changes:
        assert old in answer
        answer = answer.replace(old, new)
    return answer


@each_exercise
def test_the_model_answer_passes(exercise, capsys):
    assert in_chinese(exercise, cells("solutions")[exercise]) == "passed"
    assert capsys.readouterr().out == f"通过：{exercise}\n"


@each_exercise
def test_the_blank_is_not_attempted(exercise):
    assert in_chinese(exercise, blank(exercise)).startswith(f"{exercise}: 未作答")


@each_exercise
@pytest.mark.slow
def test_each_wrong_answer_gets_its_own_chinese_message(exercise):
    wrong = importlib.import_module(f"variants.lesson{exercise[:2]}").VARIANTS[exercise].wrong
    causes = {in_chinese(exercise, changed(exercise, [row[:2]])).split("\n")[0] for row in wrong}
    assert len(causes) == len(wrong)
    for cause in causes:
        assert re.match(f"{exercise}: .*[一-鿿]", cause)


@pytest.mark.parametrize(("exercise", "changes"), CHANGES, ids=[name for name, _ in CHANGES])
@pytest.mark.slow
def test_a_chinese_answer_passes_in_both_editions(exercise, changes):
    answer = changed(exercise, changes)
    assert (in_english(exercise, answer), in_chinese(exercise, answer)) == ("passed", "passed")


@pytest.mark.parametrize(
    ("exercise", "old", "new", "cause"),
    [
        ("01-date-tool", "    try:", "    add_days.__doc__ = '格式：YYYY-MM-DD'\n    try:", "文档"),
        ("01-fit", "({dropped} more)", "（还有 {dropped + 1} 条）", "删了几条"),
        ("01-fit", "({dropped} more)", "（还有更多）", "最后一行"),
        ("01-nearest", "Error: {error}", "Error：{error}", "半角冒号"),
        ("04-weekday", "is {day}.", "是{day.year}年{day.month}月{day.day + 1}日", "最近的那个"),
        ("05-lost-results", "Result {n}: ", "结果{n + 1}：", "丢了"),
    ],
)
def test_a_wrong_answer_is_still_wrong_in_chinese(exercise, old, new, cause):
    assert cause in in_chinese(exercise, changed(exercise, [(old, new)]))


@pytest.mark.parametrize(
    ("name", "text", "passes"),
    [
        ("svc_1", "计算数学表达式", True),
        ("svc_1", "分别做加减乘除，输入一个式子。", True),
        ("svc_1", "给它“２６＊３”，就得到结果７８。", True),
        ("svc_1", "无法计算数学表达式。", False),
        ("svc_2", "查百科，不能查天气、气温，输入一个名称。", True),
        ("svc_2", "返回某个实体的相关信息。", True),
        ("svc_2", "输入城市名称，返回天气和气温的资料。", False),
        ("svc_3", "查询城市天气", True),
        ("svc_3", "查询不同城市的天气。", True),
        ("svc_3", "输入Beijing返回Beijing天气。", True),
        ("svc_3", "城市天气城市天气城市天气", False),
        ("svc_3", "今天的天气真是好极了。", False),
    ],
)
def test_a_chinese_description_is_judged_by_what_it_says(name, text, passes):
    answer = changed("02-descriptions", [("    }", f"        {name!r}: {text!r},\n    }}")])
    for judge in (in_english, in_chinese):
        assert (judge("02-descriptions", answer) == "passed") == passes


def test_the_values_under_a_message_line_up_and_are_cut_in_chinese():
    with speaking("zh"), pytest.raises(CheckFailed) as failure:
        fail("", "'a'", "b", "c" * 900)
    lines = str(failure.value).split("\n")[1:]
    labels = [line.partition("'")[0] for line in lines]
    assert len(set(labels)) == 3 and len(set(map(wcswidth, labels))) == 1
    assert not re.search("[a-z]", "".join(labels))
    assert "902 个字符" in lines[-1]


def test_a_check_follows_a_change_of_language():
    answer = "def help_desk(*given): return []"
    assert "这组问题" in in_chinese("10-help-desk", answer)
    assert "This queue has" in in_english("10-help-desk", answer)
