from answers import Variants

VARIANTS = {
    "11-metrics": Variants(
        [
            ("run.answer == gold", "run.answer is not None", "only if it has the gold"),
            ('!= "error"', '== "finished"', "guard stopped"),
            ("right / len(fair)", "right / len(runs)", "not a wrong answer"),
            ("total_tokens for run in runs", "total_tokens for run in fair", "still paid for"),
            ('of_kind("tool")', 'of_kind("model")', "A step is a tool call"),
            ("else None", "else 0", "give None"),
            ("zip(runs, golds, strict=True)", "zip(fair, golds)", "leave out its gold"),
            ("tokens / right", "tokens // right", "with /"),
        ],
        """
        def metrics(runs, golds):
            right = steps = counted = tokens = 0
            for run, gold in zip(runs, golds):
                tokens += run.usage.prompt_tokens + run.usage.completion_tokens
                if run.stop_reason != "error":
                    counted += 1
                    right += run.answer == gold
                    steps += sum(event.kind == "tool" for event in run.events)
            cost = None if right == 0 else tokens / right
            return dict(success=right / counted, steps=steps / counted, tokens_per_right=cost)
        """,
    ),
    "11-wilson": Variants(
        [
            ("z**2 / (2 * n)", "z**2 / 2 * n", "before the ±"),
            (" + z**2 / (4 * n**2)", "", "after the ±"),
            ("1 + z**2 / n", "1", "all of the top"),
            ("reach = z *", "reach = 1.96 *", "95% only"),
            ("p = right / n", "p = right", "p is right / n"),
            (
                "(centre - reach) / scale, (centre + reach) / scale",
                "[round((centre + s * reach) / scale, 2) for s in (-1, 1)]",
                "Do not round",
            ),
            ("n == 0", "n < 0", "With no tasks"),
        ],
        """
        def wilson(right, n, z):
            if not n:
                return [0.0, 1.0]
            half = z * (right * (n - right) / n + z * z / 4) ** 0.5
            return [min(1, max(0, (right + z * z / 2 + s * half) / (n + z * z))) for s in (-1, 1)]
        """,
    ),
    "11-frontier": Variants(
        [
            (" and a != b", "", "does not beat itself"),
            ("a[0] >= b[0]", "a[0] > b[0]", "As successful and cheaper"),
            ("a[1] <= b[1]", "a[1] < b[1]", "As cheap and more successful"),
            ("sorted(kept, key=lambda name: methods[name][1])", "kept", "cheapest first"),
        ],
        """
        def frontier(methods):
            kept = []
            for name in sorted(methods, key=lambda n: (methods[n][1], -methods[n][0])):
                last = methods[kept[-1]] if kept else (-1, 0)
                if methods[name][0] > last[0] or methods[name] == last:
                    kept.append(name)
            return kept
        """,
    ),
    "11-diagnose": Variants(
        [
            ('> len(run.of_kind("model"))', '>= len(run.of_kind("model"))', "Exactly half"),
            ("if not any(event", "if not all(event", "not every one failed"),
            ('(event.data["name"], event.data["input"])', 'event.data["name"]', "different inputs"),
            (
                "any(calls.count(call) >= 3 for call in calls)",
                'run.stop_reason == "repeated_action"',
                "need not be in a row",
            ),
        ],
        """
        from collections import Counter
        def diagnose(run):
            data = [event.data for event in run.events if event.kind == "tool"]
            fits = {
                "provider": run.stop_reason == "error",
                "format": 2 * len(run.of_kind("slip")) > run.usage.calls,
                "unaided": data == [],
                "tools": all(not d["ok"] for d in data),
                "loop": max(Counter(f"{d['name']} {d['input']}" for d in data).values(), default=0) > 2,
                "reasoning": True,
            }
            return next(label for label in fits if fits[label])
        """,
    ),
}
