from answers import Variants

VARIANTS = {
    "04-fragments": Variants(
        [
            ("first.setdefault(index, fragment)", "first[index] = fragment", "first id and name"),
            ("sorted(first)", "first", "order of index"),
            (' or "{}"', "", "should give {}"),
            ('fragment["index"]', "0", "interleaved"),
        ],
        """
        def assemble(fragments):
            calls = []
            for index in sorted({f["index"] for f in fragments}):
                own = [f for f in fragments if f["index"] == index]
                text = "".join(f["arguments"] for f in own if f["arguments"])
                calls.append([own[0]["id"], own[0]["name"], json.loads(text) if text else {}])
            return calls
        """,
    ),
    "04-unanswered": Variants(
        [
            ('results.get(call["id"], lost)', "lost", "sound history"),
            ("Error: interrupted.", "", "starts `Error:`"),
            ('message.get("tool_calls", [])', 'message["tool_calls"]', "Not every message"),
            ('message.get("tool_calls", [])', 'message.get("tool_calls", [])[:2]', "Each call"),
        ],
        """
        def repair(messages):
            def result(id):
                found = [m for m in messages if m.get("tool_call_id") == id]
                return (found or [dict(role="tool", tool_call_id=id, content="Error: lost")])[0]
            groups = [
                [m] + [result(c["id"]) for c in m.get("tool_calls") or []]
                for m in messages if "tool_call_id" not in m
            ]
            return sum(groups, [])
        """,
    ),
    "04-weekday": Variants(
        [
            ("range(1, 8)", "range(7)", "a week later"),
            ("Today is {today:%A} {today}. ", "", "today's weekday and date"),
            ("name.lower()", "name[:1].lower() + name[1:]", "any letter case"),
            ("name: str", "name", "name: str"),
        ],
        """
        import calendar
        def make_date_tool(today):
            def next_weekday(day: str):
                "The next such day."
                ahead = (list(calendar.day_name).index(day.title()) - today.weekday()) % 7 or 7
                return f"{today + timedelta(ahead)} (today: {today}, a {today:%A})"
            return next_weekday
        """,
    ),
    "04-approval": Variants(
        [
            ("        @functools.wraps(tool.function)\n", "", "functools.wraps"),
            ("tool.name in risky", "True", "no question"),
            ("approve(tool.name, arguments)", "approve(tool.name, arguments) or True", "refusal"),
            (
                "return tool.function(**arguments)",
                "return tool.function(**arguments)[:3]",
                "result on",
            ),
        ],
        """
        def with_approval(tools, risky, approve):
            def ask(name, function, /, **given):
                return function(**given) if approve(name, given) else "Error: refused"
            for name in risky:
                function = tools[name].function
                asking = functools.partial(ask, name, function)
                tools = tools.replace(name, functools.update_wrapper(asking, function))
            return tools
        """,
    ),
}
