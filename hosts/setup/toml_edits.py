"""Adds our entries to the text of a TOML settings file, and takes them out."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from batonpass.hosts.clients.common import SERVER
from batonpass.hosts.setup.edits import ShapeError


def with_preamble(text: str, line: str) -> str:
    if tomlkit.parse(line).keys() <= tomlkit.parse(text).keys():
        return text
    return line + ("\r\n" if "\r\n" in text else "\n") + text


def without_preamble(text: str, line: str) -> str:
    return re.sub(rf"(?m)^{re.escape(line)}\r?\n", "", text)


def with_server(text: str, server: Mapping[str, Any]) -> str:
    document = tomlkit.parse(text)
    servers = document.get("mcp_servers", {})
    if not isinstance(servers, dict) or not isinstance(servers.get(SERVER, {}), dict):
        raise ShapeError("mcp_servers must be a table of tables")
    if SERVER in servers:
        for key, value in server.items():
            if key not in servers[SERVER] or (key in ("command", "args") and servers[SERVER][key] != value):
                servers[SERVER][key] = value
    elif isinstance(servers, InlineTable):
        servers[SERVER] = dict(server)
    else:
        return text + _block(text, server)
    return document.as_string()


def without_server(text: str) -> str:
    document = tomlkit.parse(text)
    servers = document.get("mcp_servers")
    if not isinstance(servers, dict) or SERVER not in servers:
        return text
    if (block := _block(text, servers[SERVER].unwrap())) in text:
        return text.replace(block, "")
    del servers[SERVER]
    return document.as_string()


def _block(text: str, server: Mapping[str, Any]) -> str:
    block = "\n" + tomlkit.dumps({"mcp_servers": {SERVER: dict(server)}})
    return block.replace("\n", "\r\n") if "\r\n" in text else block
