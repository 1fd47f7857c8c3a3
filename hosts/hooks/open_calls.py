"""The calls of a session that have begun, until their ends have reached the engine."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from attrs import evolve

from batonpass.hosts.clients import hook_events, transcripts
from batonpass.hosts.clients.common import Outcome, unknown
from batonpass.hosts.clients.tasks import MAX_OUTPUT, Printed
from batonpass.hosts.hooks.exchange import Exchange
from batonpass.hosts.hooks.notes import Notes, OpenCall, digest
from batonpass.hosts.messages import clipped

if TYPE_CHECKING:
    from batonpass import Engine


class OpenCalls:
    def __init__(self, notes: Notes, engine: "Engine", exchange: Exchange) -> None:
        self._notes, self._engine, self._exchange = notes, engine, exchange

    def find(self, result: hook_events.Returned) -> OpenCall | None:
        newest_first = self._notes.open[::-1]
        if result.id:
            return next((call for call in newest_first if call.id == result.id), None)
        same_tool, wanted = (
            [call for call in newest_first if call.tool == result.tool and not call.task],
            digest(result.input),
        )
        return next((call for call in same_tool if call.digest == wanted), None)

    def settle(self, call: OpenCall, approve: bool) -> bool:
        """What the user chose at the client's own prompt. Both sides know it, so neither is told."""
        question, call.question = call.question, ""
        waits = bool(question) and any(each.id == question for each in self._exchange.waiting())
        if waits:
            self._engine.session(self._notes.session).answer(question, approve)
        return waits

    def note(self, news: hook_events.Finished | transcripts.Backgrounded | Printed) -> None:
        for call in list(self._notes.open):
            match news:
                case hook_events.Finished(declined=True) if call.question and call.digest == digest(news.input):
                    self.settle(call, approve=False)
                    self.finish(call, None)
                    break  # The same call may be waiting again.
                case hook_events.Finished() if news.ends(call.id, call.task):
                    if news.declined:
                        self.settle(call, approve=False)
                    self.finish(call, news.outcome, news.log)
                case transcripts.Backgrounded(call.id, task):
                    call.task = call.task or task
                case Printed(id) if call.task and call.task.id == id:
                    call.task.see(news)

    def finish(self, call: OpenCall, outcome: Outcome | None, log: str = "") -> None:
        self._notes.open.remove(call)
        if outcome:
            outcome = call.task.ended(outcome, log) if call.task else outcome
            outcome = evolve(outcome, output=clipped(outcome.output, MAX_OUTPUT))
            self._exchange.send("tool_result", call.agent, call=call.id, **outcome.fields())

    def give_up_on(self, is_over: Callable[[OpenCall], bool]) -> None:
        """These calls have run, and nothing will say how they ended."""
        for call in list(filter(is_over, self._notes.open)):
            self.finish(call, unknown(call.output))

    def has_tasks(self) -> bool:
        return any(call.task for call in self._notes.open)

    def agent_runs_client(self) -> bool:
        return any(call.runs_client for call in self._notes.open)


def is_over(call: OpenCall) -> bool:
    return call.task.is_gone if call.task else call.returned
