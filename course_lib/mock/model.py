"""MockLLM: a small simulator whose reply is a function of the request."""

import hashlib
import json
import random
import re
import threading
import time
from collections import Counter
from collections.abc import Callable
from typing import Any

from ..host import replaceable
from ..language import model_label, tr, translatable, translated
from ..llm.cancel import is_in_a_run
from ..llm.demands import insist, json_fault, narrowed, schema_of, unmet
from ..llm.markup import cut_at_stop
from ..reply import (
    OUT_OF_RANGE,
    LLMError,
    Model,
    Reply,
    Request,
    content_of,
    count_tokens,
    estimate_usage,
)
from ..text import notify
from .prompt import Dice, Prompt, read_prompt
from .roles.acting import native_turn, one_call, plain_reply, text_turn
from .roles.exploring import propose, score
from .roles.judging import criticize, reflect
from .roles.planning import execute, json_plan, list_plan, rewrite, solve, summarize
from .words import NUMBER, OutOfRange, says

# The reply format that a system message asks for, and the part that the mock then plays.
ROLES: list[tuple[str, Callable[[Prompt], str]]] = [
    (r"finish\[|action input[:：]", text_turn),
    (r"depends_on", json_plan),
    (r"python ?(?:list|[一-鿿]{0,4}列表)", list_plan),
    (r"no improvement needed|无需改进|(?-i:Verdict:)", criticize),
    (r"(?-i:Next:)", propose),
    (r"(?-i:Score:)", score),
    (r"(?-i:Summary:)", summarize),
    (r"\S *[`'\" ]Lesson:", reflect),  # at the start of a line, it is a lesson to be heeded
    (r"(?-i:Rewritten:)", rewrite),
    (r"(?s)\A(?=.*current step)(?=.*(?-i:Action))", one_call),
    (r"(?-i:Result:)|current step:|当前步骤[:：]", execute),
    (r"(?-i:Answer:)", solve),
    (r"", plain_reply),
]
EXAMPLES = [
    translatable("What is the temperature in Beijing times 3, plus 5?"),
    translatable("Where was the founder of Quillon born?"),
    translatable("Which is cheaper, the Veldra Aero 4 or the Quillon Slate 2?"),
    translatable("What is 17 * 23?"),
]


class MockLLM(Model):
    """A simulated model that reads its prompt, by the contract in docs/mock.md.

    Each fault dial is a chance from 0 to 1 for each reply. `latency` is seconds for each call.
    """

    label = "MockLLM (simulated)"

    def __init__(
        self,
        seed: int = 0,
        *,
        format_slips: float = 0,
        invented_observations: float = 0,
        loops: float = 0,
        wrong_arithmetic: float = 0,
        judge_noise: float = 0,
        latency: float = 0,
    ) -> None:
        self._dials = {
            "format_slips": format_slips,
            "invented_observations": invented_observations,
            "loops": loops,
            "wrong_arithmetic": wrong_arithmetic,
            "judge_noise": judge_noise,
        }
        for name, chance in self._dials.items():
            if not 0 <= chance <= 1:
                raise ValueError(f"{name} is a chance from 0 to 1, not {chance}.")
        if latency < 0:
            raise ValueError(f"latency is in seconds, and cannot be {latency}.")
        if latency:
            before_timing_threads()
        self._seed, self._latency = seed, latency
        self._seen: Counter[str] = Counter()
        self._lock = threading.Lock()

    def reply_to(self, request: Request) -> Reply:
        ready_at = time.monotonic() + self._latency
        whole = _respond(request, self._dice(request))
        text, ending = cut_at_stop(whole.text, request.stops), whole.finish_reason
        if request.max_tokens is not None and count_tokens(text) > request.max_tokens:
            text = text[: len(text) * request.max_tokens // count_tokens(text)]
            ending = ending if ending == OUT_OF_RANGE else "length"
        reply = Reply(text, whole.tool_calls, finish_reason=ending)
        reply.usage = estimate_usage(request.messages, request.tools, reply.message)
        insist(request, reply, self.label)
        time.sleep(max(0, ready_at - time.monotonic()))
        for piece in re.findall(r"\s*\S+|\s+", text):
            request.show(piece)
        return reply

    def __repr__(self) -> str:
        return model_label(self.label)

    def _dice(self, request: Request) -> Dice:
        text = json.dumps([request.messages, request.tools], sort_keys=True, default=str)
        digest, temperature = hashlib.sha256(text.encode()).hexdigest(), request.temperature or 0
        with self._lock:
            self._seen[digest] += temperature > 0
            seed = f"{self._seed} {digest} {self._seen[digest] if temperature > 0 else 0}"
        return Dice(self._dials, random.Random(seed), temperature)


@replaceable
def before_timing_threads() -> None:
    """Latency is there to time threads with, so a host that has none can say so here."""


def _respond(request: Request, dice: Dice) -> Reply:
    prompt = read_prompt(request.messages, (narrowed(request) or request).tools, dice)
    cued = (role for cue, role in ROLES if says(cue, prompt.instructions))
    role = None if prompt.is_native else next(cued)
    try:
        reply = Reply(role(prompt)) if role else native_turn(prompt)
        if not reply.tool_calls and json_fault(reply.text, request.response_format):
            reply = Reply(_as_json(reply.text, schema_of(request.response_format or {})))
        if failed := unmet(request, reply):
            raise OutOfRange(tr("I cannot answer this as {option} demands.", option=failed[0]))
        return reply
    except OutOfRange as error:
        refusal = _refusal(error)
    if unmet(request, Reply(refusal)):  # the caller was promised a call, or JSON
        raise LLMError(refusal, OUT_OF_RANGE)
    # A plain loop would take the refusal for a slip, and ask again. An agent's trace shows it.
    is_read_by_code = role is not plain_reply
    if is_read_by_code and not is_in_a_run() and refusal not in map(content_of, request.messages):
        notify(refusal)
    return Reply(refusal, finish_reason=OUT_OF_RANGE)


def _as_json(answer: str, schema: dict[str, Any]) -> str:
    """An object of one field. It could not tell what belongs in a second."""
    fields = schema.get("properties") or {"answer": {}}
    name, field = next(iter(fields.items()))
    if len(fields) > 1:
        raise OutOfRange(tr("I can fill in a response_format of one field only."))
    is_number = re.fullmatch(NUMBER, answer) and field.get("type") != "string"
    return json.dumps({name: json.loads(answer) if is_number else answer}, ensure_ascii=False)


def _refusal(error: OutOfRange) -> str:
    text = tr(  # this one reply is meant for the learner
        "I am a simulated model, and this is outside what I can do. {why} Try a question like: "
        "{examples} For anything else, use a real model: start the course with --local-model, "
        "or set LLM_MODEL_ID in .env to a provider's.",
        why=translated(error.args[0] if error.args else ""),
        examples=" / ".join(map(tr, EXAMPLES)),
    )
    return text.replace("  ", " ")
