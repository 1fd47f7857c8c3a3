"""Files that several lines write to, each in its own section."""

import re

from attrs import frozen

from batonpass.engine.documents import read_document
from batonpass.engine.facts import Fact
from batonpass.engine.text import Text
from batonpass.engine.workspace import Site
from batonpass.machines.events import Call
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.settings import HandoffSettings
from batonpass.machines.handoff.state import Handoff
from batonpass.machines.turn import Turn
from batonpass.machines.words import contains_words

_HEADING = re.compile(r"(#{1,6})\s")


@frozen
class SectionsChanged(Fact[list[str]]):
    """For each line that the call being decided would change, the headings above it. Appending changes none."""

    answer = list[str]
    path: str

    def fetch(self, site: Site) -> list[str] | None:
        found, call = read_document(site, self.path), site.payload
        if not found.digest:
            return [] if site.workspace.on_disk else None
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
