"""The course's tools, and the Toolbox that holds them. Each tool is also a plain function."""

from .calculator import calculate
from .chart import plot_chart
from .database import query_database
from .folder import folder_tools
from .lookups import calendar, order_status, price_list, recent_orders, weather
from .mcp import mcp_tools
from .python import run_python
from .search import search
from .toolbox import OutcomeUnknown, Tool, Toolbox, ToolError, idempotent, is_error
from .web import summarize_results, web_search

__all__ = [
    "OutcomeUnknown",
    "Tool",
    "ToolError",
    "Toolbox",
    "calculate",
    "calendar",
    "data_tools",
    "default_tools",
    "folder_tools",
    "idempotent",
    "is_error",
    "mcp_tools",
    "order_status",
    "plot_chart",
    "price_list",
    "query_database",
    "recent_orders",
    "run_python",
    "search",
    "summarize_results",
    "weather",
    "web_search",
]


def default_tools() -> Toolbox:
    """Seven tools that only read, and need no network."""
    calculator = Tool.of(calculate, "calculator")
    return Toolbox([search, calculator, weather, calendar, order_status, recent_orders, price_list])


def data_tools() -> Toolbox:
    """A data analyst's three tools: fetch, compute, draw."""

    def python(code: str) -> object:
        return run_python(code)  # the model chooses the code, and never the limits

    described = Tool.of(run_python)
    return Toolbox(
        [query_database, Tool("run_python", described.description, python, True), plot_chart]
    )
