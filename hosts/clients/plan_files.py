"""Some clients name a plan by its file."""

import contextlib
from pathlib import Path

MAX_BYTES = 1 << 20


def saved_plan(path: str | Path) -> str:
    """Empty if it cannot be read."""
    file = Path(path)
    with contextlib.suppress(OSError, ValueError):
        if file.is_absolute() and file.suffix == ".md" and file.is_file() and file.stat().st_size <= MAX_BYTES:
            return file.read_text(encoding="utf-8-sig", errors="replace")
    return ""
