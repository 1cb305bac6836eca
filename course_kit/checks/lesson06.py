"""Checks for exercises 06: plans as graphs. Each tries telling cases, and then random plans."""

import json
import random
from itertools import count

from course_lib.agents.plan_execute import plan_and_execute, run_plan
from course_lib.language import tr
from course_lib.tools import ToolError

from .tools import WORDS, Answer, Script, attempt, expect, fail, seeded, without_calling

Needs = dict[int, list[int]]


Plan = list[tuple[str, list[int]]]  # each step's description, and the steps that it needs


@without_calling(plan_and_execute, run_plan)
def check_method(my_plan_and_execute: Answer) -> None:
    for rng in seeded(2):
        a, b, c, d, e = rng.sample(WORDS, 5)
        fails: Plan = [(a, []), (b, [1]), ("broken", [2]), (c, [3])]
        # Each case: the plans, the most replans, and every step that should work, the last one last.
        cases: list[tuple[list[Plan], int, list[str]]] = [
            ([[(a, []), (b, []), (c, [2, 1])]], 1, [f"{a}()", f"{b}()", f"{c}({b}() {a}())"]),
            ([[(a, [2]), (b, []), (c, [1])]], 0, [f"{b}()", f"{a}({b}())", f"{c}({a}({b}()))"]),
            ([[(a, [2]), (b, [])]], 0, [f"{a}({b}())", f"{b}()"]),
            ([fails, [(d, []), (a, []), (b, [2]), (e, [3, 1])]], 1,
             [f"{a}()", f"{b}({a}())", f"{d}()", f"{e}({b}({a}()) {d}())"]),
            ([fails, [(d, []), (b, [1])]], 2, [f"{a}()", f"{b}({a}())", f"{d}()", f"{b}({d}())"]),
            ([fails, [("broken", [])], fails], 2, [f"{a}()", f"{b}({a}())"]),
            ([fails], 0, [f"{a}()", f"{b}({a}())"]),
        ]  # fmt: skip
        for case in cases:
            _follow_plans(my_plan_and_execute, f"Sort the {e}s", *case)


def _follow_plans(answer: Answer, task: str, plans: list[Plan], most: int, due: list[str]) -> None:
    rows = [[{"description": text, "depends_on": needs} for text, needs in plan] for plan in plans]
    llm, worked = Script(map(json.dumps, rows)), dict[str, int]()
    given = tr("the plans {plans}, and max_replans={most}", plans=plans, most=most)
    failed_under: list[int] = []

    def do(description: str, inputs: list[str]) -> str:
        if len(llm.requests) in failed_under:
            fail(tr("It went on with a plan after one of its steps had failed."), given)
        if description == "broken":
            failed_under.append(len(llm.requests))
            raise ToolError(f"Fault {len(llm.requests)}07")
        result = f"{description}({' '.join(inputs)})"
        if result in worked:
            fail(tr("It did a step again that had already worked, with the same inputs."), given)
        if result not in due:
            cause = tr("A step got the wrong inputs. Below, each is written as step(inputs).")
            fail(cause, given, due, result)
        worked[result] = len(llm.requests)
        return result

    crash = tr("Does each step wait for its inputs, and does a ToolError lead to a new plan?")
    got = attempt(
        answer, task, llm, do, most, crash=crash, runaway=tr("It asked for a plan too many.")
    )
    llm.must_make(
        len(plans), tr("max_replans={most} allows the first plan, and {most} more.", most=most)
    )
    for n in range(len(plans)):
        llm.must_hold(n, tr("the planner is not told the task."), task)
        if n:
            llm.must_hold(n, tr("the planner is not told the error's message."), f"Fault {n}07")
            known = [result for result, plan in worked.items() if plan <= n]
            llm.must_hold(n, tr("the planner is not told every result so far."), *known)
    if missed := [result for result in due if result not in worked]:
        fail(tr("It left out a step. One with new inputs has to be done again."), given, missed[0])
    if got != (wanted := None if len(failed_under) == len(plans) else due[-1]):
        cause = tr("Return the result of the last step in the list, or None if no plan worked.")
        fail(cause, given, wanted, got)


def _random_plan(rng: random.Random) -> tuple[Needs, dict[int, int]]:
    order = rng.sample(range(1, 8), 7)
    needs = {
        step: sorted(rng.sample(order[:n], min(n, rng.randint(0, 2))))
        for n, step in enumerate(order)
    }
    return dict(sorted(needs.items())), {step: rng.randint(1, 9) for step in sorted(needs)}


def _behind(needs: Needs, step: int) -> set[int]:
    """The step, and all that it waits for."""
    return {step}.union(*(_behind(needs, need) for need in needs[step]))


def _starts(needs: Needs, seconds: dict[int, int], workers: int) -> dict[int, int]:
    starts: dict[int, int] = {}
    clock = count()
    while len(starts) < len(needs):
        now = next(clock)
        for step in sorted(needs.keys() - starts.keys()):
            running = {other for other in starts if starts[other] + seconds[other] > now}
            if len(running) < workers and set(needs[step]) <= starts.keys() - running:
                starts[step] = now
    return starts


def check_critical_path(least_time: Answer) -> None:
    cases: list[tuple[Needs, dict[int, int], int, str]] = [
        ({1: [], 2: [1]}, {1: 4, 2: 3}, 7, tr("A step cannot start until its need has ended.")),
        ({1: [], 2: [], 3: [1, 2]}, {1: 5, 2: 2, 3: 1}, 6, tr("A step waits for its slowest need only.")),
        ({1: [], 2: [], 3: [2]}, {1: 9, 2: 1, 3: 1}, 9,
         tr("A step waits only for its own needs, and the last step need not be the last to end.")),
        ({1: [2], 2: []}, {1: 4, 2: 3}, 7, tr("A step may depend on one with a higher number.")),
    ]  # fmt: skip
    for needs, seconds in map(_random_plan, seeded(30)):
        ends = [start + seconds[step] for step, start in _starts(needs, seconds, 99).items()]
        cases.append((needs, seconds, max(ends), tr("Find the longest chain, by time.")))
    for needs, seconds, total, cause in cases:
        expect(least_time, (needs, seconds), total, cause)


def check_two_workers(start_times: Answer) -> None:
    cases: list[tuple[Needs, dict[int, int], int, str]] = [
        ({1: [], 2: []}, {1: 2, 2: 3}, 1, tr("One worker does one step at a time, lowest number first.")),
        ({1: [], 2: [1]}, {1: 2, 2: 3}, 2, tr("A step waits until its needs have ended.")),
        ({1: [], 2: [], 3: []}, {1: 1, 2: 9, 3: 1}, 2, tr("A free worker does not wait for the other.")),
        ({1: [], 2: [], 3: [], 4: []}, {1: 1, 2: 9, 3: 3, 4: 1}, 2, tr("A running step keeps its worker.")),
        ({1: [], 2: [1], 3: []}, {1: 2, 2: 1, 3: 1}, 1, tr("The lowest ready number goes first.")),
        ({2: [], 1: []}, {2: 1, 1: 1}, 1, tr("Go by the steps' numbers, not by the dict's order.")),
    ]  # fmt: skip
    for case, (needs, seconds) in enumerate(map(_random_plan, seeded(30))):
        cases.append(
            (needs, seconds, 1 + case % 3, tr("Follow this plan on paper, second by second."))
        )
    for needs, seconds, workers, cause in cases:
        expect(start_times, (needs, seconds, workers), _starts(needs, seconds, workers), cause)


def check_invalidated(spoiled: Answer) -> None:
    cases: list[tuple[Needs, int, str]] = [
        ({1: [], 2: []}, 1, tr("Return a set, with the bad step itself in it.")),
        ({1: [], 2: [1], 3: [2]}, 2, tr("Redo what comes after the bad step, and not what came before.")),
        ({1: [], 2: [1], 3: [2]}, 1, tr("A step that used a spoiled step is spoiled too.")),
        ({1: [2], 2: [3], 3: []}, 3, tr("A step may depend on one with a higher number.")),
    ]  # fmt: skip
    for rng in seeded(30):
        cases.append(
            (_random_plan(rng)[0], rng.randint(1, 7), tr("One spoiled need spoils a step."))
        )
    for needs, bad, cause in cases:
        expect(
            spoiled, (needs, bad), {step for step in needs if bad in _behind(needs, step)}, cause
        )


def check_prune(prune: Answer) -> None:
    cases: list[tuple[Needs, int, str]] = [
        ({1: [], 2: [1], 3: []}, 2, tr("Keep the goal and its needs, and nothing else.")),
        ({1: [], 2: [1], 3: [2]}, 3, tr("The needs of a need are needed too.")),
        ({1: [], 2: []}, 2, tr("The survivors should be numbered again, from 1.")),
        ({1: [], 2: [], 3: [2]}, 3, tr("The dependencies need the new numbers too.")),
        ({**{n: [] for n in range(1, 9)}, 9: [3]}, 9, tr("Keep the old order. A set has none.")),
    ]
    for rng in seeded(30):
        cases.append(
            (_random_plan(rng)[0], rng.randint(1, 7), tr("Keep the survivors' old order."))
        )
    for needs, goal, cause in cases:
        kept = sorted(_behind(needs, goal))
        pruned = {kept.index(s) + 1: [kept.index(need) + 1 for need in needs[s]] for s in kept}
        expect(prune, (needs, goal), pruned, cause)
