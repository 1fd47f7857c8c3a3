"""Whether a human wrote what Claude's client gives in the user's place."""

from collections.abc import Callable

from batonpass.hosts import dialogs
from batonpass.hosts.clients.claude import HOST
from batonpass.hosts.clients.hook_events import Hook, Returned, Timer
from batonpass.hosts.hooks import timers
from batonpass.hosts.output import paragraphs
from batonpass.runtime.core import Engine


class Timers:
    """The prompts that one session's agent has the client send later. They arrive as a human's do."""

    def __init__(self) -> None:
        self.set: list[Timer] = []
        self.fired = False  # The transcript says that the next prompt is a timer's.

    def sent(self, hook: Hook, prompt: str, wait_for: Callable[[Callable[[], bool]], bool]) -> bool:
        """`wait_for` reads the transcript until the condition holds, and says whether there is one."""
        known = timers.noted([*self.set, *(HOST.saved_timers(hook.cwd) if hook.cwd else ())])
        recorded = timers.may_have_fired(known, prompt) and wait_for(lambda: self.fired)
        fired, self.fired = self.fired, False
        return fired or timers.has_its_words(known, prompt, recorded)


def said_in_dialog(engine: Engine, session: str, result: Returned) -> str:
    """The agent writes the labels, so one counts only as the answer to batonpass's own question."""
    if dialogs.is_prefilled(result.input):
        return ""
    question = next((each["question"] for each in engine.status()["sessions"] if each["id"] == session), "")
    answers = dialogs.split_answers(result.input, result.answers)
    return paragraphs(question and answers.picked_for(question), answers.typed)
