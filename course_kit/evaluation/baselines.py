"""What an agent has to beat: one call for the answer alone, and one call that thinks first."""

from collections.abc import Callable

from course_lib.agents.lesson02 import turns
from course_lib.agents.plan_solve import HALL, ONE_EXAMPLE, ONE_PROMPT, ask
from course_lib.agents.reflection_rounds import write
from course_lib.llm import LLM
from course_lib.runtime import Stop, agent
from course_lib.tools import Toolbox

DIRECT_PROMPT = "Answer the question. Reply with `Answer:` and the answer alone, with no working."
CHAIN_PROMPT = "Think step by step, briefly. Then end with a line that starts with `Answer:`."
CODE_CHAIN_PROMPT = """\
Think step by step: say in a few short sentences how the function will work and what could go wrong.
Then give the function in one ```python block, and stop."""

# A small model ignores a format that it is only told about, so each baseline is shown one.
DIRECT_EXAMPLE = turns(HALL, "Answer: 76")
CHAIN_EXAMPLE = turns(
    HALL, "The hall has 8 * 12 = 96 chairs.\n20 are taken, so 96 - 20 = 76 are free.\nAnswer: 76"
)
CODE_CHAIN_EXAMPLE = turns(
    "Question: Write a Python function last_word(text) that returns the last word of a text.",
    "Splitting on spaces gives the words, and I want the last one. An empty text has no words, "
    "so it needs a case of its own.\n\n"
    '```python\ndef last_word(text):\n    words = text.split()\n    return words[-1] if words else ""\n```',
)


@agent
def direct(task: str, llm: LLM, tools: Toolbox, is_code: bool = False) -> str:
    """The answer alone. For code, that is the first draft that Reflection would start from."""
    if is_code:
        return write(task, "", llm, None)
    return ask(llm, DIRECT_PROMPT, f"Question: {task}".strip(), DIRECT_EXAMPLE)


@agent
def chain_of_thought(task: str, llm: LLM, tools: Toolbox, is_code: bool = False) -> str:
    """The working, and then the answer."""
    if is_code:
        return ask(llm, CODE_CHAIN_PROMPT, f"Question: {task}".strip(), CODE_CHAIN_EXAMPLE)
    return ask(llm, CHAIN_PROMPT, f"Question: {task}".strip(), CHAIN_EXAMPLE)


@agent
def checked_chains(
    task: str, llm: LLM, tools: Toolbox, check: Callable[[str], bool], chains: int = 7
) -> str:
    """The tree's control: chains of thought until one passes the check. Seven cost about a tree."""
    for n in range(chains):
        chain = ask(llm, CHAIN_PROMPT, f"Question: {task}", CHAIN_EXAMPLE, 0.7 if n else 0)
        if check(chain):
            return chain
    raise Stop("max_trials", "No answer was accepted, and the limit on trials is {n}.", n=chains)


@agent
def plan_prompt(task: str, llm: LLM, tools: Toolbox) -> str:
    """The Plan-and-Solve paper's method: one call that plans, and then carries out the plan."""
    return ask(llm, ONE_PROMPT, f"Question: {task}", ONE_EXAMPLE)
