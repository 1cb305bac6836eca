from answers import Variants

VARIANTS = {
    "10-help-desk": Variants(
        [
            ("range(3)", "range(2)", "fail twice, and then work"),
            ("if key not in results", 'if is_error(results.get(key, "Error:"))', "too often"),
            ("None if is_an_apology else ", "", "fails every time"),
            (
                "if key not in results",
                'if not is_error(results.get(key, ""))',
                "after it had worked",
            ),
            ("if question not in answers", "if not answers.get(question)", "asked again"),
            ("(tool.name, text)\n            if", "text\n            if", "the same input"),
            ("range(2)", "range(1)", "fails once"),
            ("range(2)", "range(5)", "fails twice in one"),
            ("spent == max_calls", "False", "runs out"),
        ],
        """
        import functools
        from course_lib.agents import tool_calling
        def help_desk(questions, llm, tools, max_calls):
            def sturdy(function):
                @functools.wraps(function)
                @functools.cache
                def call(**given):
                    for _ in range(3):
                        try:
                            return function(**given)
                        except Exception as error:
                            problem = f"Error: {error}"
                    return problem
                return call
            class Model:
                left = max_calls
                def chat(self, *args, **options):
                    for _ in range(2):
                        if not self.left:
                            break
                        self.left -= 1
                        try:
                            return llm.chat(*args, **options)
                        except LLMError:
                            pass
                    raise Stop("gave_up")
            for tool in tools:
                tools = tools.replace(tool.name, sturdy(tool.function))
            model = Model()
            @functools.cache
            def answer(question):
                run = tool_calling(question, model, tools)
                return run.answer if all(use.data["ok"] for use in run.of_kind("tool")) else None
            return list(map(answer, questions))
        """,
    ),
    "10-shorten": Variants(
        [
            ("messages[:2] + ", "", "should come first"),
            ("(most - 2)", "most", "count toward the limit"),
            ('== "tool"', '== "user"', "without its call"),
            ("start < len(messages) and ", "", "room for no step"),
        ],
        """
        def shorten(messages, most):
            kept = list(messages)
            while len(kept) > most or [m for m in kept[2:3] if m["role"] == "tool"]:
                del kept[2]
            return kept
        """,
    ),
    "10-recursion": Variants(
        [
            ("retries - 1", "retries", "too often"),
            ("answer is not None", "answer", "after the answer 0"),
            ('raise Stop("max_trials")', "return None", "should raise"),
            ("(*lessons, reflect(task))", "(reflect(task),)", "all the lessons"),
        ],
        """
        def solve(task, attempt, reflect, retries=2, lessons=()):
            for _ in range(retries + 1):
                if (answer := attempt(task, lessons)) is not None:
                    return answer
                lessons += (reflect(task),)
            raise Stop("max_trials", "No luck.")
        """,
    ),
    "10-budget": Variants(
        [
            ("self.left <= 0", "self.left < 0", "a call too many"),
            ("self.left <= 0", "self.left <= 1", "within the budget"),
            ("chat(messages, **options)", "chat(messages)", "options on"),
            (
                "self.left -= 1\n        return self.llm.chat(messages, **options)",
                "reply = self.llm.chat(messages, **options)\n        self.left -= 1\n        return reply",
                "still count",
            ),
        ],
        """
        class Budget:
            def __init__(self, llm, calls):
                self.ask, self.calls, self.made = llm.chat, calls, []
            @property
            def left(self):
                return self.calls - len(self.made)
            def chat(self, *args, **options):
                if not self.left:
                    raise Stop("max_calls")
                self.made.append(args)
                return self.ask(*args, **options)
        """,
    ),
}
