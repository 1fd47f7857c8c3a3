"""Gathers a run's decisions into its report. It keeps what changes, not every event."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from attrs import define, evolve, field

from batonpass.engine.machine import Protocol
from batonpass.engine.verdicts import Verdict
from batonpass.harness.reports.model import RunFinding, RunReport, Span, Track
from batonpass.machines.registry import BUILT_IN

LOOP_CALLS = 2  # An edit and a run.
# Counters in a message, but not the digits of a name such as part2.py or logs/3.
_COUNTER = re.compile(r"(?<![A-Za-z\d_./-])\d[\d,]*(?![A-Za-z\d_/-]|\.\w)")


@define
class _Session:
    last_step: int = 0
    states: Mapping[str, str] = field(factory=dict)
    entered: dict[str, list[tuple[str, int, str]]] = field(factory=lambda: defaultdict(list))
    tokens: list[tuple[int, int]] = field(factory=list)

    def track(self, name: str) -> Track:
        spans = {}
        for machine, entered in self.entered.items():
            ends = [*(step for _, step, _ in entered[1:]), self.last_step + 1]
            spans[machine] = tuple(Span(state, s, end, at) for (state, s, at), end in zip(entered, ends, strict=True))
        return Track(name, spans, tuple(self.tokens))


class Tally:
    def __init__(self) -> None:
        self.calls = 0
        self._events = 0
        self._sessions: dict[str, _Session] = defaultdict(_Session)
        self._findings: dict[tuple[str, ...], tuple[RunFinding, list[int]]] = {}
        self._loops: dict[tuple[str, ...], tuple[int, tuple[str, ...]]] = {}

    def add_event(self, session: str, at: str, states: Mapping[str, str], tokens: int | None = None) -> None:
        step, self._events = self._events, self._events + 1
        if not session:
            return
        seen = self._sessions[session]
        if states != seen.states:
            for machine, state in states.items():
                if seen.states.get(machine) != state:
                    seen.entered[machine].append((state, step, at))
            seen.states = states
        if tokens is not None:
            seen.tokens.append((step, tokens))
        seen.last_step = step

    def add_finding(self, finding: RunFinding) -> None:
        """Findings whose first lines differ only in their counters are merged."""
        rule = (finding.session, finding.rule, finding.verdict)
        same: tuple[str, ...] = (*rule, _COUNTER.sub("#", finding.message.partition("\n")[0]))
        if finding.code:
            # A loop is described anew as it grows, and is one finding while it lasts.
            calls, latest = self._loops.get(rule, (-LOOP_CALLS - 1, same))
            same = latest if self.calls - calls <= LOOP_CALLS else same
            self._loops[rule] = (self.calls, same)
        self._findings.setdefault(same, (finding, []))[1].extend(finding.steps)

    @property
    def step(self) -> int:
        """The number of the latest event."""
        return max(self._events - 1, 0)

    def report(self, path: str, format: str, protocols: Iterable[Protocol]) -> RunReport:
        merged = (evolve(first, steps=tuple(steps)) for first, steps in self._findings.values())
        findings = tuple(sorted(merged, key=lambda finding: finding.steps[0]))
        tracks = tuple(seen.track(name) for name, seen in self._sessions.items())
        initial = {machine.name: machine.blank.state.value for each in protocols for machine in each.machines}
        return RunReport(path, format, self.calls, self._events, findings, tracks=tracks, initial_states=initial)


def from_journal(name: str, entries: Iterable[Mapping[str, Any]], custom: Iterable[Protocol] = ()) -> RunReport:
    """Entries are shaped like those of `Engine.journal`; any key may be left out."""
    tally = Tally()
    for entry in entries:
        session = entry.get("session") or ""
        tokens = None if entry.get("agent") else entry.get("context_tokens")
        tally.calls += entry.get("type") == "tool_call"
        tally.add_event(session, str(entry.get("at") or ""), entry.get("states") or {}, tokens)
        for found in entry.get("findings") or ():
            subject, code = entry.get("summary") or entry.get("type") or "", found.get("code") or ""
            verdict = Verdict(found.get("verdict") or Verdict.NOTE)
            finding = RunFinding(found["rule"], verdict, found.get("message", ""), None, subject, code, session)
            tally.add_finding(evolve(finding, steps=(tally.step,)))
    return tally.report(name, "journal", (*BUILT_IN.values(), *custom))
