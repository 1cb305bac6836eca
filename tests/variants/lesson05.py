from answers import Variants

VARIANTS = {
    "05-method": Variants(
        [
            ("notes += f", "notes = task + f", "Call 4"),
            ('f"{notes}\\n\\nCurrent', 'f"Current', "whole task"),
            ("ask(llm, ANSWER_PROMPT, notes)", "reply", "too few model calls"),
            (
                "after('Result:', reply)",
                "after('Result:', reply).lstrip('Result: ')",
                "the last call needs",
            ),
            ("Current step: {step.description}", "Go on.", "which step to do"),
            ("Current step: {step.description}", "Current step: {step}", "step's `description`"),
            ("{after('Result:', reply)}", "{reply}", "only what follows `Result:`"),
        ],
        """
        def my_plan_and_solve(task, llm):
            def call(text):
                return llm.chat([{"role": "user", "content": text}]).text
            steps = [step.description for step in parse_plan(call("请列出步骤：" + task))]
            results = []
            for question in steps + [task]:
                reply = call(f"现在：{question}。任务：{task}。计划：{steps}。已知：{results}")
                results.append(reply.split(":", 1)[1])
            return results[-1]
        """,
    ),
    "05-flatten": Variants(
        [
            ('f"{heading}: {step}"', "step", "goes in front"),
            ("in flatten(items)", "in items", "any depth"),
            ("isinstance(item, str)", "len(item) != 2", "two letters"),
        ],
        """
        def flatten(plan, prefix=""):
            return [
                step for item in plan
                for step in ([prefix + item] if type(item) is str
                             else flatten(item[1], prefix + item[0] + ": "))
            ]
        """,
    ),
    "05-lost-results": Variants(
        [
            ("history += ", "history = ", "lost an earlier result"),
            ("The whole task: {task}", "", "hold the task"),
            ('result.startswith("FAILED")', "False", "went on after"),
            ("return None", "return result", "as if it were the answer"),
        ],
        """
        def run_steps(task, plan, llm):
            messages = [{"role": "system", "content": task}]
            for step in plan:
                text = llm.chat(messages + [{"role": "user", "content": step}]).text
                if text[:6] == "FAILED":
                    return
                messages.append({"role": "user", "content": f"Result {len(messages)}: {text}"})
            return text
        """,
    ),
    "05-references": Variants(
        [
            ("(\\d+)", "(\\d)", "one reference"),
            ("1 <= n <= len", "n <= len", "Steps start at 1"),
            ('raise ValueError(f"There is no result {n}.")', "return found[0]", "no third result"),
        ],
        """
        def fill_in(step, results):
            pieces = re.split("#([0-9]+)", step)
            table = {str(n + 1): result for n, result in enumerate(results)}
            if set(pieces[1::2]) - set(table):
                raise ValueError(step)
            pieces[1::2] = [table[n] for n in pieces[1::2]]
            return "".join(pieces)
        """,
    ),
    "05-re-ask": Variants(
        [
            ("[reply.message, {", "[{", "its bad reply"),
            ("Error: {error}", "Try again.", "error's message"),
            ("range(tries)", "range(tries + 1)", "more calls"),
            ("step.description for", "step for", "as strings"),
        ],
        """
        def plan_patiently(task, llm, tries, last=""):
            if tries:
                text = llm.chat([{"role": "user", "content": f"Plan {task} {last}"}]).text
                try:
                    return [s.description for s in parse_plan(text)]
                except ValueError as error:
                    return plan_patiently(task, llm, tries - 1, f"{text} was bad: {error}")
        """,
    ),
}
