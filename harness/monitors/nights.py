"""What must hold while nobody watches: waiting makes no second baton (invariant 1), and every end is told (10)."""

from typing import Self

from attrs import frozen

from batonpass.harness.monitors.seen import Seen, require
from batonpass.harness.monitors.status import AT_WORK, line_in, marathon_of, questions_of
from batonpass.harness.monitors.table import Table, updated


@frozen
class Waits:
    lines: Table[str] = Table()  # By session whose client is to be started again. Empty if it holds none.

    def after(self, seen: Seen) -> Self:
        lines, result = self.lines, seen.decision.result
        if "resume_at" in result:
            lines = lines.put(seen.session, seen.line)
        elif seen.truth.says or seen.type in ("session_start", "action"):  # Its client runs, whoever started it.
            lines = lines.put(seen.session, None)
        if seen.type == "client_ended" and marathon_of(line_in(seen.after, seen.line)) in AT_WORK:
            cared_for = lines.get(seen.session) is not None or _has_notice(seen, seen.line)
            require(10, cared_for, f"the client of “{seen.line}” has ended, with no restart and no notice")
        for session, line in lines:
            then, now = line_in(seen.before, line), line_in(seen.after, line)
            if now.get("holder") == session:
                launched = any(launch["line"] == line for launch in result.get("launch", ()))
                made = now.get("baton") not in (None, then.get("baton"))
                require(1, not (made or launched), f"“{line}” got a baton while it waited for its own session")
        for order in result.get("resume", ()):
            session, held = order["session"], lines.get(order["session"])
            require(1, held is not None, f"session {session} was started again, though it did not wait")
            holds = not held or line_in(seen.after, held)["holder"] == session
            require(1, holds, f"session {session} was started again, though “{held}” is no longer its own")
            lines = lines.put(session, None)
        return updated(self, lines=lines)


@frozen
class Ends:
    """A user who halts the work knows of it. Any other end must reach the inbox, since they may have left."""

    def after(self, seen: Seen) -> Self:
        if seen.truth.says or seen.event.get("interrupted"):
            return self
        for line, then, now in seen.lines:
            if then.get("holder") != seen.session:
                continue
            was_at_work, state = marathon_of(then) in AT_WORK, marathon_of(now)
            if seen.decision.result.get("failed") or (was_at_work and state in ("done", "paused")):
                require(10, _is_posted(seen, line), f"the work on “{line}” has ended, and the user was not told")
            elif seen.type == "stop" and seen.decision.allowed and was_at_work and not seen.event.get("background"):
                asks = questions_of(seen.after, seen.session)
                require(10, _has_notice(seen, line) or not asks, f"“{line}” waits for an answer, with no notice")
        return self


def _has_notice(seen: Seen, line: str) -> bool:
    return any(notice["line"] == line for notice in seen.after["inbox"])


def _is_posted(seen: Seen, line: str) -> bool:
    """A notice that replaces its like in the same second looks old, but the session is shown it too."""
    return any(
        notice not in seen.before["inbox"] or notice["text"].partition("\n")[0] in seen.decision.to_user
        for notice in seen.after["inbox"]
        if notice["line"] == line
    )
