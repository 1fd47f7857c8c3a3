"""The tools that a client offered the model, whichever vendor's format it speaks."""

from batonpass.hosts import host_named
from support.rig.model import messages


def offered_tools(rig):
    """In all requests so far, by the names that hooks get. batonpass's own are left out."""
    names = set()
    for request in rig.model.requests:
        found = [tool for holder in (request, *messages(request)) for tool in _tools_in(holder.get("tools") or ())]
        names |= {rig.client.name_in_hooks(*tool) for tool in found} | {*rig.client.deferred_tools(request)}
    return {name for name in names if "batonpass" not in name}


def unclassed_tools(rig):
    dialect = host_named(rig.host).dialect
    return offered_tools(rig) - {*dialect.TOOLS, *dialect.BY_INPUT, *dialect.UNKNOWN}


def _tools_in(tools, namespace=""):
    for tool in tools:
        if inner := tool.get("functionDeclarations") or tool.get("tools"):
            yield from _tools_in(inner, tool.get("name", ""))
        else:
            yield tool.get("function", tool).get("name") or tool["type"], namespace
