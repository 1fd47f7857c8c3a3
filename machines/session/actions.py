"""The actions that work in every state."""

from batonpass.engine.values import frozen
from batonpass.machines.events import Action


@frozen
class AskUser(Action):
    """Put a question to the user, then stop and wait for the answer. Works in every state."""

    name = "ask_user"
    question: str


@frozen
class Status(Action):
    """Show the lines of work, their packages and batons, the locks and the notices. Works in every state."""

    name = "status"
