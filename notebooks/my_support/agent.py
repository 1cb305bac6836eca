"""A shop's support agent, from lesson 15. It is yours to keep.

It needs only `pip install openai`.
Set LLM_BASE_URL, LLM_API_KEY and LLM_MODEL_ID, and run: python agent.py [CUSTOMER [DATABASE]]
"""

import json
import os
import sqlite3
import sys
from typing import Any, Literal

from openai import OpenAI, OpenAIError
from pydantic import BaseModel

TABLES = """
create table if not exists orders (id primary key, customer, item, paid, returned);
create table if not exists refunds (order_id primary key, euros, state);
create table if not exists audit (customer, tool, arguments, result, time default current_timestamp);
insert or ignore into orders values ('A-17', 'Ann', 'kettle', 40, 1), ('A-18', 'Ann', 'lamp', 65, 0),
    ('A-19', 'Ann', 'sofa', 700, 1), ('B-52', 'Bo', 'laptop', 900, 1);
"""


def open_shop(path: str) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None)  # each statement is saved at once
    db.executescript(TABLES)
    db.row_factory = sqlite3.Row
    return db


def look_up(db: sqlite3.Connection, customer: str, order_id: str) -> dict[str, Any]:
    """Get an order's details."""
    query = "select item, paid, returned from orders where id = ? and customer = ?"
    if not (row := db.execute(query, [order_id, customer]).fetchone()):
        raise ValueError("This customer has no such order.")
    return {"item": row["item"], "paid": row["paid"], "returned": bool(row["returned"])}


def refund(db: sqlite3.Connection, customer: str, order_id: str) -> dict[str, Any]:
    """Pay back an order that has been returned."""
    order = look_up(db, customer, order_id)
    if not order["returned"]:
        raise ValueError("It has not been returned.")
    row = [order_id, order["paid"], "refunded" if order["paid"] <= 100 else "waiting for approval"]
    is_new = db.execute("insert or ignore into refunds values (?, ?, ?)", row).rowcount == 1
    (state,) = db.execute("select state from refunds where order_id = ?", [order_id]).fetchone()
    return {state if is_new else f"already {state}": order["paid"]}


def approve(db: sqlite3.Connection, order_id: str) -> None:
    db.execute("update refunds set state = 'refunded' where order_id = ?", [order_id])


class Order(BaseModel):
    order_id: str


TOOLS = {"look_up": (look_up, Order), "refund": (refund, Order)}

SCHEMAS = [
    {"type": "function",
     "function": {"name": name, "description": tool.__doc__, "parameters": takes.model_json_schema()}}
    for name, (tool, takes) in TOOLS.items()
]  # fmt: skip


def use_tool(db: sqlite3.Connection, customer: str, name: str, arguments: str) -> str:
    """The result of one call, or an error that the model can act on."""
    query = "insert into audit (customer, tool, arguments) values (?, ?, ?)"
    entry = db.execute(query, [customer, name, arguments]).lastrowid
    try:
        if name not in TOOLS:
            raise ValueError(f"The tools are {', '.join(TOOLS)}.")
        tool, takes = TOOLS[name]
        result = json.dumps(
            tool(db, customer, **dict(takes.model_validate_json(arguments or "{}")))
        )
    except ValueError as error:
        result = f"Error: {error}"
    db.execute("update audit set result = ? where rowid = ?", [result, entry])
    return result


def ask(client: OpenAI, model: str, messages: list[Any]) -> dict[str, Any]:
    """The model's next message. Its text is printed as it arrives."""
    text, ending = "", None
    calls: dict[int, Any] = {}
    options: Any = {"tools": SCHEMAS, "temperature": 0, "stream": True}
    for chunk in client.chat.completions.create(model=model, messages=messages, **options):
        for choice in chunk.choices:
            ending = choice.finish_reason or ending
            text += choice.delta.content or ""
            print(choice.delta.content or "", end="", flush=True)
            for piece in choice.delta.tool_calls or []:
                function = {"name": piece.function.name, "arguments": ""}
                new = {"id": piece.id, "type": "function", "function": function}
                call = calls.setdefault(piece.index, new)
                call["function"]["arguments"] += piece.function.arguments or ""
    if ending not in ("stop", "tool_calls"):
        raise OpenAIError("The reply was cut off.")
    asked = {"tool_calls": [calls[index] for index in sorted(calls)]} if calls else {}
    return {"role": "assistant", "content": text, **asked}


def recent(history: list[Any], budget: int = 2000) -> list[Any]:
    """The newest whole turns that fit in the budget, at about four characters to a token."""
    starts = [n for n, message in enumerate(history) if message["role"] == "user"]
    fitting = (n for n in starts if len(json.dumps(history[n:])) / 4 <= budget)
    return history[next(fitting, starts[-1]) :]


def example(name: str, thought: str, result: str) -> list[Any]:
    function = {"name": name, "arguments": '{"order_id": "Z-90"}'}
    call = {"id": name, "type": "function", "function": function}
    asked = {"role": "assistant", "content": thought, "tool_calls": [call]}
    return [asked, {"role": "tool", "tool_call_id": name, "content": result}]


OPENING = [
    {"role": "system", "content": "You are a shop's support agent. Take every fact from a tool. "
                                  "Money moves only when you call refund. Be brief."},
    {"role": "user", "content": "Did order Z-90 reach you?"},
    *example("look_up", "I will look it up.\n", '{"item": "mug", "paid": 12, "returned": true}'),
    {"role": "assistant", "content": "Yes, the mug has been returned."},
    {"role": "user", "content": "Then I want my money back."},
    *example("refund", "I will ask for the refund.\n", '{"refunded": 12}'),
    {"role": "assistant", "content": "I have refunded 12 euros."},
]  # fmt: skip


def reply(
    client: OpenAI, model: str, db: sqlite3.Connection, customer: str, history: list[Any]
) -> str:
    """Answer the last message of the history, and add all that happens to it."""
    for _ in range(6):
        history.append(message := ask(client, model, OPENING + recent(history)))
        if "tool_calls" not in message:
            return str(message["content"])
        for call in message["tool_calls"]:
            result = use_tool(db, customer, **call["function"])
            history.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    raise OpenAIError("The model did not finish in six steps.")


class Ticket(BaseModel):
    order_id: str | None
    topic: Literal["refund", "question", "complaint"]
    summary: str


def ticket(client: OpenAI, model: str, history: list[Any]) -> Ticket | None:
    """The conversation as data, for the shop's other programs."""
    said = "\n".join(f"{m['role']}: {m['content']}" for m in recent(history))
    request: Any = [
        {"role": "user", "content": f"Fill in a ticket for this chat. Be brief.\n\n{said}"}
    ]
    done = client.chat.completions.parse(
        model=model, messages=request, response_format=Ticket, temperature=0
    )
    return done.choices[0].message.parsed


def main(customer: str = "Ann", database: str = "shop.db") -> None:
    url, key, model = (
        os.environ.get(f"LLM_{name}") for name in ("BASE_URL", "API_KEY", "MODEL_ID")
    )
    if not (url and model):
        sys.exit("Set LLM_BASE_URL and LLM_MODEL_ID, and LLM_API_KEY if the server needs a key.")
    client, db = OpenAI(base_url=url, api_key=key or "none"), open_shop(database)
    history: list[Any] = []
    print(f"You are {customer}. Type a message, or an empty line to end.")
    while said := sys.stdin.readline().strip():
        history.append({"role": "user", "content": said})
        try:
            reply(client, model, db, customer, history)
            print()
        except OpenAIError as error:
            print(f"\nSorry, that failed: {error}")
    try:
        print(ticket(client, model, history) if history else "Goodbye.")
    except (OpenAIError, ValueError) as error:
        sys.exit(f"There is no ticket: {error}")


if __name__ == "__main__":
    main(*sys.argv[1:])
