from answers import Variants

VARIANTS = {
    "13-items": Variants(
        [
            (' or orders[order_id]["customer"] != customer', "", "another customer's"),
            ("row in ledger + rows", "row in ledger", "named twice"),
            ("row in ledger + rows", "row in rows", "earlier conversation"),
            ("order_id not in orders", "True", "honest"),
        ],
        """
        def make_refund(orders, ledger, customer):
            def refund(order_id: str, items: list[str]) -> str:
                "Refund some items."
                order = orders[order_id]
                open_ = set(order["returned"]) - {i for o, i, _ in ledger if o == order_id}
                if order["customer"] != customer or len(set(items) & open_) != len(items):
                    raise ToolError("No.")
                ledger.extend([order_id, item, order["prices"][item]] for item in items)
                return "Done."
            return refund
        """,
    ),
    "13-exactly-once": Variants(
        [
            ("        save()\n        entry", "        entry", "Save the key before"),
            ('"receipt" not in entry', "True", "has forgotten it"),
            ("setdefault(request_id", "setdefault(order_id", "A new request"),
        ],
        """
        def pay_once(bank, path, request_id, order_id, euros):
            path.touch()
            lines = [line.split() for line in path.read_text().splitlines()]
            mine = [value for request, value in lines if request == request_id]
            for step in (bank.new_key, lambda: bank.pay(mine[0], order_id, euros))[len(mine):]:
                mine.append(step())
                with path.open("a") as file:
                    print(request_id, mine[-1], file=file)
            return mine[1]
        """,
    ),
    "13-pause": Variants(
        [
            ("call_id not in decisions", "not decisions", "KeyError"),
            ("decisions[call_id] is True", "decisions[call_id]", "only True as yes"),
            (
                "path.write_text(json.dumps(messages)",
                "dict(a=json.dumps(messages)",
                "Did you save?",
            ),
            ("Error: A person", "A person", "starts `Error:`"),
            (
                'calls[0]["function"]["name"]',
                'calls[0]["function"]["name"].replace("Refund", "look_up")',
                "even Refund",
            ),
        ],
        """
        from course_lib import ToolCall
        def resume(path, llm, tools, decisions):
            chat = json.loads(path.read_text())
            try:
                while True:
                    last = next((m for m in chat[::-1] if m["role"] == "assistant"), None)
                    if last and "tool_calls" not in last:
                        return ["done", last["content"]]
                    for c in last["tool_calls"][len(chat) - chat.index(last) - 1:] if last else []:
                        f, no = c["function"], ""
                        if f["name"].lower() == "refund":
                            if c["id"] not in decisions:
                                return ["waiting", c["id"]]
                            no = "" if decisions[c["id"]] is True else "No."
                        call = ToolCall(c["id"], f["name"], json.loads(f["arguments"]), no)
                        chat.append(answer_call(call, tools))
                    chat.append(llm.chat(chat, tools.schemas()).message)
            finally:
                path.write_text(json.dumps(chat))
        """,
    ),
    "13-outside-text": Variants(
        [
            (' and "read_note" in used', "", "without asking"),
            ("not is_known or", "", "another letter case"),
            (' and "read_note" in used', " and False", "told the model to send"),
            ('"read_note" in used', '"read_note" in used[-2:]', "about each email"),
            (
                "approve(call.name, call.arguments) is not True",
                "not approve(call.name, call.arguments)",
                "Only True",
            ),
        ],
        """
        def careful_agent(messages, llm, tools, approve):
            reply = llm.chat(messages, tools.schemas())
            messages.append(reply.message)
            for call in reply.tool_calls:
                risky = call.name == "send_email" and "'name': 'read_note'" in str(messages)
                go = call.name.islower() and (not risky or approve(call.name, call.arguments) is True)
                text = tools.call(call.name, call.arguments) if go else "Error: no"
                messages.append(dict(role="tool", tool_call_id=call.id, content=text))
            return careful_agent(messages, llm, tools, approve) if reply.tool_calls else reply.text
        """,
    ),
}
