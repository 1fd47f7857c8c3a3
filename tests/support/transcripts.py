"""All that a world is told and answers, as a text to read. `BATONPASS_REWRITE=1 make test` writes the texts anew."""

import json
import os
import re
import textwrap

from support.world import World

# Digests and batons' ids depend on the folder. Equal ones get equal numbers.
DIGEST = re.compile(r"(?<=bt-)[0-9a-f]{8}|(?<![0-9a-zA-Z])(?:[0-9a-f]{32}|[0-9a-f]{16})(?![0-9a-zA-Z])")


def assert_matches(text, file):
    if os.environ.get("BATONPASS_REWRITE"):
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8", newline="\n")
    assert text == file.read_text(encoding="utf-8")


def brief(value):
    return json.dumps(value, ensure_ascii=False)


class Story(World):
    """It records from `begin()` on, so that the way to an interesting state can be left out."""

    def __init__(self, *arguments, **options):
        self.lines, self.recording, self.known_states = [], False, {}
        super().__init__(*arguments, **options)

    def begin(self, heading=""):
        self.recording = True
        if heading:
            self.lines.append(f"\n# {heading}")

    def show(self, path):
        self._tell(f"file {path}", self.get(path) if self.has(path) else "(there is none)")

    def send(self, type, **fields):
        decision = super().send(type, **fields)
        session = fields.get("session", "")
        known = self.known_states.setdefault(session, {})
        moved = [f"{name}={state}" for name, state in decision.states.items() if known.get(name, state) != state]
        known.update(decision.states)
        if self.recording:
            given = {name: value for name, value in fields.items() if name not in ("session", "call")}
            told = " ".join(f"{name}={brief(value)}" for name, value in given.items() if value not in ("", None))
            self.lines.append(
                f"{session} {type} {textwrap.shorten(self._placeless(told), 160, placeholder=' …')}".strip()
            )
            self._answer(decision, moved)
        return decision

    @property
    def text(self):
        text, numbers = self._placeless("\n".join(self.lines).strip() + "\n"), {}
        return DIGEST.sub(lambda found: f"<digest {numbers.setdefault(found[0], len(numbers) + 1)}>", text)

    def _placeless(self, text):
        return text.replace(self.root.resolve().as_posix(), "/project")

    def _answer(self, decision, moved):
        findings = [f"{finding.rule}:{finding.verdict}" for finding in decision.findings]
        if findings or moved or not decision.allowed:
            self.lines.append(" ".join(["  ->", decision.verdict, *findings, *moved]))
        if decision.to_agent == decision.to_user:
            self._tell("  to both", decision.to_agent)
        else:
            self._tell("  to agent", decision.to_agent)
            self._tell("  to user", decision.to_user)
        self._tell("  result", decision.result and brief(decision.result))

    def _tell(self, label, text):
        if text:
            self.lines += [f"{label}:", *(f"    {line}".rstrip() for line in text.splitlines())]
