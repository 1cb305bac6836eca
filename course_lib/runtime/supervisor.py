"""`@agent`, and the supervisor that keeps one run's trace and limits."""

from __future__ import annotations

import copy
import inspect
import math
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import asdict
from functools import partial
from typing import Any, Protocol, TypeVar

from ..events import Event
from ..language import Sentence
from ..llm.cancel import cancelled
from ..reply import LLM, OUT_OF_RANGE, LLMError, Message, Reply
from ..secrets import redact, redact_all
from ..text import clip
from ..tools.toolbox import Call, Toolbox, Tools, Watcher, is_error, tool_watcher
from ..trace import Run
from .actions import Action, Approve, Ledger, no_result
from .adapters import check_agent_arguments, has_option, whole_reply, with_options_of
from .threads import Halt, Stop, call_with_timeout, temporarily

MAX_CALLS = 200
TOOL_TIMEOUT = 30.0  # seconds
RUNS_IN_HISTORY = 5
_MOST_TIMEOUTS = 2  # a thread cannot be killed, so a tool that keeps hanging is not tried again

Result = TypeVar("Result")

# A ContextVar is a global that each thread has its own value of.
_running: ContextVar[_Supervisor | None] = ContextVar("running", default=None)
_part: ContextVar[str] = ContextVar("part", default="")


class Agent(Protocol):
    def __call__(self, task: str, llm: LLM, tools: Tools = None, **options: Any) -> Run: ...


def agent(loop: Callable[..., str]) -> Agent:
    """Make `loop(task, llm, tools, ...)` an agent, which returns a Run and always ends."""
    has_own_history = has_option(loop, "history")
    has_own_approve = "approve" in inspect.signature(loop).parameters

    def supervised(
        task: str,
        llm: LLM,
        tools: Tools = None,
        *,
        max_calls: int | None = None,
        on_event: Callable[[Event], object] | None = None,
        tool_timeout: float | None = None,
        approve: Approve | None = None,
        **options: Any,
    ) -> Run:
        check_agent_arguments(task, llm, max_calls)
        earlier = "" if has_own_history else _recap(options.pop("history", None))
        if has_own_approve and approve is not None:  # it may be anything, and the loop asks it
            options["approve"], approve = approve, None
        elif approve is not None and not callable(approve):
            raise TypeError(f"approve should be a function(name, arguments), not {approve!r}.")
        supervisor = _Supervisor(llm, max_calls, tool_timeout, on_event, approve)
        toolbox = tools if isinstance(tools, Toolbox) else Toolbox(tools)
        model = str(getattr(llm, "label", type(llm).__name__))
        try:
            with supervisor.in_charge():
                supervisor.record("start", task, method=loop.__name__, model=model)
                own_llm = _SupervisedLLM(llm, supervisor)
                own_tools = _SupervisedTools(toolbox, supervisor)
                answer = loop(task + earlier, own_llm, own_tools, **options)
            if answer is None or not str(answer).strip():
                raise Stop("no_answer", "The agent ended without an answer.")
            return supervisor.end("finished", answer=str(answer))
        except Stop as stop:
            return supervisor.end(stop.reason, stop.detail)
        except Halt as halt:
            supervisor.end(halt.reason, halt.detail)
            if halt.owner is not supervisor:
                raise  # an agent around this one has to end too
            return supervisor.run
        except BaseException as error:
            reason = "interrupted" if isinstance(error, KeyboardInterrupt) else "error"
            detail = str(error) if isinstance(error, LLMError) else repr(error)
            error.run = supervisor.end(reason, detail)  # type: ignore[attr-defined]
            raise

    return with_options_of(loop, supervised)  # so that help() shows the loop's name and options


def _recap(history: list[Run] | None) -> str:
    """What a follow-up is told of earlier runs: their questions and answers, and none of their steps."""
    runs = [history] if isinstance(history, Run) else history or []
    if not isinstance(runs, list | tuple) or not all(isinstance(run, Run) for run in runs):
        raise TypeError("history should be a list of earlier runs, as in history=[run].")
    lines = []
    for run in runs[-RUNS_IN_HISTORY:]:
        said = (
            f"I asked: {clip(run.task, 500)}\nYou answered: {clip(run.answer or '(nothing)', 1000)}"
        )
        lines += [f"> {line}" for line in said.splitlines()]
    return "\n".join(["\n\nThis question follows on from:", *lines]) if lines else ""


class _Supervisor:
    """Keeps the trace and the limits of one run. All of the run's threads share it."""

    def __init__(
        self,
        llm: LLM,
        max_calls: int | None,
        tool_timeout: float | None,
        on_event: Callable[[Event], object] | None,
        approve: Approve | None,
    ) -> None:
        # An agent that is called inside another, with the same llm, needs no budget of its own.
        shares_budget = isinstance(llm, _SupervisedLLM)
        outer = _running.get() or (llm._supervisor if isinstance(llm, _SupervisedLLM) else None)
        # The supervisors of the agents around this one, outermost first, and then this one.
        self.chain: list[_Supervisor] = [*outer.chain, self] if outer else [self]
        default_calls = math.inf if shares_budget else MAX_CALLS
        default_timeout = outer.tool_timeout if outer else TOOL_TIMEOUT
        self.max_calls = default_calls if max_calls is None else max_calls
        self.tool_timeout: float = default_timeout if tool_timeout is None else tool_timeout
        self.timeouts: Counter[str] = outer.timeouts if outer else Counter()
        self.ledger: Ledger = outer.ledger if outer else Ledger()
        self.approve, self.keep_action = approve, getattr(llm, "keep_action", None)
        self.run = Run()
        self.best: str | None = None
        self.ended = False
        self._calls, self._on_event = 0, on_event
        self._began = time.perf_counter()
        self._lock = threading.RLock()

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        """Inside this block, `note`, every Toolbox and the client all know about this run."""
        with (
            temporarily(_running, self),
            temporarily(tool_watcher, self.call_tool),
            temporarily(cancelled, lambda: any(each.ended for each in self.chain)),
        ):
            yield

    def count_call(self) -> None:
        with self._lock:
            if self.ended or self._calls >= self.max_calls:
                spent = Sentence("The budget of {n} model calls is spent.", n=self.max_calls)
                raise Halt(self, "max_calls", spent)
            self._calls += 1

    def call_tool(self, tools: Toolbox, call: Call, name: str, given: str | dict[str, Any]) -> str:
        """Run a tool under the time limit, clip its result and record it."""
        self._halt_if_ended()
        began, key, repeated = time.perf_counter(), str(name).strip().casefold(), False
        late, hung = no_result(name, self.tool_timeout), self.timeouts[key] >= _MOST_TIMEOUTS
        with temporarily(tool_watcher, None):  # or this call would be recorded twice
            if action := _action(tools, name, given):
                observation, repeated = self._act(action, partial(call, name, given), hung)
            else:
                observation = late
                with suppress(TimeoutError):
                    if not hung:
                        observation = call_with_timeout(
                            partial(call, name, given), self.tool_timeout
                        )
        self.timeouts[key] += observation.casefold().startswith(late.casefold()) and not repeated
        observation = clip(observation)
        data = {"ok": not is_error(observation), "seconds": time.perf_counter() - began}
        data |= {"repeated": True} if repeated else {}
        for each in self.chain:
            each.record("tool", observation, name=name, input=given, **data)
        return observation

    def _act(self, action: Action, act: Callable[[], str], hung: bool) -> tuple[str, bool]:
        def refusal() -> str:
            if hung:
                return f"Error: {action.name} keeps timing out, so this call was not made."
            refused = self.ledger.refusal(action, [s.approve for s in self.chain if s.approve])
            self._halt_if_ended()  # a person may take longer than an agent around this one waits
            return refused

        if keep := self.chain[0].keep_action:  # in a comparison, which may be run again
            act = partial(keep, action, act)
        return self.ledger.once(action, refusal, act, self.tool_timeout)

    def _halt_if_ended(self) -> None:
        for each in self.chain:
            if each.ended:
                raise Halt(each, each.run.stop_reason)

    def record(self, kind: str, text: str, /, **data: Any) -> None:
        with self._lock:
            if self.ended:
                return
            self.ended = kind == "end"
            seconds = time.perf_counter() - self._began
            event = Event(kind, redact(text), redact_all(data), seconds, _part.get())
            self.run.add(event)
            if self._on_event:
                self._on_event(event)

    def end(self, reason: str, detail: str = "", answer: str | None = None) -> Run:
        data: dict[str, Any] = {"answer": answer, "best": answer or self.best, "detail": detail}
        if isinstance(detail, Sentence):  # so that a saved run can be shown in any language
            data |= {"detail": str(detail), "template": detail.template, "values": detail.values}
        self.record("end", reason, **data)
        return self.run


class _SupervisedLLM:
    """Counts and records calls. An inner agent wraps it again, and so shares the budget."""

    def __init__(self, llm: LLM, supervisor: _Supervisor) -> None:
        self._llm, self._supervisor = llm, supervisor

    def chat(self, messages: list[Message], *args: Any, **options: Any) -> Reply:
        self._supervisor.count_call()
        sent, began = copy.deepcopy(messages), time.perf_counter()
        tools = args[0] if args else options.get("tools")
        try:
            reply = whole_reply(self._llm.chat(messages, *args, **options), sent, tools)
        except LLMError as error:
            if error.kind != OUT_OF_RANGE:
                raise
            reply = Reply(str(error), finish_reason=OUT_OF_RANGE)
        self._supervisor.record(
            "model",
            reply.text,
            messages=sent,
            tools=tools,
            tool_calls=[asdict(call) for call in reply.tool_calls],
            usage=reply.usage,
            seconds=time.perf_counter() - began,
        )
        # The mock cannot go on, so this agent ends, and so does every one around it.
        if reply.finish_reason == OUT_OF_RANGE:
            raise Halt(self._supervisor.chain[0], OUT_OF_RANGE, reply.text)
        return reply

    def __getattr__(self, name: str) -> Any:
        return getattr(self._llm, name)


class _SupervisedTools(Toolbox):
    """The loop's own copy of the tools. It is supervised even in a thread that the loop starts."""

    def __init__(self, tools: Toolbox, supervisor: _Supervisor) -> None:
        super().__init__(tools)
        self._given, self._supervisor = tools, supervisor
        self.has_own_call = _has_own_call(tools)

    def only(self, *names: str) -> Toolbox:
        return _SupervisedTools(super().only(*names), self._supervisor)

    def replace(self, name: str, function: Callable[..., Any]) -> Toolbox:
        return _SupervisedTools(super().replace(name, function), self._supervisor)

    def call(self, name: str, given: str | dict[str, Any] = "") -> str:
        # The toolbox that was given may have a `call` of its own, but knows nothing added since.
        call: Call = super().call if name in self and name not in self._given else self._given.call
        # In a thread of the loop's own, tool_watcher is unset. Inside a tool, it is None.
        watcher: Watcher | None = tool_watcher.get(self._supervisor.call_tool)
        return watcher(self, call, name, given) if watcher else call(name, given)


def _has_own_call(tools: Toolbox) -> bool:
    if isinstance(tools, _SupervisedTools):
        return tools.has_own_call
    return type(tools).call is not Toolbox.call


def _action(tools: Toolbox, name: str, given: str | dict[str, Any]) -> Action | None:
    """None for a call that can do no harm: its tool is idempotent, or will not be run at all."""
    try:
        tool = tools[name]
        return None if tool.idempotent else Action(tool.name, tool.arguments(given), (name, given))
    except Exception:  # the toolbox will say what is wrong, unless a `call` of its own mends it
        return Action(str(name), {"input": given}, (name, given)) if _has_own_call(tools) else None


def note(kind: str, text: str, /, **data: Any) -> None:
    """Add an event to the trace of the running agent, and of any agent around it."""
    if supervisor := _running.get():
        for each in supervisor.chain:
            each.record(kind, text, **data)


def keep_best(text: str) -> None:
    """Name the best result so far: the run's `best`, if it stops before it has an answer."""
    if supervisor := _running.get():
        supervisor.best = text


@contextmanager
def part(name: str) -> Iterator[None]:
    """Label the events inside the block, so that a picture can group them."""
    with temporarily(_part, f"{_part.get()} / {name}" if _part.get() else name):
        yield


def repeatable(llm: LLM, key: str, measure: Callable[[], Result]) -> Result:
    """`measure()`, or what it gave when `llm` was recorded. For timings that reach a prompt."""
    remember = getattr(llm, "remember", None)
    return remember(key, measure) if remember else measure()
