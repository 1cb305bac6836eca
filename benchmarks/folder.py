"""How fast `folder_tools` is ready, and how that grows, on made-up English and Chinese text."""

import random
import sys
import tempfile
import time
from itertools import accumulate
from pathlib import Path
from statistics import median

from course_lib.tools import folder_tools

FILES, BYTES = 2000, 50_000_000
READY_SECONDS, SEARCH_SECONDS, MOST_GROWTH = 10, 0.1, 13


def vocabulary(language: str, dice: random.Random) -> list[str]:
    if language == "English":
        return [
            "".join(dice.choices("abcdefghilmnoprstu", k=dice.randint(3, 9))) for _ in range(30_000)
        ]
    characters = [chr(0x4E00 + n) for n in range(3000)]
    return ["".join(dice.choices(characters, k=2)) for _ in range(30_000)]


def measure(language: str, files: int, size: int) -> tuple[float, float, float]:
    """Seconds to be ready, and those of the median search and of the slowest."""
    dice = random.Random(0)
    words, gap = vocabulary(language, dice), " " if language == "English" else ""
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))  # Zipf's law

    def sentence(length: int) -> str:
        return gap.join(dice.choices(words, cum_weights=weights, k=length))

    with tempfile.TemporaryDirectory() as folder:
        for n in range(files):
            text = bytearray()
            while len(text) < size / files:
                text += f"{sentence(40)}.\n\n".encode()
            Path(folder, f"{n}.md").write_bytes(text)
        began = time.perf_counter()
        tools = folder_tools(folder)
        ready, searches = time.perf_counter() - began, []
        assert len(tools.files) == files
        for query in [sentence(4) for _ in range(50)]:
            began = time.perf_counter()
            tools.call("search_files", query)
            searches.append(time.perf_counter() - began)
    return ready, median(searches), max(searches)


def main() -> int:
    measure("English", 1, 1000)  # imports
    missed = False
    for language in ("English", "Chinese"):
        tenth = measure(language, FILES // 10, BYTES // 10)[0]
        ready, usual, slowest = measure(language, FILES, BYTES)
        print(
            f"{language}: ready in {ready:.1f} s, {ready / tenth:.1f} times as long as a tenth. "
            f"A search takes {1000 * usual:.0f} ms, and the slowest of 50 {1000 * slowest:.0f} ms."
        )
        missed |= ready > READY_SECONDS or slowest > SEARCH_SECONDS or ready / tenth > MOST_GROWTH
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
