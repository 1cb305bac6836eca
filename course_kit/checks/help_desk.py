"""The capstone's check: one queue of questions for each difficulty, and then all at once."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

from course_lib import LLMError, MockLLM
from course_lib.language import tr
from course_lib.tools import Toolbox, default_tools
from course_lib.world.weather import WEATHER

from .tools import Answer, Runaway, attempt, fail, seeded, unreliable

_MOST_TRIES = 3


@dataclass
class _Queue:
    difficulty: str  # a sentence for the learner
    questions: list[tuple[str, str | None]]  # each with its answer
    max_calls: int  # a sum on a temperature takes 3, and so does a question on two articles
    may_spend: int = 0  # if the queue should leave some of its budget unspent
    tool_failures: int = 0  # before each input works
    busy_at: tuple[int, ...] = ()  # the model calls that fail, counted from 1
    free_repeats: bool = True  # whether a tool may be used again on the same input
    calls: int = 0
    uses: Counter[tuple[str, str]] = field(default_factory=Counter)

    def chat(self, *args: Any, **options: Any) -> Any:
        self.calls += 1
        if self.calls > (self.may_spend or self.max_calls):
            raise Runaway
        if self.calls in self.busy_at:
            raise LLMError("The server is busy.", "server")
        return MockLLM().chat(*args, **options)

    def __repr__(self) -> str:
        return "llm"


def _queues() -> list[_Queue]:
    (rng,) = seeded(1)
    city, other = rng.sample([name for name, weather in WEATHER.items() if weather.celsius > 0], 2)

    def sum_on(city: str) -> tuple[str, str]:
        n = rng.randint(11, 99)
        return f"What is the temperature in {city} times {n}?", str(WEATHER[city].celsius * n)

    a, a_again, b = sum_on(city), sum_on(city), sum_on(other)
    hop = "Where was the founder of Marlin Cycles born?", "Tessmark"
    beyond = "Who painted the Mona Lisa?", None
    nowhere = "What is the temperature in Lyonesse?", None
    nowhere_again = "What is the temperature in Lyonesse times 2?", None
    return [
        _Queue(tr("This queue has a question beyond the model."), [a, beyond, hop], 12),
        _Queue(tr("This queue has tools that fail twice, and then work."), [a, hop], 6, tool_failures=2),
        _Queue(tr("This queue has a tool that fails every time."), [nowhere, b, nowhere_again], 12),
        _Queue(tr("This queue has two tools that get the same input."),
               [(f"Who founded {city}?", None), a], 12),
        _Queue(tr("This queue has two questions that need the same lookup."),
               [a, a_again], 12, free_repeats=False),
        _Queue(tr("This queue has a question that is asked again."), [a, beyond, a, beyond], 12, may_spend=4),
        _Queue(tr("This queue has a provider that fails once in each question."),
               [a, hop], 12, busy_at=(2, 6)),
        _Queue(tr("This queue has a provider that fails twice in one question."),
               [(a[0], None), b], 12, busy_at=(1, 2)),
        _Queue(tr("This queue has a budget that runs out."), [a, hop, (b[0], None), a], 8),
        _Queue(tr("This queue has a budget that is just enough."), [a, b], 6),
        _Queue(tr("This queue has a failed call, which counts, though `run.usage` leaves it out."),
               [a, (b[0], None)], 6, busy_at=(2,)),
        _Queue(tr("This queue has everything at once."), [hop, beyond, a, nowhere, hop, a_again, b], 20,
               tool_failures=2, busy_at=(1,), free_repeats=False),
    ]  # fmt: skip


def check_help_desk(help_desk: Answer) -> None:
    sound = default_tools().only("search", "calculator", "weather")
    for queue in _queues():
        questions, answers = (list(each) for each in zip(*queue.questions, strict=True))
        tools = Toolbox(unreliable(tool, queue.tool_failures, queue.uses) for tool in sound)
        where, most = queue.difficulty, queue.may_spend or queue.max_calls
        over = tr("{queue} It made more than {most} model calls.", queue=where, most=most)
        got = attempt(
            help_desk, questions, queue, tools, queue.max_calls, crash=where, runaway=over
        )
        if got != answers:
            given = tr("{questions}, {n} calls", questions=questions, n=queue.max_calls)
            fail(tr("{queue} The answers are wrong.", queue=where), given, answers, got)
        for (tool, text), uses in queue.uses.items():
            call = f"{tool}[{text}]"
            if text == "Lyonesse" and uses > _MOST_TRIES:
                cause = tr("{queue} It tried {call} too often.", queue=where, call=call)
                fail(cause, "", _MOST_TRIES, uses)
            if text != "Lyonesse" and not queue.free_repeats and uses > queue.tool_failures + 1:
                cause = tr(
                    "{queue} It used {call} again after it had worked.", queue=where, call=call
                )
                fail(cause)
