from answers import Variants

VARIANTS = {
    "08-method": Variants(
        [
            ("in memory)", "in memory[-5:])", "every lesson so far"),
            ("{feedback}", "", "its feedback"),
            ("    for _ in", "    memory = memory or []\n    for _ in", "caller's `memory`"),
            ("if right:", "if (right, feedback):", "gives a pair"),
        ],
        """
        def my_reflexion(task, llm, evaluate, memory, max_trials):
            if max_trials > 0:
                answer = ask(llm, "记住：" + "；".join(memory), task)
                verdict = evaluate(answer)
                if verdict[0]:
                    return answer
                memory += [ask(llm, REFLECT_PROMPT, task + answer + verdict[1])[len("Lesson:"):]]
                return my_reflexion(task, llm, evaluate, memory, max_trials - 1)
        """,
    ),
    "08-evaluator": Variants(
        [
            (", but got {got!r}", "", "what came back"),
            ("{type(error).__name__}", "{error}", "its type"),
            ("except Exception", "except ValueError", "crash is a failed case"),
            ("in cases:", "in reversed(cases):", "first case"),
        ],
        """
        def explain(function, cases):
            def outcome(x):
                try:
                    return function(x)
                except Exception as error:
                    return error
            faults = [f"{x} -> {outcome(x)!r}, not {y}" for x, y in cases if outcome(x) != y]
            return not faults, "".join(faults[:1])
        """,
    ),
    "08-token-budget": Variants(
        [
            ("-lesson[1]", "lesson[1]", "most relevant first"),
            ("<= budget", "< budget", "fits exactly"),
            ("relevance > 0 and ", "", "relevance of 0"),
            ("-lesson[1]", "(-lesson[1], lesson[0])", "In a tie"),
        ],
        """
        def within_budget(lessons, budget):
            taken = []
            for level in sorted({r for _, r in lessons if r}, reverse=True):
                for text in [t for t, r in lessons if r == level]:
                    if sum(map(count_tokens, [*taken, text])) <= budget:
                        taken += [text]
            return taken
        """,
    ),
    "08-merge": Variants(
        [
            (">= 0.6", "> 0.6", "exactly 60%"),
            (".lower()", "", "Letter case"),
            ("len(a | b)", "min(len(a), len(b))", "all the words in either"),
        ],
        """
        def merge(lessons):
            if not lessons:
                return []
            first = set(lessons[0].lower().split())
            bags = [set(lesson.lower().split()) for lesson in lessons]
            rest = [x for x, b in zip(lessons, bags) if 5 * len(b & first) < 3 * len(b | first)]
            return [(lessons[0], len(lessons) - len(rest))] + merge(rest)
        """,
    ),
    "08-pass-it-on": Variants(
        [
            ("lessons[-3:]", "[]", "not given the earlier lessons"),
            ("lessons[-3:]", "lessons[:3]", "last three"),
            ("trial < max_trials", "True", "no trial will read"),
        ],
        """
        from collections import deque
        def trials(act, is_right, reflect, max_trials):
            lessons, answer = deque(maxlen=3), None
            for trial in range(max_trials):
                if trial:
                    lessons.append(reflect(answer))
                if is_right(answer := act(lessons)):
                    return answer
        """,
    ),
}
