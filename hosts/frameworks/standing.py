"""Where a relay stands. All of it is read from the store, so a new process finds the same."""

from typing import Any

from attrs import frozen

from batonpass.runtime.core import Engine, Launch

CLAIMS_SEARCHED = 200
_UNDER_WAY = ("running", "compacted", "verifying", "paused", "handed_off", "resuming")
_PASSING = ("registered", "notified", "launched")


@frozen
class Standing:
    session: str
    language: str
    ended: bool
    question: str  # For the user.
    line: str  # The one that it holds.
    baton: str  # The line's, until its successor arrives.
    marathon: str
    handoff: str

    @property
    def taken(self) -> bool:
        """It was on a line that it no longer holds."""
        return not self.line and (self.marathon in _UNDER_WAY or self.handoff in _PASSING)

    @property
    def paused(self) -> bool:
        return bool(self.line) and not self.baton and self.marathon in ("paused", "handed_off")

    @property
    def finished(self) -> bool:
        return self.marathon in ("done", "stopped")


def successor(name: str, baton: str) -> str:
    """A relay's first session has its name. Each later one adds the baton that started it."""
    return f"{name}/{baton}"


def latest_session(engine: Engine, name: str) -> str:
    """Empty if the relay has never run."""
    status = engine.status()
    holders = [line["holder"] for line in sorted(status["lines"], key=lambda line: not line["resume"])]
    for session in (*holders, *(each["id"] for each in status["sessions"])):
        if session == name or session.startswith(successor(name, "bt-")):
            return str(session)
    return name if _last_entry(engine, name) else ""


def look(engine: Engine, session: str) -> Standing:
    status, last = engine.status(), _last_entry(engine, session)
    line: dict[str, Any] = next((each for each in status["lines"] if each["holder"] == session), {})
    live: dict[str, Any] = next((each for each in status["sessions"] if each["id"] == session), {})
    states = line.get("states") or live.get("states") or last.get("states", {})
    return Standing(
        session,
        status["language"],
        ended=not live and last.get("type") in ("session_end", "outcome"),
        question=live.get("question", ""),
        line=line.get("line", ""),
        baton=line.get("baton", ""),
        marathon=states.get("marathon", ""),
        handoff=states.get("handoff", ""),
    )


def claimed(engine: Engine, baton: str) -> Launch | None:
    """The launch that a tick gave out for this baton."""
    for entry in engine.journal("", last=CLAIMS_SEARCHED):
        for launch in entry["result"].get("launch", ()):
            if launch["baton"] == baton:
                return Launch(**launch)
    return None


def _last_entry(engine: Engine, session: str) -> dict[str, Any]:
    return next(engine.journal(session, last=1), {})
