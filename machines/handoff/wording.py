"""What the agent should not tell the user: that a new session saves tokens, or words that the user never used."""

from collections.abc import Iterator
from typing import Any, cast

from attrs import asdict

from batonpass.analysis.intent import is_quotation, promises_savings
from batonpass.engine.text import Text, clip, joined, listed
from batonpass.machines.events import Action, AgentMessage
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.state import Handoff, HandoffSettings
from batonpass.machines.turn import Turn

MAX_CHARS = 4000
# The actions whose arguments the user reads, and the arguments that are commands or paths.
_SHOWN = frozenset(
    """ask_user marathon_plan marathon_batch_done marathon_finish handoff_write handoff_amend handoff_accept
    progress_restore progress_close difference_declare longhorizon_open longhorizon_update""".split()  # noqa: SIM905
)
_LITERAL = frozenset(("artifacts", "check", "command", "commands", "domains", "high_risk", "paths", "refs", "scope"))


def users_words(handoff: Handoff, turn: Turn) -> tuple[str, ...]:
    """The jargon that the user has used, in this session or in an earlier one on the line."""
    return tuple(sorted({*handoff.users_words, *turn.heard.jargon}))


def in_message(handoff: Handoff, message: AgentMessage, turn: Turn) -> Text | None:
    return None if turn.subagent else _faults(handoff, message.promises_savings, message.jargon, turn)


def in_action(handoff: Handoff, action: Action, turn: Turn) -> Text | None:
    if action.name not in _SHOWN:
        return None
    texts = [clip(text, MAX_CHARS) for text in _prose(asdict(cast(Any, action)))]
    requests = (turn.heard.request, turn.heard.latest, _goal(turn))
    promises = any(promises_savings(text) and not any(is_quotation(text, said) for said in requests) for text in texts)
    jargon = tuple(word for word in turn.settings(HandoffSettings).jargon if any(_uses(text, word) for text in texts))
    faults = _faults(handoff, promises, jargon, turn)
    return faults and messages.REWORD.of(faults=faults)


def _prose(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _prose([item for name, item in value.items() if name not in _LITERAL])
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _prose(item)


def _uses(text: str, word: str) -> bool:
    """Before an underscore it is part of a name, such as that of a line's entry file."""
    text, word = text.casefold(), word.casefold()
    return bool(word) and text.count(word) > text.count(f"{word}_")


def _goal(turn: Turn) -> str:
    return turn.line.goal if turn.line else ""


def _faults(handoff: Handoff, promises: bool, jargon: tuple[str, ...], turn: Turn) -> Text | None:
    faults = [messages.NO_SAVINGS] if promises else []
    if foreign := [word for word in jargon if word not in users_words(handoff, turn) and not _uses(_goal(turn), word)]:
        faults.append(messages.JARGON.of(words=listed(foreign)))
    return joined(faults, " ") if faults else None
