"""Rules, their findings, and the decision that they add up to."""

from collections.abc import Iterable, Mapping
from enum import StrEnum
from typing import Any

from attrs import field

from batonpass.engine.codec import converter
from batonpass.engine.values import frozen


class Verdict(StrEnum):
    """A decision is `deny`, `ask` or `allow`. A finding may also only `warn`, or `note` a signal."""

    DENY = "deny"  # It must not happen.
    ASK = "ask"  # It needs the user's approval.
    WARN = "warn"  # A rule objects, but blocks nothing.
    NOTE = "note"  # A rule has noticed something.
    ALLOW = "allow"  # It may happen.


class Mode(StrEnum):
    ENFORCE = "enforce"
    WARN = "warn"
    OFF = "off"


@frozen
class Rule:
    """The name under which a gate refuses. A policy can set each rule to `enforce`, `warn` or `off`."""

    name: str  # Such as "care.read-first".
    summary: str  # What it demands, in a sentence.
    rank: int = 100  # Of two refusals, the lower rank's next step is given first.
    code: str = ""  # An error code for its findings.
    fixed: bool = False  # Always enforced.
    binding: bool = False  # Its transitions lead to states that block, so in `warn` they only report.


@frozen
class Finding:
    """What one rule has to say about an event."""

    rule: str  # The rule's name.
    verdict: Verdict  # How strongly it objects.
    message: str  # What is wrong, and what to do next.
    code: str = ""  # The rule's error code, if it has one.


@frozen
class OpenQuestion:
    """A question that waits for a human, such as a plan card or an approval. Several can wait at once."""

    id: str  # For `Session.answer`.
    text: str  # What the user is asked.


@frozen
class Decision:
    """The engine's answer to an event. It is true only if it allows, so `if session.call(…):` is safe."""

    verdict: Verdict = Verdict.ALLOW  # `allow`, `ask` or `deny`.
    findings: tuple[Finding, ...] = ()  # What each rule had to say.
    to_agent: str = ""  # Append it to the conversation. It is usually empty.
    to_user: str = ""  # Show it to the user. It is usually empty.
    states: Mapping[str, str] = field(factory=dict)  # Each machine's state afterwards, by its name.
    result: Mapping[str, Any] = field(factory=dict)  # What an action gives back, such as a new item's id.
    question: OpenQuestion | None = None  # The one that `to_user` puts, or puts again.

    @property
    def allowed(self) -> bool:
        """Whether the verdict is `allow`."""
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
