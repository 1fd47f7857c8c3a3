"""A tick for one line, whose caller needs the notices as well as the baton."""

from collections.abc import Callable

from batonpass.runtime.core import Engine, Launch

NO_LINE = "·"  # No line can have this name. A tick for it claims nothing, and shows that a starter is there.


def claim(engine: Engine, line: str, tell: Callable[[str], object], **fields: object) -> Launch | None:
    """The line's baton, if it is due. It is then the caller's to start."""
    decision = engine.send({"type": "tick", "line": line, **fields})
    if decision.to_user:
        tell(decision.to_user)
    return next((Launch(**launch) for launch in decision.result["launch"]), None)
