"""The mock as an agent: a turn of text ReAct, a turn of native tool calls, or a plain reply."""

import re

from ...language import tr
from ...reply import Reply, ToolCall
from ..prompt import Prompt
from ..tasks.choice import arguments_for
from ..tasks.engine import Call, Progress, work_on
from ..words import OutOfRange, says, understands

_PET_NAMES = ["Biscuit", "Pixel", "Juniper", "Marble", "Comet", "Pickle", "Nimbus", "Ziggy"]
_INTRODUCTION = r"(?i:my name is|call me) (\w+)|我叫(?!什么)(\w+)"


def text_turn(prompt: Prompt) -> str:
    if prompt.question is None:
        raise OutOfRange(
            tr(
                "I found no task. Put it after any worked example, on a line that starts with "
                "`Question:`."
            )
        )
    progress, dice = work_on(prompt), prompt.dice
    if progress.lacking and not progress.failure:
        raise OutOfRange(progress.lacking)
    labelled = says("action input[:：]", prompt.instructions)
    in_chinese = says("行动[:：]", prompt.instructions) and "Action" not in prompt.instructions
    think, act = ("思考", "行动") if in_chinese else ("Thought", "Action")
    calls = [] if progress.failure else progress.calls[:1]
    thinks = says("thought|思考", prompt.instructions)
    thought = f"{think}: {_thought(progress, calls)}\n" if thinks else ""

    def ending(answer: str) -> str:
        return f"Final Answer: {answer}" if labelled else f"{act}: Finish[{answer}]"

    if not calls:
        return thought + ending(progress.answer or progress.failure)
    name, given = calls[0].tool.name, calls[0].input
    action = f"Action: {name}\nAction Input: {given}" if labelled else f"{act}: {name}[{given}]"
    if dice.fault("format_slips"):
        slips = [
            f"**Action:** `{name}[{given}]`",
            f'Action: {name}("{given}")',
            f"For my next action I would like to use {name} on {given}.",
            f"Action: {name}[{given}",
        ]
        action = dice.random.choice(slips)
    if dice.fault("invented_observations"):
        guess = str(dice.random.randint(40, 60))
        action += f"\nObservation: {guess}\nThought: That settles it.\n{ending(guess)}"
    return thought + action


def one_call(prompt: Prompt) -> str:
    """The call that carries out the current step of a plan."""
    if not prompt.texts("current"):
        raise OutOfRange(tr("I see no step to carry out after a `Current step:` label."))
    return text_turn(prompt)


def native_turn(prompt: Prompt) -> Reply:
    if chat := _small_talk(prompt):
        return Reply(chat)
    progress = work_on(prompt)
    if progress.lacking and not progress.failure:
        raise OutOfRange(progress.lacking)
    if progress.failure or not progress.calls:
        return Reply(progress.answer or progress.failure)
    calls = []
    for number, call in enumerate(progress.calls, len(prompt.exchanges) + 1):
        slips = prompt.dice.fault("format_slips")
        arguments = {"input": call.input} if slips else arguments_for(call.tool, call.input)
        calls.append(ToolCall(f"call_{number}", call.tool.name, arguments))
    thinks = says(r"thought|think|reason|\bwhy\b|思考", prompt.instructions)
    thought = _thought(progress, progress.calls) if thinks else ""
    return Reply(thought, calls, finish_reason="tool_calls")


def _thought(progress: Progress, calls: list[Call]) -> str:
    latest = list(progress.values.values())[-1:] if progress.last else []
    known = f"I have {latest[0]}. " if latest and len(latest[0]) < 40 else ""
    if calls and calls[0] == progress.last:
        return "Let me check that again."
    if calls:
        return f"{known}I need to {' and '.join(call.goal for call in calls)}."
    return "I have what I need." if progress.answer else "I cannot get any further."


def plain_reply(prompt: Prompt) -> str:
    """With no format to follow: a direct answer, or a little conversation."""
    no_format = OutOfRange(
        tr(
            "I see tools or `Action:`, but not the whole format. The system message should "
            "show `Action: tool[input]` with `Finish[answer]`, or `Action Input:` with `Final "
            "Answer:`."
        )
    )
    if says(r"(?m)^\W*action\W*:", prompt.instructions):
        raise no_format
    try:
        progress = Progress(answer=chat) if (chat := _small_talk(prompt)) else work_on(prompt)
        if progress.answer is None:
            raise no_format if progress.calls else OutOfRange(progress.failure or progress.lacking)
    except OutOfRange:
        if "NEED TOOLS" in prompt.instructions:
            return "NEED TOOLS"
        raise
    return progress.answer


def _small_talk(prompt: Prompt) -> str | None:
    task, dice = prompt.task, prompt.dice
    names = ["".join(name) for name in re.findall(_INTRODUCTION, prompt.all_that_the_user_said)]
    if says("my name|who am i|我叫什么", task) and understands(task, "my name|who am|我叫|名字"):
        return f"Your name is {names[-1]}." if names else "You have not told me your name."
    if says(_INTRODUCTION, task) and understands(task, f"{_INTRODUCTION}|你好"):
        return f"Hello, {names[-1]}."
    naming = "suggest|one|name|my|new|cat|kitten|dog|puppy|pet|reply|with|word|alone|only"
    naming += "|起个?名字?|[给我猫狗]"
    if says("name for|起个?名", task) and understands(task, naming):
        return dice.random.choice(_PET_NAMES) if dice.temperature else _PET_NAMES[0]
    if counting := re.fullmatch(r"(?i)count (?:from (\d{1,3}) )?to (\d{1,3})\W*", task):
        return ", ".join(map(str, range(int(counting[1] or 1), int(counting[2]) + 1)))
    return "Hello. I am a simulated model." if says(r"^\W*(?:hello|hi|你好)\W*$", task) else None
