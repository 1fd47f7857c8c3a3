"""Adds a machine of your own: the agent may not stop while it has changes that no test has seen."""

import re
from enum import StrEnum

from attrs import evolve, frozen

import batonpass
from batonpass.extend import KEEP_GOING, Chart, Machine, Protocol, Ran, Rule, Stop, Text, Turn, gate, per_session, row

PYTEST = re.compile(r"(uv run |\S*python3? -m )?(\S*/)?pytest\b")


class State(StrEnum):
    TESTED = "tested"
    UNTESTED = "untested"


@frozen
class Work:
    state: State = State.TESTED
    changes: int = 0


def changed(_: Work, ran: Ran, __: Turn) -> bool:
    return ran.call.changes and ran.result.ok


def tests_passed(_: Work, ran: Ran, __: Turn) -> bool:
    last = ran.call.commands[-1:]  # Only its exit status is known, so `pytest | tail` does not count.
    return ran.result.passed and any(PYTEST.match(" ".join(words)) for words in last)


def count_change(work: Work, _: Ran, __: Turn) -> Work:
    return evolve(work, changes=work.changes + 1)


def start_over(_: Work, __: Ran, ___: Turn) -> Work:
    return Work()


def untested(work: Work, _: Stop, __: Turn) -> Text:
    return Text("Untested changes: {count}. Next: run pytest.").of(count=work.changes)


CHART = Chart(
    State,
    row(tuple(State), Ran, to=State.UNTESTED, when=changed, then=count_change),
    row(State.UNTESTED, Ran, to=State.TESTED, when=tests_passed, then=start_over),
    gate("testing.first", State.UNTESTED, Stop, denies=untested),
)
TESTING = Protocol(
    "testing",
    machines=(Machine("testing", CHART, Work(), per_session("testing")),),
    rules=(Rule("testing.first", "Changes are tested before a stop.", KEEP_GOING),),
)

if __name__ == "__main__":
    engine = batonpass.Engine(None, store="memory", machines=["reset", TESTING])
    session = engine.session("demo")

    session.call("c1", "write", path="app.py", content="size = 2\n")
    session.result("c1")
    decision = session.stop("Done.")
    print(decision.verdict, decision.to_agent)

    session.call("c2", "shell", command="pytest")
    session.result("c2", output="4 passed")
    decision = session.stop("Done.")
    print(decision.verdict, decision.states["testing"])
