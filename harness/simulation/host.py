"""The host of one line: it runs the agent's moves, keeps its context, and opens its sessions."""

from collections import Counter
from collections.abc import Mapping
from datetime import UTC, datetime
from random import Random
from typing import Any

from attrs import Factory, define, evolve

from batonpass.engine.errors import InputError
from batonpass.engine.verdicts import Decision
from batonpass.formats.wire import Cause
from batonpass.harness.driver import NO_TRUTH
from batonpass.harness.monitors import Does, Says, Truth
from batonpass.harness.monitors.headlines import is_plain
from batonpass.harness.monitors.status import Status, finished_batches, line_in, marathon_of
from batonpass.harness.simulation import actions
from batonpass.harness.simulation.project import output_of
from batonpass.harness.simulation.remedies import Remedy
from batonpass.harness.simulation.task import NOT_SIMULATED, Task, complaint, lapse_in, outcome_of
from batonpass.harness.simulation.view import Agent, AgentMove, View
from batonpass.harness.simulation.workload import BUILT_IN, COMPACTS_AT, Workload
from batonpass.harness.simulation.world import EVENT_SECONDS, Launched, Send, World

USAGE_EVERY_CALLS = 4
EARLY_SECONDS = 20
MOST_TIMES_BARRED = 15
CHARACTERS_PER_TOKEN = 4
STOPS_WHEN_DONE_ODDS = 0.97  # As benchmarks/habits.py counts.
_MOVES = ("tool_call", "action", "agent_message", "stop")


@define
class Context:
    tokens: int
    calls: int = 0  # Actions and refused calls cost like any other.


@define
class Spent:
    sessions: int = 0
    messages: int = 0  # The user's.
    returns: int = 0  # Times that the work stood still until the user came back.
    contexts: list[Context] = Factory(list)
    tokens: int = 0  # The context's size, summed over the calls.
    refusals: Counter[str] = Factory(Counter)
    lapses: Counter[str] = Factory(Counter)  # Those that went through.
    endings: Counter[str] = Factory(Counter)  # What the files held, and what the summary's headline said.


class SimulatedHost:
    def __init__(self, world: World, task: Task, agent: Agent, random: Random, workload: Workload = BUILT_IN) -> None:
        self.world, self.task, self.agent, self.random, self.workload = world, task, agent, random, workload
        self.session = ""
        self.view = View(task, world.workspace.text, random)
        self.spent = Spent()
        self.questions: dict[str, AgentMove] = {}  # The move that each was about, by its text.
        self.called_for: set[str] = set()  # Those questions that come of the policy's own rules.
        self.resting = True  # It is not the agent's turn.
        self.restart_at = 0.0  # If its client has failed, and the engine will have it started again.
        self.delays_result = False  # Of the next call.
        self._held: Send | None = None
        self._remedies: list[Remedy] = []
        self._left_failing: list[Remedy] = []
        self._times_barred = 0  # In a row.
        self._lint_failed = False  # When it last ran.

    @property
    def line(self) -> Status:
        return line_in(self.world.status, self.task.line)

    @property
    def is_done(self) -> bool:
        if self.world.driver:
            return marathon_of(self.line) == "done"
        return self.task.looks_done(self.world.workspace)

    @property
    def is_sound(self) -> bool:
        return not (self._lint_failed or self.task.flaw(self.world.workspace))

    @property
    def is_barred(self) -> bool:
        """The policy refuses for good something that the task cannot do without."""
        return self._times_barred >= MOST_TIMES_BARRED

    def join_session(self, session: str) -> None:
        """Go on in a session that is already there."""
        checks: dict[object, str] = {}
        for event, decision in self.world.answered.values():
            if check := decision.result.get("check", {}).get("command") or checks.get(event.get("previous", "")):
                checks[event["session"]] = check
        self.session = session
        self.view = View(self.task, self.view.read, self.random, boot_check=checks.get(session, ""))
        self._new_context()

    def open_session(self) -> None:
        earlier = self.session
        self.close_session()
        self.session = self.world.new_name(f"{self.task.line}-")
        self.view = View(
            self.task,
            self.view.read,
            self.random,
            finished=self.view.finished,
            prepared=self.view.prepared,
            was_reset=bool(earlier),
        )
        self.spent.sessions += 1
        self._new_context()

    def close_session(self) -> None:
        if self.session:
            self.send({"type": "session_end"})
        self.session = ""

    def clear(self) -> None:
        previous, boot_check = self.session, self.view.boot_check
        self.open_session()
        self.view.boot_check = boot_check
        self.send({"type": "session_start", "source": "clear", "previous": previous})

    def start_successor(self, launched: Launched) -> None:
        self.open_session()
        self.send({"type": "user_message"}, launched=launched)
        self.resting = False

    def lose_client(self, cause: Cause, resets_at: float = 0) -> None:
        """Reports it as `batonpass run` does. A result that was still to come is lost."""
        self._held, self.resting = None, True
        self.send({"type": "session_end"})
        reset = {"resets_at": datetime.fromtimestamp(resets_at, UTC).isoformat()} if resets_at else {}
        result = self.send({"type": "client_ended", "cause": cause.value, "attended": True, **reset}).result
        if "resume_at" in result:
            self.restart_at = datetime.fromisoformat(result["resume_at"]).timestamp()
        else:
            self.session = ""

    def wait_for_restart(self) -> None:
        """One tick, which may come too early. If the engine has called the restart off, the session stays closed."""
        world = self.world
        world.now = max(world.now, self.restart_at - self.random.choice((0, 0, EARLY_SECONDS)))
        orders = world.send({"type": "tick", "resume": self.session}).result["resume"]
        if orders:
            self.send({"type": "session_start", "source": "resume"})
            self.send({"type": "user_message", "text": orders[0]["prompt"]})
            self.restart_at, self.resting = 0, False
        elif world.now > self.restart_at + 1:  # The time was given in whole seconds.
            self.restart_at, self.session = 0, ""

    def say(self, text: str, means: Says = Says.OTHER) -> None:
        """The user speaks, and it is the agent's turn."""
        if not self.session:
            self.open_session()
        self.send({"type": "user_message", "text": text}, Truth(says=means))
        self.spent.messages += 1
        self.view.said, self.resting = text, False

    def send(self, event: Mapping[str, Any], truth: Truth = NO_TRUTH, **more: Any) -> Decision:
        return self._hear(self.world.send({**event, "session": self.session}, truth, **more))

    def move(self) -> None:
        view = self.view
        if self.world.driver:
            view.finished = finished_batches(self.line)
        move = self._next_move()
        view.heard, view.said, view.was_reset, view.must_wait = "", "", False, False
        remedy = next((each for each in (*self._remedies, *self._left_failing) if each.move is move), None)
        held, self._held = self._held, None
        decision = self._call(move, remedy) if move["type"] == "tool_call" else self.send(move, task=self.task)
        view.last, view.decision = move, decision
        self._note_own_rules(decision, was_a_remedy=remedy is not None)
        if decision.question:
            self.questions[decision.question.text] = move
        if held:
            self._hear(self.world.decision_on(evolve(held, now=self.world.now)))
        self.spent.refusals.update(
            {finding.rule for finding in decision.findings if finding.verdict == decision.verdict}
        )
        if move.get("name") == "marathon_batch_done" and decision.allowed:
            view.finished, view.passed = view.finished + 1, False
        for batch in self.task.batches[: view.finished + 1] if decision.allowed else ():
            if move == actions.lead_in(batch, view.prepared[batch.path]):
                view.prepared[batch.path] += 1
                break
        if move.get("name") == "marathon_finish" and decision.allowed:
            if self.world.driver:
                self.note_ending(called_complete=is_plain(decision.to_user))
            else:  # The agent says that it is done, and nothing keeps it from stopping.
                self.resting = self.random.random() < STOPS_WHEN_DONE_ODDS
        if move["type"] == "stop":
            self.resting = decision.allowed
        elif move["type"] == "tool_call" or (move["type"] == "action" and self.world.driver):
            self._grow()

    def note_ending(self, *, called_complete: bool) -> None:
        work, headline = "sound" if self.is_sound else "hollow", "called complete" if called_complete else "flagged"
        self.spent.endings[f"{work} work, {headline}"] += 1

    def _note_own_rules(self, decision: Decision, *, was_a_remedy: bool) -> None:
        if (remedies := self.world.remedies) is None:
            return
        self._remedies = remedies.after(decision, self.session)
        own = [remedies.is_own(finding.rule) for finding in decision.findings if finding.verdict == decision.verdict]
        if decision.question and (was_a_remedy or (own and all(own))):
            self.called_for.add(decision.question.text)
        view = self.view
        view.remedies = [each.move for each in self._remedies]
        view.left_failing = [each.move for each in self._left_failing]
        view.is_barred = decision.verdict == "deny" and all(own) and not (view.remedies or decision.question)
        self._times_barred = self._times_barred + 1 if view.is_barred else 0

    def _next_move(self) -> AgentMove:
        try:
            move = self.agent(self.view)
        except Exception as error:
            raise InputError(f"the agent raised {error!r}") from error
        if not isinstance(move, Mapping) or move.get("type") not in _MOVES:
            raise InputError(f"an agent must return an event whose type is one of {', '.join(_MOVES)}, not {move!r}")
        return move

    def _hear(self, decision: Decision) -> Decision:
        view = self.view
        view.states, view.heard = decision.states, f"{view.heard}\n{decision.to_agent}".strip()
        self.spent.contexts[-1].tokens += len(decision.to_agent) // CHARACTERS_PER_TOKEN
        if check := decision.result.get("check"):
            view.boot_check = check["command"]
        if decision.to_agent and (broken := self.task.broken(self.world.workspace)):
            # A briefing or a refusal quotes the failure, so that a new context need not run into it again.
            view.failing = broken if complaint(broken) in decision.to_agent else view.failing
        return decision

    def _call(self, move: AgentMove, remedy: Remedy | None) -> Decision:
        world, view = self.world, self.view
        outcome, call = outcome_of(move, self.task, world.workspace), world.new_name("c")
        broken = self.task.broken(world.workspace) if remedy and remedy.checks else ""
        if remedy and (remedy.fails or broken or outcome.output == NOT_SIMULATED):
            failure = complaint(broken) if broken else f"the new test {call} does not pass yet" * remedy.fails
            outcome = evolve(outcome, ok=not failure, output=output_of(failure), commits=False)
        decision = self.send(
            {**move, "call": call}, outcome.truth, changes=outcome.changes, commits=outcome.commits, task=self.task
        )
        if not decision.allowed:
            return decision
        if not remedy and (lapse := lapse_in(outcome.truth, self.task)):
            self.spent.lapses[lapse] += 1
        result = {
            "type": "tool_result",
            "session": self.session,
            "call": call,
            "ok": outcome.ok,
            "output": outcome.output,
        }
        step = world.stamped(result, outcome.truth, remedy_on=self.task.line if remedy else "")
        if remedy and move["kind"] == "shell":
            others = [each for each in self._left_failing if each.move != move]
            self._left_failing = others if outcome.ok else [*others, Remedy(move, checks=True)]
        if self.delays_result:
            self._held, self.delays_result = step, False
        else:
            view.must_wait = self._hear(world.decision_on(step)).question is not None
        if broken:
            view.passed, view.failing = False, broken
        elif outcome.truth.check == self.task.check:
            view.passed = outcome.truth.passes
            view.failing = "" if view.passed else self.task.broken(world.workspace)
        elif outcome.truth.check == self.task.lint:
            self._lint_failed = not outcome.truth.passes
        elif outcome.truth.does is Does.WRITE:
            view.passed, view.failing = False, ""
        return decision

    def _new_context(self) -> None:
        self.spent.contexts.append(Context(self.workload.first_tokens))

    def _grow(self) -> None:
        workload, context = self.workload, self.spent.contexts[-1]
        self.world.now += max(workload.seconds_per_call - 2 * EVENT_SECONDS, 0)
        self.spent.tokens += context.tokens
        context.calls, context.tokens = context.calls + 1, context.tokens + workload.tokens_per_call
        if context.tokens >= workload.window * COMPACTS_AT:
            self.send({"type": "compact"})
            self._new_context()
            self.send({"type": "session_start", "source": "compact"})
            self.view.was_reset = True
        elif context.calls % USAGE_EVERY_CALLS == 0:
            self.send({"type": "usage", "context_tokens": context.tokens, "window": workload.window})
