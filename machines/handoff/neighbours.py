"""Sessions side by side: locks, a line that has moved on, and files in which each line has its own section."""

from batonpass.analysis.intent import contains_words
from batonpass.engine.documents import read_document
from batonpass.engine.events import Refused
from batonpass.engine.facts import Fact
from batonpass.engine.patterns import regex
from batonpass.engine.text import Text
from batonpass.engine.values import frozen
from batonpass.engine.workspace import EffectContext
from batonpass.machines import coupling
from batonpass.machines.events import Call
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.state import Handoff, HandoffSettings
from batonpass.machines.records import Ending
from batonpass.machines.session import leases, lines
from batonpass.machines.turn import Turn


def changes_the_workspace(call: Call, turn: Turn) -> bool:
    """A change with no known path, such as a push, counts; a scratch file does not."""
    return call.changes and bool(turn.changed_paths(call) or not call.command.writes)


def is_superseded(_: Handoff, call: Call, turn: Turn) -> Text | None:
    line = turn.line_named(turn.session.lost) if turn.session.lost and not call.reads_only else None
    if line is None or line.finished or not line.holder:
        return None
    paths = turn.changed_paths(call)
    unknown_reach = call.command.runs or not call.command.writes
    if unknown_reach or any(turn.place.overlap(domain, path) for domain in line.domains or (".",) for path in paths):
        return messages.SUPERSEDED.of(line=line.name, phrase=lines.resume_phrase(line.name))
    return None


def is_locked(_: Handoff, call: Call, turn: Turn) -> Text | None:
    if call.reads_only:
        return None
    lease = leases.in_the_way(turn, turn.changed_paths(call)) if call.changes else None
    # A marathon or a baton works only under its own lease; a session with a user may go on beside the lock.
    if lease is None and turn.session.line and not coupling.booting(turn):
        needs_lease = turn.session.unattended or (changes_the_workspace(call, turn) and coupling.in_marathon(turn))
        lease = leases.in_the_way(turn, leases.line_domains(turn)) if needs_lease else None
    return messages.LOCKED.of(holder=lease.describe()) if lease else None


def writes_on_a_line(_: Handoff, call: Call, turn: Turn) -> bool:
    return bool(turn.session.line) and changes_the_workspace(call, turn)


def take_lease(_: Handoff, __: object, turn: Turn) -> None:
    leases.take(turn)


def baton_was_locked_out(_: Handoff, refused: Refused, turn: Turn) -> bool:
    return "handoff.lock" in refused.rules and turn.session.unattended


def start_or_report(_: Handoff, __: object, turn: Turn) -> None:
    """A marathon sees to its own lease."""
    if coupling.in_marathon(turn):
        return
    lease = leases.in_the_way(turn, leases.line_domains(turn))
    if lease is None:
        leases.take(turn)
    elif turn.enforces("handoff.lock") and turn.first_time("locked out"):
        line = turn.session.line
        report = messages.LOST_LOCK.of(line=line, holder=lease.describe(), phrase=lines.resume_phrase(line))
        turn.tell_end(Ending.STALLED, report)
        turn.tell_agent(report)
        turn.let_stop()


_HEADING = regex(r"(#{1,6})\s")


@frozen
class SectionsChanged(Fact[list[str]]):
    """For each line that the call being decided would change, the headings above it. Appending changes none."""

    answer = list[str]
    path: str

    def fetch(self, context: EffectContext) -> list[str] | None:
        found, call = read_document(context, self.path), context.payload
        if not found.digest:
            return [] if context.workspace.on_disk else None
        if call.get("kind") == "write":
            after = call["content"]
        elif call.get("kind") == "edit" and call.get("old"):
            after = found.text.replace(call["old"].replace("\r\n", "\n"), call["new"])
        elif call.get("kind") == "edit" and (span := call.get("lines")) and isinstance(span, list):
            kept = found.text.splitlines()
            after = "\n".join([*kept[: max(int(span[0]) - 1, 0)], call["new"], *kept[int(span[-1]) :]])
        else:
            return [""]
        return _sections_changed(found.text.rstrip().splitlines(), after.rstrip().splitlines())


def _sections_changed(before: list[str], after: list[str]) -> list[str]:
    shortest = min(len(before), len(after))
    start = next((n for n in range(shortest) if before[n] != after[n]), shortest)
    if start == len(before):
        return []
    tail = next((n for n in range(shortest - start) if before[-1 - n] != after[-1 - n]), shortest - start)
    sections = (_headings(text, start, len(text) - tail) for text in (before, after))
    return sorted({section for found in sections for section in found})


def _headings(text: list[str], start: int, end: int) -> set[str]:
    above: dict[int, str] = {}
    found = set()
    for number, line in enumerate(text[:end]):
        if heading := _HEADING.match(line):
            level = len(heading[1])
            above = {outer: title for outer, title in above.items() if outer < level} | {level: line}
        if number >= start and line.strip():
            found.add(" ".join(above.values()))
    return found


def rewrites_shared(_: Handoff, call: Call, turn: Turn) -> Text | None:
    shared, line = turn.settings(HandoffSettings).shared_files, turn.session.line
    for path in call.command.writes if shared else ():
        if path not in call.command.appends and turn.place.within(shared, path):
            sections = turn.facts[SectionsChanged(path)] or ()
            if not all(line and contains_words(headings, line) for headings in sections):
                return messages.SHARED.of(path=path)
    return None
