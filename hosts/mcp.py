"""The MCP server named `batonpass`: `python -m batonpass.hosts.mcp [HOST]`.

It lists the actions, runs them for the session that called, and takes the hooks that clients send as tool calls.
"""

import json
import sys
import uuid
from collections.abc import Mapping
from typing import Any

import anyio
from mcp import types
from mcp.server import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.runner import serve_loop
from mcp.server.stdio import stdio_server

from batonpass import Engine
from batonpass.engine.errors import BatonpassError
from batonpass.engine.verdicts import Mode
from batonpass.hosts import host_named
from batonpass.hosts.clients.common import CALLER, SERVER, string
from batonpass.hosts.hooks.bridge import Bridge
from batonpass.hosts.hooks.callers import NO_CLIENT, Caller
from batonpass.hosts.hooks.notes import read_notes
from batonpass.hosts.messages import result_text
from batonpass.hosts.setup.commands import HOOK_TOOL
from batonpass.hosts.workspaces import workspace_at

_ENTRY = "marathon_plan"  # The one action that an agent may need before any text of ours has named it.
# A client that defers the tools may show only the first 250 characters of the instructions.
_LEAD = "Load these tools when the user asks for a marathon or a handoff, or when a message from batonpass names one."


def make_server(host: str = "", workspace: str = "", session: str = "") -> Server[Any]:
    """A call that no client or hook ties to a session belongs to `session`, or to one of the server's own."""
    bridge, workspace = Bridge(), workspace or workspace_at(".")
    nobody = Caller(session or f"{NO_CLIENT}{uuid.uuid4()}")
    try:
        engine = bridge.engines[workspace]
    except (BatonpassError, OSError):  # Start all the same: each call then names the error, or finds it gone.
        engine = Engine(None, store="memory")
    aliases = host_named(host).aliases if host else {}
    actions = {aliases.get(action.name, action.name): action for action in engine.actions()}
    # Plan mode allows only these. A card changes nothing in the project, unless it needs no confirmation.
    waits = engine.policy.rules.get("marathon.confirm", Mode.ENFORCE) is Mode.ENFORCE
    read_only = {"status", "longhorizon_status", *([_ENTRY] if waits else [])}
    tools = [
        types.Tool(
            name=name,
            description=action.description,
            input_schema=action.parameters,
            annotations=types.ToolAnnotations(read_only_hint=True) if action.name in read_only else None,
            _meta={"anthropic/alwaysLoad": True} if action.name == _ENTRY else None,
        )
        for name, action in actions.items()
    ]

    def run(name: str, arguments: dict[str, Any], meta: Mapping[str, Any]) -> tuple[str, bool]:
        thread = string(meta, "threadId")  # Codex's; a subagent has its own.
        if name == HOOK_TOOL and host:
            agent = {"agent_id": thread} if thread and thread != arguments.get("session_id") else {}
            reply = bridge.answer(host, arguments | agent, workspace)
            return json.dumps(reply) if reply else "", True
        caller = Caller.from_token(arguments.pop(CALLER, None))
        if named := string(meta, "sessionId"):
            caller = Caller(named, "" if thread == named else thread)
        try:
            # Several clients may share one entry for this server.
            client = (caller and read_notes(caller.session).host) or host
            action, shown = (
                actions[name].name if name in actions else name,
                bool(client) and host_named(client).shows(meta),
            )
            decision = bridge.act(caller or nobody, action, arguments, workspace, shown)
        except (BatonpassError, OSError) as error:
            return f"batonpass could not run {name}: {error}", False
        return result_text(decision), decision.allowed

    async def list_tools(_: ServerRequestContext[Any], __: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=tools)

    async def call_tool(context: ServerRequestContext[Any], call: types.CallToolRequestParams) -> types.CallToolResult:
        text, ok = await anyio.to_thread.run_sync(run, call.name, dict(call.arguments or {}), context.meta or {})
        return types.CallToolResult(content=[types.TextContent(type="text", text=text)], is_error=not ok)

    instructions = f"{_LEAD} {engine.instructions()}"
    return Server(SERVER, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool)


def serve(host: str = "", workspace: str = "", session: str = "") -> None:
    server = make_server(host, workspace, session)

    async def over_stdio() -> None:
        async with stdio_server() as (incoming, outgoing):
            options = server.create_initialization_options()
            if host:  # Copilot CLI falls back to the handshake if we start slowly, and `run` would then refuse it.
                await serve_loop(server, incoming, outgoing, lifespan_state={}, init_options=options)
            else:
                await server.run(incoming, outgoing, options)

    anyio.run(over_stdio)


if __name__ == "__main__":
    serve(*sys.argv[1:2])
