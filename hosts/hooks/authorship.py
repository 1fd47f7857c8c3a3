"""Whether a human wrote what a client passes on in the user's place.

A timer that the agent set sends its prompt through the same hook as a human. The transcript says when one has fired,
but a moment late, and not at all if it is not kept. So a prompt with the words of a due timer also counts as a timer's.
"""

import time
from collections.abc import Iterable

from batonpass.hosts.clients.hook_events import Timer
from batonpass.hosts.hooks.notes import Notes, SetTimer, digest

MAX_TIMERS = 100
EARLY_SECONDS = 1
WAIT_SECONDS = 2  # For the transcript.


def noted(timers: Iterable[Timer]) -> list[SetTimer]:
    return [SetTimer(_words(timer.prompt), timer.due) for timer in timers][-MAX_TIMERS:]


def may_have_fired(timers: list[SetTimer], prompt: str) -> bool:
    """The client rewrites some prompts, so any text may be that of a timer that is due."""
    return any(_is_due(timer) or timer.words == _words(prompt) for timer in timers)


def has_its_words(timers: list[SetTimer], prompt: str, recorded: bool) -> bool:
    return any(timer.words == _words(prompt) and (_is_due(timer) or not recorded) for timer in timers)


def add_timer(notes: Notes, timer: Timer) -> None:
    notes.timers = [*notes.timers, *noted([timer])][-MAX_TIMERS:]


def _is_due(timer: SetTimer) -> bool:
    return timer.due <= time.time() + EARLY_SECONDS


def _words(prompt: str) -> str:
    return digest(prompt.split())
