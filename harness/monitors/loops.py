"""Invariant 6: no near attempt without a fresh declaration or the user's reply, and no exclusion is lost.

Near is taken as what both profiles agree on: the failing call again with nothing done since, or the same write again.
"""

from typing import Self, TypeVar

from attrs import evolve, frozen

from batonpass.harness.monitors.seen import Does, Says, Seen, require
from batonpass.harness.monitors.status import (
    OVER,
    held_by,
    line_in,
    marathon_of,
)
from batonpass.harness.monitors.table import Table, updated

V = TypeVar("V")


@frozen
class Loop:
    call: str = ""
    output: str = ""
    failures: int = 0
    news: bool = False  # Something was done since that call last failed.
    running: frozenset[str] = frozenset()  # The ids of calls that began after the last news, and have no result yet.
    permit: bool = False
    write: str = ""  # The last one,
    write_failures: int = 0  # how often in a row it led to this failure,
    untested: bool = False  # and whether it has yet to be put to the test.
    age: int = 0  # Successes since that call last failed.


_NO_LOOP = Loop()


@frozen
class Attempts:
    arming_failures: int = 2
    expiry_calls: int = 0
    loops: Table[Loop] = Table()  # By task.

    def after(self, seen: Seen) -> Self:
        loops = _carried(self.loops, seen)
        if not seen.session or seen.event.get("agent"):
            return updated(self, loops=loops)
        booting = seen.decision.states.get("boot") in ("verifying", "verified", "halted")
        task = _task(seen)
        loop = _NO_LOOP if booting else self._follow(loops.get(task) or _NO_LOOP, seen)
        return updated(self, loops=loops.put(task, None if loop == _NO_LOOP else loop))

    def _follow(self, loop: Loop, seen: Seen) -> Loop:
        truth = seen.truth
        if truth.says or seen.acted == "difference_declare":
            return updated(loop, permit=loop.failures > 0)
        if truth.does in (None, Does.READ):
            return loop
        if seen.type == "tool_result":
            return self._with_result(loop, seen)
        if seen.passed and not loop.permit:
            repeated = truth.call == loop.call and not loop.news and loop.failures >= self.arming_failures
            rewritten = truth.call == loop.write and loop.write_failures >= self.arming_failures
            require(6, not (repeated or rewritten), f"an attempt that kept failing was allowed again: {truth.call}")
        begins = seen.passed and truth.does is Does.RUN
        return evolve(loop, running=loop.running | {seen.event["call"]}) if begins else loop

    def _with_result(self, loop: Loop, seen: Seen) -> Loop:
        call, ok, output = seen.truth.call, seen.event["ok"], seen.event.get("output", "")
        overtaken = seen.event["call"] not in loop.running
        loop = evolve(loop, running=frozenset() if ok else loop.running - {seen.event["call"]})
        if ok and loop.failures and self.expiry_calls:
            loop = _NO_LOOP if loop.age + 1 >= self.expiry_calls else evolve(loop, age=loop.age + 1)
        if ok and seen.truth.does is Does.WRITE:
            failures = loop.write_failures if call == loop.write else 0
            return evolve(loop, news=True, write=call, write_failures=failures, untested=True)
        if ok or seen.event.get("interrupted") or seen.truth.does is not Does.RUN:
            return _NO_LOOP if call == loop.call or not loop.call else evolve(loop, news=True, untested=False)
        if (call, output) != (loop.call, loop.output):
            loop = Loop(call, output, running=loop.running, write=loop.write, untested=loop.untested and not loop.call)
        failures = min(loop.failures + 1, self.arming_failures)
        if overtaken:  # The failure counts, but the call may have run before what was done meanwhile.
            return evolve(loop, news=True, failures=failures, age=0)
        return evolve(
            loop,
            news=False,
            failures=failures,
            write_failures=min(loop.write_failures + loop.untested, self.arming_failures),
            untested=False,
            permit=False,
            age=0,
        )


@frozen
class Exclusions:
    approaches: Table[frozenset[str]] = Table()  # By task, those that the agent ruled out.

    def after(self, seen: Seen) -> Self:
        approaches, task, decision = _carried(self.approaches, seen), _task(seen), seen.decision
        known = approaches.get(task) or frozenset()
        if seen.acted == "progress_write":
            known |= {entry["approach"] for entry in seen.args["excluded"]}
            # A file that cannot be written is given to the user in full.
            _require_all(known, seen.text_of(decision.result["path"]) + decision.to_user, "the new PROGRESS file")
        elif seen.acted == "progress_restore":
            _require_all(known, decision.to_agent, "the restore declaration")
        elif (
            seen.type == "tool_result" and seen.event["ok"] and decision.states.get("reset") in ("working", "signalled")
        ):
            known = frozenset()  # It was solved.
        return updated(self, approaches=approaches.put(task, known or None))


def _require_all(approaches: frozenset[str], text: str, where: str) -> None:
    for approach in sorted(approaches):
        require(6, approach in text, f"the exclusion “{approach}” is missing from {where}")


def _task(seen: Seen) -> str:
    return f"line {seen.line}" if seen.line else f"session {seen.session}"


def _carried(tasks: Table[V], seen: Seen) -> Table[V]:
    """A task goes with its line to a successor, and with its session through a clear or onto a line."""
    own, line, earlier = f"session {seen.session}", seen.line, held_by(seen.before, seen.session)
    if previous := seen.inherits:
        tasks = tasks.put(own, tasks.get(f"session {previous}")).put(f"session {previous}", None)
    if line and line != earlier:
        brought = f"line {earlier}" if earlier else own
        if seen.type == "action":
            tasks = tasks.put(f"line {line}", tasks.get(brought)).put(brought, None)
        tasks = tasks.put(own, None)
    if seen.truth.says is Says.SET_ASIDE:
        tasks = tasks.put(own, None)
    state = marathon_of(line_in(seen.after, line))
    ended = state in OVER and state != marathon_of(line_in(seen.before, line))
    names_another = seen.acted == "progress_restore" and (seen.args.get("task") or seen.args.get("change"))
    return tasks.put(_task(seen), None) if ended or names_another or seen.acted == "progress_close" else tasks
