"""A client's settings file, as its owner saved it."""

import codecs
import contextlib
import tomllib
from pathlib import Path
from typing import Any

from batonpass.engine.decoding import encoding_of, to_text
from batonpass.engine.errors import InputError
from batonpass.hosts.setup import jsontext


def read_text(path: Path) -> str:
    """Empty if there is no such file."""
    try:
        return to_text(path.read_bytes(), str(path))
    except FileNotFoundError:
        return ""
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error}). Nothing was changed.") from error
    except InputError as error:
        raise InputError(f"{error}. Nothing was changed.") from error


def encode_like(path: Path, text: str) -> bytes:
    """In the file's own encoding, with its byte order mark."""
    saved = path.read_bytes() if path.exists() else b""
    encoding = encoding_of(saved)
    if saved.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        encoding += "-be"  # Else Python would write this machine's byte order.
    mark = "\ufeff" if saved.decode(encoding).startswith("\ufeff") else ""
    return (mark + text).encode(encoding)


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
