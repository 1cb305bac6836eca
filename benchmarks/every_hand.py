"""Both searches, with the mock's perfect judge, on every hand of four cards from 1 to 13.

python benchmarks/every_hand.py      exits non-zero unless each solves the 1,362 that can be solved
"""

import sys
from collections import Counter
from itertools import combinations_with_replacement

from course_lib import MockLLM
from course_lib.agents import tree_of_thoughts
from course_lib.agents.tree_search import beam_search, depth_first_search
from course_lib.world import game24

if __name__ == "__main__":
    sound = True
    for strategy in (beam_search, depth_first_search):
        outcomes: Counter[str] = Counter()
        for hand in combinations_with_replacement(range(1, 14), 4):
            run = tree_of_thoughts(game24.show(hand), MockLLM(), strategy=strategy, workers=1)
            verified = run.answer is not None and game24.verify(run.answer, hand)
            outcomes["solved and verified" if verified else run.stop_reason] += 1
        print(f"{strategy.__name__}: {dict(outcomes)}", flush=True)
        sound &= outcomes == {"solved and verified": 1362, "unsolved": 458}
    sys.exit(not sound)
