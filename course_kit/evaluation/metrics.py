"""A method's outcomes, boiled down to one row of figures."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .outcomes import Outcome

_Z = 1.96  # for 95%


def interval(right: int, tasks: int) -> tuple[float, float]:
    """The Wilson 95% interval of a success rate."""
    if not 0 <= right <= tasks:
        raise ValueError(f"{right} out of {tasks} is not a count of successes.")
    if not tasks:
        return 0.0, 1.0
    centre = right + _Z**2 / 2
    reach = _Z * math.sqrt(right * (tasks - right) / tasks + _Z**2 / 4)
    low, high = ((centre + sign * reach) / (tasks + _Z**2) for sign in (-1, 1))
    return (low if right else 0.0), (high if right < tasks else 1.0)


def sign_test(wins: int, losses: int) -> float:
    """The chance of a split at least this uneven, if each were the toss of a coin."""
    tosses = wins + losses
    ways = sum(math.comb(tosses, heads) for heads in range(min(wins, losses) + 1))
    return min(1.0, 2 * ways / (1 << tosses))


@dataclass(frozen=True)
class Summary:
    """Rates and means are over `tasks`, which leaves out those on which the provider failed."""

    method: str
    tasks: int
    right: int
    errors: int
    success: float
    low: float
    high: float
    steps: float
    retry_rate: float
    loop_rate: float
    calls: float
    tokens: float
    saw_gold: bool


def summarise(method: str, outcomes: Sequence[Outcome]) -> Summary:
    marked = [outcome for outcome in outcomes if outcome.status != "error"]
    right = sum(outcome.status == "right" for outcome in marked)
    low, high = interval(right, len(marked))

    def mean(value: Callable[[Outcome], float]) -> float:
        return sum(map(value, marked)) / len(marked) if marked else math.nan

    return Summary(
        method=method,
        tasks=len(marked),
        right=right,
        errors=len(outcomes) - len(marked),
        success=mean(lambda outcome: outcome.status == "right"),
        low=low,
        high=high,
        steps=mean(lambda outcome: outcome.steps),
        retry_rate=mean(lambda outcome: outcome.retried),
        loop_rate=mean(lambda outcome: outcome.looped),
        calls=mean(lambda outcome: outcome.calls),
        tokens=mean(lambda outcome: outcome.tokens),
        saw_gold=any(outcome.saw_gold for outcome in outcomes),
    )
