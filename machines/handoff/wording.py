"""What the agent should not tell the user."""

from batonpass.engine.text import Text, joined, listed
from batonpass.machines.events import AgentMessage
from batonpass.machines.handoff import messages
from batonpass.machines.handoff.state import Handoff
from batonpass.machines.turn import Turn


def misleads(_: Handoff, message: AgentMessage, turn: Turn) -> Text | None:
    faults = [messages.NO_SAVINGS] if message.promises_savings else []
    if foreign := [word for word in message.jargon if word not in turn.heard.jargon]:
        faults.append(messages.JARGON.of(words=listed(foreign)))
    return joined(faults, " ") if faults and not turn.subagent else None
