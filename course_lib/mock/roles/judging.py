"""The mock as a critic of a draft or a plan, and as the writer of a lesson from a failed attempt."""

from dataclasses import replace

from ...language import tr
from ..prompt import Dice, Prompt
from ..tasks.drafts import GUESSWORK, ladder_for, rung_of
from ..tasks.engine import work_on
from ..words import OutOfRange, says
from .planning import plan_for


def criticize(prompt: Prompt) -> str:
    approval = "无需改进。" if "无需改进" in prompt.instructions else "No improvement needed."
    if (drafts := prompt.texts("draft")) and "Verdict:" in prompt.instructions:
        fault = _fault_in(drafts[-1], prompt)
        return f"{fault}\nVerdict: revise" if fault else "I see no fault.\nVerdict: approved"
    if drafts:
        return _fault_in(drafts[-1], prompt) or approval
    if not (plan := "\n".join(prompt.texts("plan"))):
        raise OutOfRange(tr("I see nothing to review after a `Draft:` label."))
    missing = [step for step, _ in plan_for(prompt) if step not in plan]
    return f"The plan is incomplete. It needs the step: {missing[0]}." if missing else approval


def _fault_in(draft: str, prompt: Prompt) -> str:
    if ladder := ladder_for(prompt.task):
        height, evidence = rung_of(draft, ladder), prompt.texts("result")
        if height is not None and ladder[height].criticism:
            return ladder[height].criticism
        if says("fail|error", " ".join(evidence[-1:])):
            return "It does not do what was asked. Go back to the last draft that worked."
        if height is None:
            raise OutOfRange(tr("I can judge only the drafts that I wrote myself."))
        guesses = "test result" in prompt.instructions and not evidence
        return GUESSWORK if guesses and says(ladder[height].cue, GUESSWORK) else ""
    if _mixes_units(prompt.text):
        return "It is wrong: one figure is in km and the other in metres. Convert the units."
    if says(r"I (?:could not|cannot)", draft):
        return "It does not answer the question."
    own = work_on(replace(prompt, dice=Dice())).answer
    return "I get a different result. Redo the arithmetic." if own and own not in draft else ""


def reflect(prompt: Prompt) -> str:
    """Here the quoted attempt is the material, so all of the prompt's text is read."""
    ladder = ladder_for(prompt.task)
    height = rung_of(prompt.text, ladder) if ladder else None
    if ladder and height is not None and ladder[height].criticism:
        lesson = f"The code I wrote fell short. {ladder[height].criticism}"
    elif _mixes_units(prompt.text):
        lesson = (
            "In the calculator step I mixed km with metres. "
            "Convert both to the same unit before combining them."
        )
    elif says("Error:", prompt.text):
        lesson = "A tool gave an error and I gave up. Call it again before concluding."
    else:
        lesson = "I see no step that went wrong. Check each result against the question."
    return f"Lesson: {lesson}"


def _mixes_units(text: str) -> bool:
    return says(r"\d km", text) and says(r"\d metres(?! ?[.?]?$)", text) and "* 1000" not in text
