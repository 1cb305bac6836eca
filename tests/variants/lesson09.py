from answers import Variants

VARIANTS = {
    "09-method": Variants(
        [
            ("reverse=True", "reverse=False", "wrong way"),
            ("[:width]", "", "best `width` states"),
            ("(*state, thought)", "(thought,)", "all the thoughts of one state"),
            (' if line.startswith("Next:")', "", "Other lines are not thoughts"),
            (" if beam else None", "", "no proposals"),
        ],
        """
        def my_tree(task, llm, width, depth):
            beam = [[]]
            while depth:
                scored, depth = [], depth - 1
                for path in beam:
                    text = ask(llm, "Write lines that start with Next:", " > ".join([task, *path]))
                    for thought in re.findall("(?m)^Next: (.*)", text):
                        verdict = ask(llm, JUDGE_PROMPT, so_far(task, path + [thought]))
                        scored.append((-parse_score(verdict), path + [thought]))
                if not scored:
                    return None
                beam = [path for _, path in sorted(scored)[:width]]
            return beam[0]
        """,
    ),
    "09-best-first": Variants(
        [
            ("max(frontier, key", "min(frontier, key", "whole tree"),
            ("del frontier[state]", "frontier.pop((), None)", "expanded a state twice"),
            ("if frontier[child] >=", "if evaluate(child) >=", "scored a state twice"),
            ("range(max_expansions)", "range(max_expansions + 1)", "at max_expansions"),
        ],
        """
        import heapq
        def best_first(propose, evaluate, enough, max_expansions):
            heap = [(0, ())]
            while heap and max_expansions:
                max_expansions -= 1
                for child in propose(heapq.heappop(heap)[1]):
                    heapq.heappush(heap, (-evaluate(child), child))
                if heap and -heap[0][0] >= enough:
                    return heap[0][1]
        """,
    ),
    "09-vote": Variants(
        [
            ("verdicts[-1]", "verdicts[0]", "last one counts"),
            ("\\b", "", "whole words"),
            ("temperature=0.7", "temperature=0", "temperature above 0"),
            (".lower()", "", "letter case"),
        ],
        """
        def vote(numbers, llm):
            ask = [{"role": "user", "content": numbers + ": 24? Sure, likely or impossible?"}]
            worth = dict(sure=20, likely=1, impossible=1e-3)
            def one():
                words = re.split("[^a-z]+", llm.chat(ask, temperature=1).text.lower())
                return next((worth[word] for word in reversed(words) if word in worth), 0)
            return one() + one() + one()
        """,
    ),
    "09-ladder": Variants(
        [
            ("w not in rungs", "w not in state", "back to start"),
            ("w not in rungs", "w != start", "on the ladder"),
            ("10 - differences", "differences", "should rise"),
            ("10 - differences", "4 - differences", "score 10"),
        ],
        """
        def ladder(start, goal, words):
            def same(a, b):
                return len(set(enumerate(a)) & set(enumerate(b)))
            def propose(state):
                last, fresh = state[-1] if state else start, set(words) - {start, *state}
                return [state + (w,) for w in fresh if same(w, last) == len(w) - 1]
            return propose, lambda state: 10 * same(state[-1], goal) / len(goal)
        """,
    ),
    "09-predict": Variants(
        [
            ("beam + beam * branch", "beam * branch", "root alone"),
            ("min(width, beam * branch)", "beam * branch", "only `width`"),
            ("min(width, beam * branch)", "width", "more states than the level"),
        ],
        """
        def beam_calls(branch, width, depth):
            return (branch + 1) * sum(min(width, branch**level) for level in range(depth))
        """,
    ),
}
