"""What checks are written with: calling an answer safely, and explaining a failure."""

import copy
import functools
import random
import re
import sys
import traceback
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NoReturn

import course_lib
from course_lib import LLMError, Reply, ScriptedLLM
from course_lib.language import tr, translatable
from course_lib.reply import Message, Request, content_of
from course_lib.runtime import clip
from course_lib.tools import Tool, ToolError

Answer = Callable[..., Any]
_UNSAID: Any = object()
_OUR_FOLDERS = (str(Path(__file__).parents[1]), str(Path(course_lib.__file__).parent))
WORDS = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "inlet", "jade"]
_CUT = translatable("[... cut from {n} characters ...]")  # as `clip` writes it
_CHINESE_LABELS = {
    "Question": "问题",
    "Observation": "观察(?:结果)?",
    "Result": "结果",
    "Score": "[评得打]分|分数",
}


class CheckFailed(AssertionError):
    """An answer is wrong. A notebook shows the message alone, with no traceback."""

    def _render_traceback_(self) -> list[str]:
        return str(self).split("\n")


class NotAttempted(CheckFailed):
    """The answer is still the stub."""


class Runaway(BaseException):
    """Cuts off an endless loop. An answer's `except Exception` cannot swallow it."""


class Script(ScriptedLLM):
    """Plays its replies, and treats one call more as a loop that does not end."""

    def __init__(self, replies: Iterable[str | Reply | BaseException]) -> None:
        super().__init__([*replies, Runaway()])

    def reply_to(self, request: Request) -> Reply:
        _refuse_loose_results(request.messages)
        return super().reply_to(request)

    def sent(self, call: int) -> str:
        """All the text of one request."""
        return "\n".join(content_of(message) for message in self.requests[call]["messages"])

    def must_hold(self, call: int, cause: str, *texts: str) -> None:
        """Fail unless this request holds each of the texts."""
        for text in texts:
            if text not in self.sent(call):
                said = tr("Call {n}: {cause}", n=call + 1, cause=cause)
                fail(said, "", text, end_of(self.sent(call)))

    def must_play(self, call: int, prompt: str) -> None:
        _check_role(self.sent(call), prompt)

    def must_make(self, calls: int, cause: str) -> None:
        if len(self.requests) != calls:
            cause = tr("It made too few model calls. {cause}", cause=cause)
            fail(cause, "", calls, len(self.requests))

    def __repr__(self) -> str:
        return "llm"


class Limited:
    """Any model, with its replies kept and a limit on them."""

    def __init__(self, llm: Any, limit: int) -> None:
        self._llm, self._limit = llm, limit
        self.replies: list[str] = []

    def chat(self, messages: list[Message], *args: Any, **options: Any) -> Any:
        if len(self.replies) >= self._limit:
            raise Runaway
        reply = self._llm.chat(messages, *args, **options)
        _refuse_loose_results(messages)
        self.replies.append(reply.text)
        return reply

    def __repr__(self) -> str:
        return "llm"


def _refuse_loose_results(messages: list[Message]) -> None:
    if any(each["role"] == "tool" and "tool_call_id" not in each for each in messages):
        fail(
            tr(
                'A message has the role "tool", which is only for the result of a native tool call. '
                'A real server would refuse it. Send an observation with the role "user".'
            )
        )


def must_pair_calls(messages: list[Message], tools: Any = True) -> None:
    """Fail unless a real server would take these messages, and the request's `tools` has some."""
    if not (tools is True or (tools and all(isinstance(each, dict) for each in tools))):
        fail(tr("Offer the tools in every request, with `tools=tools.schemas()`."))
    waiting: list[str] = []
    for message in [*messages, {"role": "user"}]:
        is_result = message["role"] == "tool"
        if is_result and message.get("tool_call_id") in waiting:
            waiting.remove(message["tool_call_id"])
        elif is_result or waiting:
            cause = tr(
                "A real server would refuse this. Keep each message that has calls, and follow it "
                "at once with one result for each call's id."
            )
            fail(cause, got=[each["role"] for each in messages])
        else:
            waiting = [call["id"] for call in message.get("tool_calls") or []]
        if is_result and not isinstance(message.get("content"), str):
            fail(tr("A tool's result must be sent as text."), got=message)


def _check_role(request: str, prompt: str) -> None:
    """`prompt` names the lesson's prompt for this call. One of the learner's own will do too."""
    from course_lib.agents import plan_solve, reflection_rounds, reflexion_trials, tree_search

    used = [
        name
        for module in (plan_solve, reflection_rounds, reflexion_trials, tree_search)
        for name, text in vars(module).items()
        if name.endswith("_PROMPT") and text.partition("{")[0] in request
    ]
    if used and used != [prompt]:
        cause = tr(
            "A call has another role's prompt, so a model would do that role's job.",
        )
        fail(cause, "", prompt, next(name for name in used if name != prompt))


def unreliable(tool: Tool, failures: int, uses: Counter[tuple[str, str]]) -> Tool:
    """The tool, failing so many times on each input. `uses` counts by its name and input."""

    @functools.wraps(tool.function)
    def use(*args: Any, **options: Any) -> Any:
        key = (tool.name, ", ".join(map(str, [*args, *options.values()])))
        uses[key] += 1
        if uses[key] <= failures:
            raise ToolError("The service is busy.")
        return tool.function(*args, **options)

    return Tool(tool.name, tool.description, use)


def end_of(request: str) -> str:
    """The part that the learner built, after the instructions. It is about what `fail` shows."""
    return request[-480:]


def seeded(cases: int) -> Iterator[random.Random]:
    """The same cases on every machine, and too many to hard-code."""
    return (random.Random(seed) for seed in range(cases))


def fail(cause: str, given: str = "", expected: Any = _UNSAID, got: Any = _UNSAID) -> NoReturn:
    lines = [cause] + ([tr("given:    {value}", value=_clipped(given, 700))] if given else [])
    if expected is not _UNSAID:
        lines.append(tr("expected: {value}", value=_clipped(repr(expected), 500)))
    if got is not _UNSAID:
        lines.append(tr("got:      {value}", value=_clipped(repr(got), 500)))
    raise CheckFailed("\n  ".join(lines))


def _clipped(text: str, limit: int) -> str:
    """`clip` writes for a model, so its mark is always in English."""
    return clip(text, limit).replace(_CUT.format(n=len(text)), tr(_CUT, n=len(text)))


def shown(answer: Answer, *args: Any, **options: Any) -> str:
    """A call as the learner would write it."""

    def short(value: Any) -> str:
        return str(value.__name__) if hasattr(value, "__name__") else repr(value)

    parts = [*map(short, args), *(f"{name}={short(value)}" for name, value in options.items())]
    return f"{short(answer)}({', '.join(parts)})"


def line_at_fault(error: BaseException) -> str:
    """The last line of the learner's own that the error passed through, or "" if there is none."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [f.line for f in frames if not f.filename.startswith(_OUR_FOLDERS) and f.line]
    return theirs[-1] if theirs else ""


def length_in_words(text: str) -> int:
    """How many different words it has. Three Chinese characters count as two."""
    words = set(re.findall(r"[^\W_一-鿿]+", text.lower()))
    return len(words) + round(len(set(re.findall("[一-鿿]", text))) * 2 / 3)


def with_english_labels(request: str) -> str:
    """A model reads `结果1：` as it does `Result 1: `, so a check should too."""
    for english, chinese in _CHINESE_LABELS.items():
        request = re.sub(rf"(?:{chinese})(?=[:：])", english, request)
        request = re.sub(rf"(?:{chinese}) ?(?=\d+[:：])", f"{english} ", request)
    return re.sub("： ?", ": ", request)


@contextmanager
def without_calling(*solutions: Callable[..., Any]) -> Iterator[None]:
    """Fail an answer that hands its work to one of the library's own solutions."""
    names = {each.__name__ for each in solutions}
    seen: set[tuple[str, str]] = set()
    earlier = sys.getprofile()
    sys.setprofile(lambda f, *_: seen.add((f.f_globals.get("__name__", ""), f.f_code.co_name)))
    try:
        yield
    finally:
        sys.setprofile(earlier)
        if called := names & {name for home, name in seen if home.startswith("course_lib.")}:
            cause = tr(
                "It calls the library's `{name}`, which is what you are asked to write.",
                name=min(called),
            )
            fail(cause)


def attempt(
    answer: Answer,
    *args: Any,
    crash: str = "",
    runaway: str = "",
    allow: tuple[type[BaseException], ...] = (),
    **options: Any,
) -> Any:
    """Call the answer. If it raises, fail with the line at fault and `crash`, the likely cause.

    An exception of a kind in `allow` is returned instead.
    """
    given = shown(answer, *args, **options)
    if not callable(answer):
        fail(tr("The answer should be a function."), got=answer)
    try:
        return answer(*args, **options)
    except (NotImplementedError, CheckFailed):
        raise
    except Runaway:
        fail(runaway or tr("It kept calling the model after it should have stopped."), given)
    except allow as error:
        return error
    except (Exception, SystemExit) as error:
        fail(_raised(error, crash).strip(), given)


def _raised(error: BaseException, cause: str) -> str:
    kind = tr("an LLMError") if isinstance(error, LLMError) else type(error).__name__
    if isinstance(error, NameError):
        cause = tr("If that name is in the set-up cell, run that cell first, and then this one.")
    fields = {"kind": kind, "error": _clipped(str(error), 200), "cause": cause}
    if line := line_at_fault(error):
        return tr("It raised {kind} at `{line}`: {error}. {cause}", line=line, **fields)
    return tr("It raised {kind}: {error}. {cause}", **fields)


def expect(
    answer: Answer,
    args: tuple[Any, ...],
    expected: Any,
    cause: str | Callable[[Any], str],
    crash: str = "",
) -> None:
    """The answer must give `expected`, and leave its arguments as they were.

    `cause` is the likely cause of a wrong result, or a function from that result to one.
    """
    theirs = copy.deepcopy(args)
    got = attempt(answer, *theirs, crash=crash or (cause if isinstance(cause, str) else ""))
    given = shown(answer, *args)
    if got is None and expected is not None:
        fail(tr("It returned None. Is a `return` missing?"), given, expected, got)
    if not _same(got, expected):
        fail(cause if isinstance(cause, str) else cause(got), given, expected, got)
    for before, after in zip(args, theirs, strict=True):
        if isinstance(before, list | dict | set) and before != after:
            fail(tr("It changed what it was given. Build a new one and return that."), given)


def _same(got: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(got, int | float):
        return abs(got - expected) <= 1e-6 * max(1e-3, abs(expected))
    if isinstance(expected, list | tuple) and isinstance(got, list | tuple):
        return len(got) == len(expected) and all(map(_same, got, expected))
    return bool(got == expected)
