"""Plain text: read from a tool's output, and put together for a reply."""

import json
from collections.abc import Mapping
from typing import Any


def text_of(content: object) -> str:
    """Reads a string, a list of content blocks, or an MCP result."""
    match content:
        case None:
            return ""
        case str():
            return content
        case list():
            return "\n".join(map(text_of, content))
        case {"text": inner} | {"content": inner}:
            return text_of(inner)
        case Mapping() if content.get("type") in ("image", "audio", "document"):
            return ""
    return json.dumps(content, ensure_ascii=False)


def decoded(value: object) -> object:
    """The value, or what it holds if it is JSON in a string."""
    if not isinstance(value, str):
        return value
    try:
        return json.loads(value)
    except ValueError:
        return value


def items_of(value: object) -> list[Any]:
    """Empty unless it is a list."""
    return value if isinstance(value, list) else []


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)
