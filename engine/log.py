"""The only logger: structlog's, named `batonpass`. It is silent until the application configures structlog."""

import sys
from contextlib import suppress


class Logger:
    """Its methods never raise, since a broken log must not make a committed decision look failed."""

    def __init__(self, bound: dict[str, object]) -> None:
        self._bound = bound

    def debug(self, event: str, **fields: object) -> None:
        self._write("debug", event, fields)

    def info(self, event: str, **fields: object) -> None:
        self._write("info", event, fields)

    def warning(self, event: str, **fields: object) -> None:
        self._write("warning", event, fields)

    def error(self, event: str, **fields: object) -> None:
        self._write("error", event, fields)

    def alert(self, text: str, **fields: object) -> None:
        """A warning that the developer must see. Without a log it goes to stderr."""
        if is_logging():
            self._write("warning", text, fields)
        elif sys.stderr:
            with suppress(OSError, ValueError):
                print(text, file=sys.stderr)

    def _write(self, level: str, event: str, fields: dict[str, object]) -> None:
        if is_logging():
            import structlog

            with suppress(Exception):
                getattr(structlog.get_logger("batonpass").bind(**self._bound), level)(event, **fields)


def logger(**bound: object) -> Logger:
    """Bind what is known of `namespace`, `session`, `line`, `call` and `rule`. Empty values are left out."""
    return Logger({name: value for name, value in bound.items() if value})


def is_logging() -> bool:
    # Importing structlog is slow, and an application that configured it has imported it already.
    is_configured = getattr(sys.modules.get("structlog"), "is_configured", None)
    return bool(is_configured and is_configured())
