from answers import Variants

VARIANTS = {
    "02-other-format": Variants(
        [
            ("{tools.describe()}", "", "did not get a reply in the new format"),
            ("Observation: {observation}", "Observation: done", "bare answer"),
            (
                ', {"role": "user", "content": f"Observation: {observation}"}]',
                "]",
                "does not contain the tool's result",
            ),
            ("range(max_steps)", "range(max_steps + 1)", "more than max_steps"),
            ("[reply.message, {", "[{", "model's own first reply"),
        ],
        """
        def labelled_loop(task, llm, tools, max_steps):
            text = "Use Thought:, Action:, Action Input: and Final Answer: lines.\\n"
            text += "".join(f"- {tool.name}: {tool.description}\\n" for tool in tools)
            text += f"\\nQuestion: {task}\\n"
            while max_steps:
                max_steps -= 1
                said = llm.chat([{"role": "user", "content": text}]).text
                fields = dict(line.split(": ", 1) for line in said.split("\\n") if ": " in line)
                if "Final Answer" in fields:
                    return said.rpartition("Final Answer:")[2].strip()
                result = tools.call(fields.get("Action", ""), fields.get("Action Input", ""))
                text += f"{said}\\nObservation: {result}\\n"
        """,
    ),
    "02-descriptions": Variants(
        [
            (
                "Work out an arithmetic expression. Input: numbers and + - * /.",
                "Handles things.",
                "no use for svc_1",
            ),
            (
                "Not for weather.",
                "Has weather, temperature in °C, rain and more.",
                "claims the work",
            ),
            (
                "Get the current weather. Input: one city. Returns the temperature in °C.",
                "Weather.",
                "what input svc_3 takes",
            ),
        ],
        """
        def descriptions():
            return dict(
                svc_3="Tells you the temperature of the city that you name.",
                svc_2="Finds facts about a company or person, given its name.",
                svc_1="A calculator, which takes something like 2 + 2.",
            )
        """,
    ),
    "02-off-by-one": Variants(
        [
            ("max_steps + 1", "max_steps + 2", "more model calls"),
            ("max_steps + 1", "max_steps", "too few"),
            ("if step < max_steps:", "if True:", "but the last"),
            ('if name == "Finish":', 'if name == "Finish" and step < max_steps:', "should count"),
        ],
        """
        def thrifty_loop(task, llm, tools, max_steps):
            messages = opening(task, tools)
            while True:
                reply = llm.chat(messages)
                max_steps -= 1
                name, given = parse(reply.text)
                if name == "Finish" or max_steps == 0:
                    return given if name == "Finish" else None
                result = {"role": "user", "content": "Observation: " + tools.call(name, given)}
                messages = [*messages, reply.message, result]
        """,
    ),
    "02-keep-thought": Variants(
        [
            ("{reply.text}", "Action: {name}[{given}]", "lost an earlier thought."),
            ("{reply.text}", "{reply.text}\\nAction: {name}[{given}]", "more than once"),
            (
                "{reply.text}",
                "{reply.text.splitlines()[0]}\\nAction: {name}[{given}]",
                "second line",
            ),
            ("history += ", "history = ", "lost an earlier question"),
        ],
        """
        def one_string_loop(task, llm, tools, max_steps):
            messages = opening(task, tools)
            for _ in range(max_steps):
                text = llm.chat(messages).text
                name, given = parse(text)
                if name == "Finish":
                    return given
                lines = [text.partition("Action:")[0].strip(), f"Action: {name}[{given}]"]
                lines.append("Observation: " + tools.call(name, given))
                messages[-1]["content"] += "\\n\\n" + "\\n".join(lines)
        """,
    ),
}
