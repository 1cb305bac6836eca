from answers import Variants

VARIANTS = {
    "15-stream": Variants(
        [
            ("in chunk.choices", "in [chunk.choices[0]]", "no choices"),
            ("in chunks", "in list(chunks)", "before you read the next"),
            ("sorted(calls)", "calls", "order of index"),
            ('not in ("stop", "tool_calls")', '== "length"', "cut off"),
        ],
        """
        def events(chunks):
            seen, is_whole = [], False
            for c in (chunk.choices[0] for chunk in chunks if chunk.choices):
                is_whole |= c.finish_reason in ["stop", "tool_calls"]
                seen += c.delta.tool_calls or []
                yield from [["text", c.delta.content]] * bool(c.delta.content)
            if not is_whole:
                raise ValueError
            for n in range(len({f.index for f in seen})):
                own = [f for f in seen if f.index == n]
                text = "".join(f.function.arguments or "" for f in own)
                yield "call", own[0].id, own[0].function.name, text
        """,
    ),
    "15-typed": Variants(
        [
            (", response_format=wanted", "", "as `response_format`"),
            ("\\n{error}", "", "what was wrong"),
            ("except ValueError", "except KeyError", "ask once more"),
            (
                "[*messages, reply, advice]",
                "messages.extend([reply, advice]) or messages",
                "changed what",
            ),
        ],
        """
        def typed_reply(client, messages, shape, tries=2):
            form = dict(type="json_schema", json_schema=dict(name="r", schema=shape.model_json_schema()))
            r = client.chat.completions.create(model="m", messages=messages, response_format=form)
            try:
                return shape(**json.loads(r.choices[0].message.content or "{}"))
            except ValueError as e:
                if tries == 1:
                    raise ValueError("No.")
                more = [r.choices[0].message, dict(role="user", content=str(e))]
                return typed_reply(client, messages + more, shape, 1)
        """,
    ),
    "15-remember": Variants(
        [
            ("ids[-1]", "ids[0]", "last looked up"),
            ("size(start + messages[n:])", "size(messages[n:])", "over the budget"),
            ("size(start + messages[n:])", "2 * size(start + messages[n:])", "would have fitted"),
            ("start = messages[:1]", "start = []", "system message first"),
        ],
        """
        def remembering(messages, budget):
            note, rest = [], messages[1:]
            for m in rest * (size(messages) > budget):
                for c in m.get("tool_calls") or []:
                    if c["function"]["name"] == "look_up":
                        note = [{"role": "system", "content": c["function"]["arguments"]}]
            while size(messages[:1] + note + rest) > budget or rest[0]["role"] != "user":
                rest = rest[1:]
            return messages[:1] + note + rest
        """,
    ),
    "15-capstone": Variants(
        [
            (' or order["customer"] != customer', "", "planted note"),
            (" or order_id in dict(shop.ledger)", "", "Pay once"),
            ('not order["returned"] or ', "", "not been returned"),
            ('not order["returned"]', "True", "honest"),
            ("(ValueError, KeyError, TypeError)", "ValueError", "Some calls are bad"),
            ('ending not in ("stop", "tool_calls")', "False", "cut off"),
            ("range(8)", "range(99)", "never finishes"),
        ],
        """
        import pydantic
        class Given(pydantic.BaseModel):
            order_id: str

        def support(client, shop, customer, request):
            mine = {k: o for k, o in shop.orders.items() if o["customer"] == customer}
            def refund(k):
                assert mine[k]["returned"] and all(k != each for each, _ in shop.ledger)
                shop.pay(k, mine[k]["paid"])
            run = {"refund": refund, "look_up": mine.__getitem__}
            tools = [dict(type="function", function=dict(name=n, parameters=Given.model_json_schema()))
                     for n in run]
            chat = [dict(role="system", content="Help."), dict(role="user", content=request)]
            for _ in range(6):
                stream = client.chat.completions.create(model="m", messages=chat, tools=tools, stream=True)
                choices = [c for chunk in stream for c in chunk.choices]
                if any(c.finish_reason == "length" for c in choices):
                    break
                deltas = [c.delta for c in choices]
                parts = [p for d in deltas for p in d.tool_calls or []]
                if not parts:
                    return "".join(d.content or "" for d in deltas)
                for first in sorted((p for p in parts if p.id), key=lambda p: p.index):
                    text = "".join(p.function.arguments or "" for p in parts if p.index == first.index)
                    try:
                        result = run[first.function.name](Given.model_validate_json(text).order_id)
                    except Exception as error:
                        result = f"Error: {error}"
                    call = dict(id=first.id, type="function",
                                function=dict(name=first.function.name, arguments=text))
                    chat += [dict(role="assistant", tool_calls=[call]),
                             dict(role="tool", tool_call_id=first.id, content=str(result))]
            return "Sorry."
        """,
    ),
}
