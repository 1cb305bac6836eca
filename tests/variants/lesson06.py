from answers import Variants

VARIANTS = {
    "06-method": Variants(
        [
            ("order.static_order()", "plan", "wait for its inputs"),
            ("in plan[n].depends_on]", "in sorted(plan[n].depends_on)]", "wrong inputs"),
            ("if key not in done", "if True", "did a step again"),
            ("(plan[n].description, *inputs)", "plan[n].description", "new inputs"),
            ("Problem: {error}", "", "error's message"),
            ("Already done: {done}", "", "every result so far"),
            ("results[len(plan)]", "results[n]", "last step in the list"),
            ("max_replans + 1", "max_replans + 2", "a plan too many"),
        ],
        """
        def my_plan_and_execute(task, llm, do, max_replans, known=None, problem=""):
            known = {} if known is None else known
            plan = parse_plan(ask(llm, GRAPH_PROMPT, f"{task} {list(known.values())} {problem}"))
            results = {}
            while len(results) < len(plan):
                for n, step in enumerate(plan, 1):
                    if n not in results and set(step.depends_on) <= set(results):
                        inputs = [results[d] for d in step.depends_on]
                        key = step.description + str(inputs)
                        try:
                            results[n] = known[key] = known.get(key) or do(step.description, inputs)
                        except Exception as error:
                            if max_replans:
                                again = (max_replans - 1, known, error)
                                return my_plan_and_execute(task, llm, do, *again)
                            return None
            return results[len(plan)]
        """,
    ),
    "06-critical-path": Variants(
        [
            (
                "max((ends[need] for need in needs[step]), default=0)",
                "sum(ends[need] for need in needs[step])",
                "slowest need",
            ),
            ("max(ends.values())", "ends[max(ends)]", "last to end"),
            ("TopologicalSorter(needs).static_order()", "needs", "higher number"),
        ],
        """
        def least_time(needs, seconds):
            def end(step):
                return seconds[step] + max([0, *map(end, needs[step])])
            return max(map(end, needs))
        """,
    ),
    "06-two-workers": Variants(
        [
            ("ready[:free]", "ready", "One worker"),
            ("finished.issuperset", "set(needs).issuperset", "needs have ended"),
            ("now = min(", "now = max(", "does not wait"),
            ("workers - (len(ends) - len(finished))", "workers", "keeps its worker"),
        ],
        """
        def start_times(needs, seconds, workers):
            order, ready, running, starts, now = TopologicalSorter(needs), [], {}, {}, 0
            order.prepare()
            while order.is_active():
                ready = sorted([*ready, *order.get_ready()])
                while ready and len(running) < workers:
                    step = ready.pop(0)
                    starts[step], running[step] = now, now + seconds[step]
                now = min(running.values())
                order.done(*[s for s in running if running[s] == now])
                running = {s: end for s, end in running.items() if end > now}
            return starts
        """,
    ),
    "06-invalidated": Variants(
        [
            ("return redo", "return redo - {bad}", "bad step itself"),
            ("redo.intersection(needs[step])", "bad in needs[step]", "spoiled too"),
            ("TopologicalSorter(needs).static_order()", "needs", "higher number"),
        ],
        """
        def spoiled(needs, bad):
            return {bad}.union(*(spoiled(needs, s) for s in needs if bad in needs[s]))
        """,
    ),
    "06-prune": Variants(
        [
            ("waiting += needs[step]", "waiting += needs", "nothing else"),
            ("old: number for", "old: old for", "numbered again"),
            ("[new[need] for need in needs[step]]", "needs[step]", "new numbers too"),
        ],
        """
        def prune(needs, goal):
            kept = {goal}
            for _ in needs:
                kept |= {need for step in kept for need in needs[step]}
            def rank(step):
                return sum(other <= step for other in kept)
            return {rank(step): list(map(rank, needs[step])) for step in kept}
        """,
    ),
}
