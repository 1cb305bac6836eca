from answers import Variants

VARIANTS = {
    "14-loop": Variants(
        [
            ("return not run_tests()", "return False", "after that step too"),
            ("A test fails: {failure}", "Go on.", "latest failure"),
            ("in reply.tool_calls)]", "in reply.tool_calls[:1])]", "Run every call"),
            (
                "        messages += [",
                "        if not reply.tool_calls: return True\n        messages += [",
                "said that it was done",
            ),
        ],
        """
        def coding_loop(task, llm, tools, run_tests, max_steps):
            history = []
            while (failure := run_tests()) and max_steps:
                now = {"role": "user", "content": f"{task}\\n{failure}"}
                reply = llm.chat([*history, now], tools.schemas())
                history += [now, reply.message] + [answer_call(c, tools) for c in reply.tool_calls]
                max_steps -= 1
            return failure == ""
        """,
    ),
    "14-edit": Variants(
        [
            ("len(starts) > 1", "text.count(old) > 1", "overlap"),
            ('"\\r\\n" in text', "False", "line endings"),
            ('count("\\n") + 1', 'count("\\n")', "each line's number"),
            ("not old or not starts", "not old", "is not there"),
        ],
        r"""
        import re
        def replace_once(text, old, new):
            plain = text.replace("\r\n", "\n")
            found = [m.start() for m in re.finditer(f"(?={re.escape(old)})", plain)]
            if len(found) != 1 or not old:
                raise ValueError(" ".join(str(len(plain[:n].split("\n"))) for n in found))
            return plain.replace(old, new).replace("\n", "\n" if plain == text else "\r\n")
        """,
    ),
    "14-special-case": Variants(
        [
            (" and sum(shares) == cents", "", "loses cents"),
            ("whole and even", "whole", "unfair"),
            ("whole and even", "even", "floats"),
            ("<= 1", "< 1", "keeps every rule"),
        ],
        """
        import random
        def counterexample(split_bill):
            dice = random.Random(0)
            for _ in range(300):
                bill = dice.randint(0, 5000), dice.randint(1, 12)
                share, more = divmod(*bill)
                try:
                    fair = [share] * (bill[1] - more) + [share + 1] * more
                    assert str(sorted(split_bill(*bill))) == str(fair)
                except Exception:
                    return list(bill)
        """,
    ),
    "14-budget": Variants(
        [
            (
                'old[n] = message | {"content": "(dropped)"}',
                'message["content"] = "(dropped)"',
                "changed what",
            ),
            (" and size(start + old + end) > budget:", ":", "change nothing"),
            ('while old and old[0]["role"] == "tool"', "while False", "all of its results"),
            (
                'raise ValueError("The task and the newest step do not fit.")',
                "break",
                "raise ValueError",
            ),
        ],
        """
        def within(messages, budget):
            out = [dict(m) for m in messages]
            while size(out) > budget:
                steps = [n for n, m in enumerate(out) if m["role"] == "assistant"]
                full = [m for m in out[: steps[-1]] if m["role"] == "tool" and m["content"] != "(dropped)"]
                if full:
                    full[0]["content"] = "(dropped)"
                elif len(steps) > 1:
                    del out[steps[0] : steps[1]]
                else:
                    raise ValueError
            return out
        """,
    ),
}
