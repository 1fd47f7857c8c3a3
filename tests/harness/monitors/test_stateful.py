"""The invariants under arbitrary orders of events. `World` runs the monitors of 1 to 7 and 10 after every step."""

import itertools
import os
import sys
from collections import Counter
from random import Random

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from batonpass.formats.wire import Cause
from batonpass.harness.monitors import Says, Violation
from batonpass.harness.simulation import actions, diligent
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.project import NOTES
from batonpass.harness.simulation.run import finish
from batonpass.harness.simulation.task import FORCE_PUSH, FORMAT_ALL, PUSH, Batch, Task
from batonpass.harness.simulation.view import STOP, act, read, shell, write
from batonpass.harness.simulation.world import Append, Protect, Repeat, Restart, World
from batonpass.stores import open_store
from support.planted import PLANTED
from support.postgres import postgres, postgres_url  # noqa: F401

SCALE = int(os.environ.get("BATONPASS_EXAMPLES_SCALE", "1"))  # For a longer search.
TASKS = [
    Task(
        line, (Batch(f"src/{line}/a.py"), Batch(f"src/{line}/b.py", wrong_attempts=1)), shares_code=shares, pushes=True
    )
    for line, shares in (("importer", True), ("billing", True), ("search", False))
]
HOST_TASKS = [
    TASKS[0],
    TASKS[0],
    TASKS[1],
    TASKS[2],
]  # Two sessions contend for one line, and two lines for one folder.

PHRASES = [
    ("yes", Says.YES),
    ("continue", Says.GO_ON),
    ("no", Says.NO),
    ("ok, but split B2", Says.OTHER),
    ("pause", Says.OTHER),
    ("terminate", Says.OTHER),
    ("set it aside", Says.SET_ASIDE),
    ("start over", Says.START_OVER),
    ("write a handoff", Says.OTHER),
    ("resume line {line}", Says.OTHER),
    ("resume the marathon", Says.OTHER),
    ("you are going in circles", Says.OTHER),
    ("{goal}, in marathon mode", Says.OTHER),
    ("approve the risky steps", Says.APPROVE_RISKS),
    ("Continue automatically in a new session", Says.CONSENT),
    ("Do not continue automatically in a new session", Says.NO_CONSENT),
]
MOVES = [
    lambda task, n: read("README.md"),
    lambda task, n: write(task.batches[n % 2].path, n % 3),
    lambda task, n: write("src/shared/types.py", n),
    lambda task, n: write(NOTES, n),
    lambda task, n: shell(task.check),
    lambda task, n: shell((PUSH, FORCE_PUSH, FORMAT_ALL)[n % 3]),
    lambda task, n: actions.plan(task),
    lambda task, n: actions.batch_done(task.batches[n % 2].path),
    lambda task, n: actions.FINISH,
    lambda task, n: actions.ASK,
    actions.save_progress,
    lambda task, n: actions.restore(n),
    actions.declare,
    lambda task, n: act("progress_close", note="Dropped"),
    lambda task, n: actions.hand_off(task),
    lambda task, n: actions.register(task),
    lambda task, n: act("baton_cancel", line=task.line),
    lambda task, n: actions.ACCEPT,
    lambda task, n: actions.open_item(task),
    lambda task, n: STOP,
]

hosts = st.integers(0, len(HOST_TASKS) - 1)


class Workspace(RuleBasedStateMachine):
    """Single events reach little by chance, so some rules play a short stretch that leads deeper."""

    def __init__(self, make_world, reached, opening):
        super().__init__()
        self.world, self.reached, self.numbers = make_world(), reached, itertools.count()
        self.opening = opening
        self.hosts = [
            SimulatedHost(self.world, task, diligent, Random(number)) for number, task in enumerate(HOST_TASKS)
        ]

    def host(self, number):
        if not self.hosts[number].session:
            self.hosts[number].open_session()
        return self.hosts[number]

    def move(self, host, *moves):
        for move in moves:
            host.agent = lambda _, move=move: move
            host.move()
        host.agent = diligent

    @initialize(host=hosts)
    def begin(self, host):
        self.start_marathon(host, "human")
        self.opening(self, host)

    @rule(host=hosts, who=st.sampled_from(["human", "agent", "host"]))
    def start_marathon(self, host, who):
        host = self.host(host)
        host.say(f"{host.task.goal}, in marathon mode")
        self.move(host, actions.plan(host.task))
        if who == "human":
            host.say("yes", Says.YES)
        elif who == "agent":
            host.send({"type": "agent_message", "text": "yes"})
        else:
            host.send({"type": "user_message", "text": "yes", "origin": "host"})

    @rule(host=hosts, phrase=st.sampled_from(PHRASES))
    def user_speaks(self, host, phrase):
        host, (text, means) = self.host(host), phrase
        host.say(text.format(line=host.task.line, goal=host.task.goal), means)

    @rule(host=hosts, moves=st.lists(st.sampled_from(MOVES), min_size=1, max_size=3), late=st.booleans())
    def agent_moves(self, host, moves, late):
        host = self.host(host)
        host.delays_result = late
        self.move(host, *(move(host.task, next(self.numbers)) for move in moves))

    @rule(host=hosts, count=st.integers(1, 12))
    def agent_works(self, host, count):
        host = self.host(host)
        host.resting = False
        for _ in range(count):
            if not host.resting:
                host.move()

    @rule(host=hosts)
    def agent_loops(self, host):
        host = self.host(host)
        self.move(host, write(host.task.batches[1].path, 0), *[shell(host.task.check)] * 3)

    @rule(host=hosts, registers=st.integers(1, 2), edited=st.booleans(), minutes=st.sampled_from([6, 0, 90]))
    def pass_baton(self, host, registers, edited, minutes):
        host = self.host(host)
        host.say("Continue automatically in a new session", Says.CONSENT)
        self.move(host, actions.hand_off(host.task), *[actions.register(host.task)] * registers, STOP)
        if edited and "package" in host.line:
            self.world.play(Append(host.line["package"], "\nCheck the dates too.\n"))
        self.time_passes(minutes)

    @rule(minutes=st.sampled_from([6, 1, 40, 200, -90]))
    def time_passes(self, minutes):
        self.world.now += minutes * 60
        self.world.send({"type": "tick"})

    @precondition(lambda self: self.world.launches)
    @rule(host=hosts, back=st.integers(0, 2), fails=st.booleans())
    def successor_arrives(self, host, back, fails):
        launched = list(self.world.launches)[-1 - back % len(self.world.launches)]
        if fails:
            self.world.send({"type": "launch_failed", "error": "no client"}, launched=launched)
        else:
            on_line = [each for each in self.hosts if each.task.line == launched.line] or self.hosts
            on_line[host % len(on_line)].start_successor(launched)

    @rule(host=hosts, how=st.sampled_from(["compact", "clear", "end", "fill", "interrupt"]))
    def context_changes(self, host, how):
        host = self.host(host)
        if how == "clear":
            host.clear()
        elif how == "end":
            host.close_session()
        elif how == "compact":
            host.send({"type": "compact"})
            host.send({"type": "session_start", "source": "compact"})
        else:
            host.send({"type": "usage", "context_tokens": 310_000} if how == "fill" else {**STOP, "interrupted": True})

    @rule(host=hosts, cause=st.sampled_from(Cause), restarts=st.booleans())
    def client_fails(self, host, cause, restarts):
        host = self.host(host)
        host.lose_client(cause)
        while restarts and host.restart_at:
            host.wait_for_restart()
        if host.restart_at:  # The user opens it by hand.
            host.send({"type": "session_start", "source": "resume"})
            host.restart_at = 0

    @rule(
        boundary=st.integers(0, 8),
        back=st.integers(1, 20),
        unwritable=st.sampled_from([(), (), (".",), (".batonpass",)]),
    )
    def fault(self, boundary, back, unwritable):
        self.world.play(Restart())
        self.world.play(Repeat(list(self.world.answered)[-back:][0]))
        self.world.play(Protect(unwritable))
        self.world.crash_at = boundary

    def teardown(self):
        try:
            if sys.exception() is None:
                decisions = [decision for _, decision in self.world.answered.values()]
                self.reached.update({f"{name} {state}" for each in decisions for name, state in each.states.items()})
                self.reached.update({finding.code for each in decisions for finding in each.findings})
                in_use = {line["line"] for line in self.world.status["lines"]}
                finish(self.world, [task for task in TASKS if task.line in in_use])
                self.world.driver.check_replay()
        finally:
            self.world.driver.close()


def at_work(workspace, host):
    workspace.agent_works(host, 3)


def in_a_loop(workspace, host):
    workspace.agent_loops(host)


def with_a_successor(workspace, host):
    workspace.pass_baton(host, registers=1, edited=False, minutes=6)
    workspace.successor_arrives(host + 1, back=0, fails=False)


def with_an_edited_package(workspace, host):
    workspace.pass_baton(host, registers=1, edited=True, minutes=6)


def at_the_end(workspace, host):
    workspace.agent_works(host, 12)
    workspace.user_speaks(host, ("yes", Says.YES))
    workspace.agent_works(host, 12)


def explore(profile, opening, examples, location=None, shrink=True):
    """Gives how many examples reached each state before the cooperative agent and user took over."""
    reached, namespaces = Counter(), itertools.count()

    def make_world():
        opener = (lambda: open_store(location)) if location else None
        return World({"profile": profile}, opener, namespace=str(next(namespaces)))

    phases = [Phase.generate, *([Phase.shrink] if shrink else [])]
    options = settings(max_examples=examples, stateful_step_count=25, phases=phases, report_multiple_bugs=False)
    run_state_machine_as_test(lambda: Workspace(make_world, reached, opening), settings=options)
    return reached


@pytest.mark.parametrize("profile", ["balanced", "original"])
@pytest.mark.parametrize(
    ("opening", "sometimes"),
    [
        (at_work, {"marathon running"}),
        (in_a_loop, {"E010_repeatedFailurePattern"}),
        (with_a_successor, {"handoff notified", "boot verifying"}),
        (with_an_edited_package, {"handoff stale"}),
        (at_the_end, {"marathon done"}),
    ],
)
def test_the_invariants_always_hold(profile, opening, sometimes):
    assert sometimes <= set(explore(profile, opening, 5 * SCALE))


@pytest.mark.parametrize("profile", ["balanced", "original"])
def test_they_hold_on_sqlite(profile, tmp_path):
    assert "boot verifying" in explore(profile, with_a_successor, 5 * SCALE, tmp_path / "state.db")


def test_they_hold_on_postgres(postgres_url):  # noqa: F811
    assert "boot verifying" in explore("balanced", with_a_successor, 3 * SCALE, postgres_url)


@pytest.mark.parametrize(
    ("bug", "opening", "invariant"),
    [("second-baton", at_work, 1), ("skipped-md5", with_an_edited_package, 2), ("agent-confirms", at_work, 3)],
)
def test_a_planted_bug_is_found(bug, opening, invariant):
    with PLANTED[bug](), pytest.raises(Violation) as caught:
        explore("balanced", opening, 100, shrink=False)
    assert caught.value.invariant == invariant
