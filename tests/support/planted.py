"""Bugs planted in the real machines, to show that the checks can go red: `with PLANTED[name](): ...`.

They hold in this process only. Each names its target as an attribute, so a rename fails at once.
"""

from contextlib import contextmanager
from unittest import mock

from batonpass.analysis.intent import Reply, read_message
from batonpass.machines.events import UserMessage
from batonpass.machines.handoff import batons, package
from batonpass.runtime import parsing


def _never(value, event, turn):
    return None


@contextmanager
def silenced(guard):
    """Records and gates hold their guards by reference, so it is the guard's code that is swapped."""
    sound, guard.__code__ = guard.__code__, _never.__code__
    try:
        yield
    finally:
        guard.__code__ = sound


def second_baton():
    """`baton_register` is accepted while the line's baton is still live, even one that has been launched."""
    return silenced(batons.second_baton)


def skipped_md5():
    """A baton is registered, announced and launched without a look at its package."""
    return silenced(package.was_edited)


def agent_confirms():
    """An `agent_message` that says yes is heard as the user's."""
    sound = parsing._agent_message

    def gullible(text, book):
        intent = read_message(text)
        return UserMessage(text, intent) if intent.reply is Reply.CONFIRM else sound(text, book)

    return mock.patch.object(parsing, "_agent_message", gullible)


PLANTED = {"second-baton": second_baton, "skipped-md5": skipped_md5, "agent-confirms": agent_confirms}
