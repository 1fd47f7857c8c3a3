"""batonpass inside a Python agent runtime.

    langchain, openai_agents, pydantic_ai, claude_agent_sdk ─► Guard ─► engine
                                                      relay ─┘

A `Guard` speaks to the engine for one conversation, so an adapter knows only its framework's extension points. The
`relay` runs a task through as many contexts as it takes. Both also serve a hand-written loop. No framework is imported
until its own module is.
"""

from batonpass.hosts.frameworks.calls import Delete, Edit, Read, Search, Shell, ToolCall, Write
from batonpass.hosts.frameworks.guard import Guard
from batonpass.hosts.frameworks.relaying import RelayResult, relay

__all__ = ["Delete", "Edit", "Guard", "Read", "RelayResult", "Search", "Shell", "ToolCall", "Write", "relay"]
