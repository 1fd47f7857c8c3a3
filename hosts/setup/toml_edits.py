"""Adds our entries to the text of a TOML settings file, and takes them out."""

import re
from collections.abc import Mapping
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from batonpass.hosts.setup.edits import ShapeError


def with_preamble(text: str, line: str) -> str:
    if tomlkit.parse(line).keys() <= tomlkit.parse(text).keys():
        return text
    return line + ("\r\n" if "\r\n" in text else "\n") + text


def without_preamble(text: str, line: str) -> str:
    return re.sub(rf"(?m)^{re.escape(line)}\r?\n", "", text)


def with_server(text: str, keys: tuple[str, ...], server: Mapping[str, Any]) -> str:
    document, (table, name) = tomlkit.parse(text), keys
    servers = document.get(table, {})
    if not isinstance(servers, dict) or not isinstance(servers.get(name, {}), dict):
        raise ShapeError(f"{table} must be a table of tables")
    if name in servers:
        for key, value in server.items():
            if key not in servers[name] or (key in ("command", "args") and servers[name][key] != value):
                servers[name][key] = value
    elif isinstance(servers, InlineTable):
        servers[name] = dict(server)
    else:
        return text + _block(text, table, name, server)
    return document.as_string()


def without_server(text: str, keys: tuple[str, ...]) -> str:
    document, (table, name) = tomlkit.parse(text), keys
    servers = document.get(table)
    if not isinstance(servers, dict) or name not in servers:
        return text
    if (block := _block(text, table, name, servers[name].unwrap())) in text:
        return text.replace(block, "")
    del servers[name]
    return document.as_string()


def _block(text: str, table: str, name: str, server: Mapping[str, Any]) -> str:
    block = "\n" + tomlkit.dumps({table: {name: dict(server)}})
    return block.replace("\n", "\r\n") if "\r\n" in text else block
