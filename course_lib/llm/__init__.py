"""A real model: its settings and its client. The names below are what lessons annotate with."""

from ..reply import LLM, LLMError, Message, Reply, ToolCall, Usage, count_tokens

__all__ = ["LLM", "LLMError", "Message", "Reply", "ToolCall", "Usage", "count_tokens"]
