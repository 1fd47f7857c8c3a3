"""What the framework adapters share, and what a hand-written agent loop needs. It imports no framework.

A `Guard` speaks to the engine for one conversation. The `relay` runs a task through as many contexts as it takes.

`Shell`, `Read`, `Search`, `Write`, `Edit` and `Delete` declare what a tool does, as in `tools={"bash": Shell()}`. Their
values are the names of your tool's arguments. A call that lacks the first one is refused.
"""

from batonpass.hosts.frameworks.calls import Delete, Edit, Read, Search, Shell, ToolCall, Write
from batonpass.hosts.frameworks.guard import Guard
from batonpass.hosts.frameworks.relaying import RelayResult, relay

__all__ = ["Delete", "Edit", "Guard", "Read", "RelayResult", "Search", "Shell", "ToolCall", "Write", "relay"]
