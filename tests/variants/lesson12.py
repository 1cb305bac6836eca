from answers import Variants

VARIANTS = {
    "12-passages": Variants(
        [
            ("<= limit", "< limit", "only just"),
            ('len(f"{packed[-1]}\\n\\n{piece}")', "len(packed[-1] + piece)", "count too"),
            ("str.strip", "str", "Strip each"),
            ("start : start + limit", "start:", "Cut a long"),
        ],
        r"""
        def passages(files, limit):
            out = []
            for name in files:
                waiting = [p.strip() for p in files[name].split("\n\n") if p.strip()]
                current = []
                while waiting:
                    p = waiting.pop(0)
                    if len(p) > limit:
                        waiting[:0] = [p[:limit], p[limit:]]
                    elif len("\n\n".join(current + [p])) > limit:
                        out.append([name, "\n\n".join(current)])
                        current = [p]
                    else:
                        current.append(p)
                if current:
                    out.append([name, "\n\n".join(current)])
            return out
        """,
    ),
    "12-quotation": Variants(
        [
            ("holders[0]", "holders[-1]", "name the first"),
            ("not quotation or ", "", "empty quotation"),
            ("sources or None", "sources", "quotes nothing"),
            ("in plain(text)", "in text.lower()", "white space"),
            ("text.lower()", "text", "letter case"),
        ],
        r"""
        def sources_of(answer, files):
            tidy = lambda s: re.sub(r"\s+", " ", s).strip().casefold()
            quoted = answer.replace("“", '"').replace("”", '"').split('"')[1::2]
            names = [next((n for n in files if tidy(q) and tidy(q) in tidy(files[n])), None) for q in quoted]
            return names if names and all(names) else None
        """,
    ),
    "12-stand-alone": Variants(
        [
            ("[-3:]", "", "only the last three"),
            ("[-3:]", "[:3]", "last three answered"),
            ('"Rewritten:" in reply and ', "", "no label"),
            ("if not recent", "if not history", "make no call"),
            ("in recent)", "in recent[::-1])", "oldest first"),
        ],
        r"""
        def stand_alone(question, history, llm):
            messages = []
            for run in history:
                if run.answer:
                    messages += [{"role": "user", "content": run.task}, {"role": "assistant", "content": run.answer}]
            if not messages:
                return question
            request = {"role": "user", "content": f"把这个问题改写完整，以 Rewritten: 开头。{question}"}
            return llm.chat(messages[-6:] + [request]).text.partition("Rewritten:")[2].strip() or question
        """,
    ),
    "12-mcp-tools": Variants(
        [
            ('while "nextCursor"', 'if "nextCursor"', "Some tools are missing"),
            ('{"cursor": page["nextCursor"]}', "{}", "kept asking"),
            ('"name": listed["name"]', '"name": tools[-1]["name"]', "its own name"),
            (' if each["type"] == "text"', "", "not text"),
            ("raise ToolError(text)", "pass", "raise ToolError"),
            ('result.get("isError")', '"isError" in result', "be False"),
        ],
        r"""
        from functools import partial
        def toolbox_from(send):
            def run(tool, /, **given):
                reply = send("tools/call", dict(name=tool, arguments=given))
                words = "\n".join(b["text"] for b in reply["content"] if "text" in b)
                return f"Error: {words}" if reply.get("isError", False) else words
            box, params = Toolbox(), {}
            while params is not None:
                page = send("tools/list", params)
                for t in page["tools"]:
                    about = dict(name=t["name"], description=t.get("description", ""), parameters=t["inputSchema"])
                    box.add(Tool.from_schema({"type": "function", "function": about}, partial(run, t["name"])))
                params = {"cursor": page["nextCursor"]} if page.get("nextCursor") else None
            return box
        """,
    ),
}
