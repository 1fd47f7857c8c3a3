"""A client's settings file, as its owner saved it."""

import codecs
import contextlib
import tomllib
from pathlib import Path
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.hosts.setup import jsontext

_MARKS = {codecs.BOM_UTF8: "utf-8", codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


def _encoding(saved: bytes) -> tuple[bytes, str]:
    return next(((mark, name) for mark, name in _MARKS.items() if saved.startswith(mark)), (b"", "utf-8"))


def read_text(path: Path) -> str:
    """Empty if there is no such file."""
    try:
        saved = path.read_bytes()
        mark, encoding = _encoding(saved)
        return saved.removeprefix(mark).decode(encoding)
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise InputError(f"{path} cannot be read ({error}). Nothing was changed.") from error


def encode_like(path: Path, text: str) -> bytes:
    mark, encoding = _encoding(path.read_bytes() if path.exists() else b"")
    return mark + text.encode(encoding)


def parse(path: Path, text: str) -> dict[str, Any]:
    try:
        settings = tomllib.loads(text) if path.suffix == ".toml" else jsontext.parse((text.strip() and text) or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} does not parse: {error}. Nothing was changed.") from error
    if not isinstance(settings, dict):
        raise InputError(f"{path} must hold an object. Nothing was changed.")
    return settings


def load(path: Path) -> dict[str, Any]:
    return parse(path, read_text(path))


def peek(path: Path) -> dict[str, Any]:
    """The settings, or none if the file is missing or broken."""
    with contextlib.suppress(InputError):
        return load(path)
    return {}
