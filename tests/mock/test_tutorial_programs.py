"""Programs of the shape that people bring from a tutorial: the bare client, streaming, in Chinese."""

import ast
import re

import pytest
from openai import OpenAI

from course_lib import get_llm
from course_lib.agents import react, tool_calling
from course_lib.mock import serve_mock
from course_lib.tools import calculate, default_tools, search


class Chat:
    def __init__(self, url):
        self.client = OpenAI(base_url=url, api_key="none")

    def think(self, prompt):
        chunks = self.client.chat.completions.create(
            model="any", messages=[{"role": "user", "content": prompt}], temperature=0, stream=True
        )
        return "".join(chunk.choices[0].delta.content or "" for chunk in chunks)


@pytest.fixture
def llm():
    with serve_mock() as url:
        yield Chat(url)


REACT = """
你是一个助手，可以借助下面的工具来回答。

工具列表:
- Search: 网页搜索引擎，用来查你不知道的事实。
- Calculator: 计算一个算式。

每次回复两行:
Thought: 你对下一步的想法。
Action: 下面两种之一:
- `工具名[输入]`: 调用工具。
- `Finish[答案]`: 给出答案。

下面开始解决这个问题:
Question: {question}
History: {history}
"""


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("青岚科技的创始人出生在哪里？", "白鹭湾"),
        ("云溪镇的人口乘以2是多少？", "146000"),
        (
            "青岚科技最新的手机是哪一款？它的卖点是什么？",
            "青岚星河5，卖点是卫星通话、陶瓷机身和四十小时续航",
        ),
    ],
)
def test_react(llm, question, answer):
    history = []
    for _ in range(5):
        reply = llm.think(REACT.format(question=question, history="\n".join(history)))
        assert reply.startswith("Thought: ")
        name, given = re.search(r"Action: (\w+)\[(.*)\]", reply).groups()
        if name == "Finish":
            break
        result = {"Search": search, "Calculator": calculate}[name](given)
        history += [f"Action: {name}[{given}]", f"Observation: {result}"]
    assert (name, given) == ("Finish", answer)


PLANNER = """
把下面的问题拆成几个简单的步骤。只输出一个Python列表，每个元素是一步。

问题: {question}

输出的样子:
```python
["第一步", "第二步"]
```
"""
EXECUTOR = """
按计划一步一步解题，只回答“当前步骤”，不要解释。

# 原始问题:
{question}

# 完整计划:
{plan}

# 历史步骤与结果:
{history}

# 当前步骤:
{step}

你的回答:
"""


def test_plan_and_solve(llm):
    question = (
        "一家书店周一卖出了12本书。周二卖出的书的数量是周一的三倍。"
        "周三卖出的数量比周二少了6本。请问这三天总共卖出了多少本书？"
    )
    reply = llm.think(PLANNER.format(question=question))
    plan = ast.literal_eval(reply.split("```python")[1].split("```")[0].strip())
    history, results = "", []
    for n, step in enumerate(plan, 1):
        fields = {"question": question, "plan": plan, "history": history or "无", "step": step}
        results.append(llm.think(EXECUTOR.format(**fields)))
        history += f"步骤 {n}: {step}\n结果: {results[-1]}\n\n"
    assert results == ["12", "36", "30", "78"]


WRITE = "你是Python程序员，按下面的要求写一个函数。\n\n要求: {task}\n\n只输出代码。"
REVIEW = """
你是严格的评审，专找算法上的瓶颈。

# 原始任务:
{task}

# 待审查的代码:
```python
{code}
```

指出怎样更快。只有算法已经最优时，才回答“无需改进”。
"""
REFINE = """
根据评审的意见改写代码。

# 原始任务:
{task}

# 你上一轮写的代码:
{code}
评审员的反馈：
{feedback}

只输出改好的代码。
"""


def test_reflection(llm):
    task = "编写一个Python函数，找出1到n之间所有的素数 (prime numbers)。"
    drafts = [llm.think(WRITE.format(task=task))]
    for _ in range(3):
        feedback = llm.think(REVIEW.format(task=task, code=drafts[-1]))
        if "无需改进" in feedback:
            break
        drafts.append(llm.think(REFINE.format(task=task, code=drafts[-1], feedback=feedback)))
    assert len(drafts) == len(set(drafts)) == 2 and "无需改进" in feedback
    names = {}
    exec(drafts[-1].strip("`").removeprefix("python"), names)
    assert names["primes_up_to"](12) == [2, 3, 5, 7, 11]


@pytest.mark.parametrize("agent", [react, tool_calling])
def test_the_courses_own_client_streams_from_it(agent, monkeypatch):
    monkeypatch.delenv("COURSE_FORCE_MOCK", raising=False)
    with serve_mock() as url:
        monkeypatch.setenv("LLM_BASE_URL", url)
        monkeypatch.setenv("LLM_MODEL_ID", "any")
        assert (
            agent("How much warmer is Paris than Oslo?", get_llm(), default_tools()).answer == "9"
        )
        assert agent("Why?", get_llm(), default_tools()).stop_reason == "mock_out_of_range"
