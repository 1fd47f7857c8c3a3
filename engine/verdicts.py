"""Rules, their findings, and the decision that they add up to."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from attrs import field

from batonpass.engine.codec import converter
from batonpass.engine.values import frozen


class Verdict(StrEnum):
    """A decision is `deny`, `ask` or `allow`. A finding may also only `warn`, or `note` a signal."""

    DENY = "deny"
    ASK = "ask"
    WARN = "warn"
    NOTE = "note"
    ALLOW = "allow"


class Mode(StrEnum):
    ENFORCE = "enforce"
    WARN = "warn"
    OFF = "off"


@frozen
class Rule:
    name: str
    summary: str
    rank: int = 100  # Of two refusals, the lower rank's next step is given first.
    code: str = ""
    fixed: bool = False  # Always enforced.
    binding: bool = False  # Its transitions lead to states that block, so in `warn` they only report.


@frozen
class Finding:
    rule: str
    verdict: Verdict
    message: str
    code: str = ""


@frozen
class OpenQuestion:
    """It waits for a human. An `answer` with its id settles it."""

    id: str
    text: str


@frozen
class Decision:
    verdict: Verdict = Verdict.ALLOW
    findings: tuple[Finding, ...] = ()
    to_agent: str = ""
    to_user: str = ""
    states: Mapping[str, str] = field(factory=dict)
    result: Mapping[str, Any] = field(factory=dict)
    question: OpenQuestion | None = None  # The one that `to_user` puts, or puts again.

    @property
    def allowed(self) -> bool:
        return self.verdict is Verdict.ALLOW

    def __bool__(self) -> bool:
        """So that `if decision:` never lets a refusal through."""
        return self.allowed

    def as_dict(self) -> dict[str, Any]:
        """The decision as `batonpass feed` prints it."""
        return {
            "verdict": self.verdict.value,
            "findings": [converter.unstructure(finding) for finding in self.findings],
            "to_agent": self.to_agent,
            "to_user": self.to_user,
            "states": dict(self.states),
            "result": dict(self.result),
            "question": self.question and converter.unstructure(self.question),
        }


def merged(first: Decision, later: Decision) -> Decision:
    """A decision with what the outcome of one of its effects added."""
    return Decision(
        first.verdict,
        first.findings + later.findings,
        "\n".join(filter(None, (first.to_agent, later.to_agent))),
        "\n".join(filter(None, (first.to_user, later.to_user))),
        later.states or first.states,
        {**first.result, **later.result},
        later.question or first.question,
    )


def strictest(verdicts: Iterable[Verdict]) -> Verdict:
    found = set(verdicts)
    return Verdict.DENY if Verdict.DENY in found else Verdict.ASK if Verdict.ASK in found else Verdict.ALLOW
