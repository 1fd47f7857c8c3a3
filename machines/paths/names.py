"""File names made from what people type."""

import re
import unicodedata

_UNSAFE_IN_NAME = re.compile(r'[\s<>:"/\\|?*]+')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 200  # Of the 255 that file systems allow; callers add a prefix and a suffix.


def safe_name(text: str, limit: int = 80) -> str:
    """One file name of at most `limit` characters that every system accepts."""
    visible = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text.strip()[: limit * 4]))
    name = _UNSAFE_IN_NAME.sub("_", visible)[:limit].encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(".")
    return (f"_{name}"[:limit].rstrip(".") if _WINDOWS_DEVICE.match(name) else name) or "_"
