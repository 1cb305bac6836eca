"""Ferry puzzles: find a route of four legs among twelve towns, in a timetable with dead ends."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

TOWNS = "Arden Brill Corve Dray Elsby Fenn Garth Hesk Ivel Jura Kemp Lyme".split()  # noqa: SIM905
_TOWNS_AFTER_EACH_LEG = (2, 3, 3, 3)
_SAILINGS = re.compile(r"From (\w+), (?:ferries go|a ferry goes) to ([\w, ]+)\.")
_NO_OTHERS = "There are no other ferries."
_WANTED = re.compile(r"Find a route from (\w+) to (\w+)\.")


@dataclass(frozen=True)
class Trip:
    start: str
    goal: str
    ferries: dict[str, list[str]]  # from each town, the towns that a ferry goes to

    def towns_in(self, text: str) -> list[str]:
        """The towns that the text names, in order."""
        return [word for word in re.findall(r"\w+", text) if word in self.ferries]

    def can_sail(self, legs: Sequence[str]) -> bool:
        """Whether each leg, such as "Arden to Brill", exists and leaves from the last one's end."""
        here = self.start
        for leg in legs:
            towns = self.towns_in(leg)
            if len(towns) != 2 or towns[0] != here or towns[1] not in self.ferries[here]:
                return False
            here = towns[1]
        return True

    def arrives(self, legs: Sequence[str]) -> bool:
        """Whether the last leg ends at the goal."""
        return self.towns_in(" ".join(legs))[-1:] == [self.goal]

    def is_route(self, text: str) -> bool:
        """Whether the towns named lead from the start to the goal, by ferries that exist."""
        towns = self.towns_in(text)
        # "A to B, B to C" names B twice, and an answer may begin by repeating the question.
        towns = towns[2:] if towns[:3] == [self.start, self.goal, self.start] else towns
        towns = towns if towns[:1] == [self.start] else [self.start, *towns]
        legs = [(here, there) for here, there in pairwise(towns) if here != there]
        return towns[-1] == self.goal and all(there in self.ferries[here] for here, there in legs)


def read_trip(task: str) -> Trip | None:
    """The timetable and the two ends, if the task is a ferry puzzle."""
    sailings = {town: re.split(r",? and |, ", to) for town, to in _SAILINGS.findall(task)}
    if not sailings or not (wanted := _WANTED.search(task)):
        return None
    towns = [*wanted.groups(), *(town for to in sailings.values() for town in to)]
    return Trip(wanted[1], wanted[2], {town: [] for town in towns} | sailings)


def is_only_a_trip(task: str) -> bool:
    """Whether the task sets no condition beyond its timetable and its two ends."""
    return _WANTED.sub("", _SAILINGS.sub("", task)).strip() in ("", _NO_OTHERS)


def ferry_task(seed: int) -> str:
    """A puzzle with exactly one route. The same seed gives the same puzzle."""
    dice = random.Random(seed)

    def shuffled(items: list[str]) -> list[str]:
        # Only random() is promised to give the same numbers in every version of Python.
        return sorted(items, key=lambda _: dice.random())

    start, *unused = shuffled(TOWNS)
    ferries: dict[str, list[str]] = {}
    reached = [start]
    for count in _TOWNS_AFTER_EACH_LEG:
        ports, reached, unused = shuffled(reached)[:2], unused[:count], unused[count:]
        for n, town in enumerate(reached):
            ferries.setdefault(ports[n % len(ports)], []).append(town)
    lines = [
        f"From {town}, {'ferries go' if to[1:] else 'a ferry goes'} to {' and '.join(sorted(to))}."
        for town, to in sorted(ferries.items())
    ]
    goal = shuffled(reached)[0]
    return f"{' '.join(lines)} {_NO_OTHERS} Find a route from {start} to {goal}."
