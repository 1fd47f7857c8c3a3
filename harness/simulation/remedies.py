"""What an agent can do when a gate, a workflow or a machine of the policy's own has refused it."""

from collections.abc import Iterator
from typing import NamedTuple

from batonpass.engine.verdicts import Decision
from batonpass.formats.policy import Policy
from batonpass.harness.driver import Driver, Event
from batonpass.harness.guessing import Guesses
from batonpass.harness.samples import Samples, state_of, ways_out
from batonpass.harness.simulation.view import STOP
from batonpass.machines.workflows.messages import ONE_AT_A_TIME


class Remedy(NamedTuple):
    move: Event
    fails: bool = False  # It is meant to, as a test that is written first.
    checks: bool = False  # It has to pass, so it cannot while the work is wrong.


_made: list[tuple[Policy, Samples]] = []  # For the last policy, which the next run most likely has too.


class Remedies:
    def __init__(self, driver: Driver) -> None:
        self._driver, self._policy = driver, driver.book.given_policy
        self._guesses = [Guesses(protocol, self._policy) for protocol in driver.registry.custom]
        coded = (rule.name for protocol in driver.registry.custom for rule in protocol.rules)
        self._own = {*self._policy.own_rules, *coded, "engine.declared-tool"}

    def is_own(self, rule: str) -> bool:
        return rule in self._own

    def after(self, decision: Decision, session: str) -> list[Remedy]:
        refusals = [finding for finding in decision.findings if finding.verdict == "deny" == decision.verdict]
        if not all(self.is_own(each.rule) for each in decision.findings if each.verdict in ("deny", "ask")):
            return []  # The built-in rule's next step comes first.
        if any(ONE_AT_A_TIME.en in finding.message for finding in refusals):
            return []  # The agent has to change its habit.
        guessed = (
            Remedy(move)
            for finding in refusals
            for guesses in self._guesses
            if any(rule.name == finding.rule for rule in guesses.protocol.rules)
            for move in guesses.remedies(finding.message)
        )
        return [*(remedy for finding in refusals for remedy in self._next_steps(finding.rule, session)), *guessed]

    def _next_steps(self, name: str, session: str) -> Iterator[Remedy]:
        """One for each way out of the state that refused."""
        if (rule := self._policy.own_rules.get(name)) is None:
            return
        ways = ways_out(rule, state_of(name, rule, self._driver.positions(session)))
        if any(way.confirmed for way in ways):
            yield Remedy(STOP)  # And so waits for the answer.
            return
        if not (_made and _made[0][0] == self._policy):
            _made[:] = [(self._policy, Samples(self._policy))]
        for way in ways:
            for sample in sorted(_made[0][1].meeting([way]), key=lambda each: each.awkwardness)[:1]:
                move = {"type": "tool_call", **sample.call} if sample.call else STOP
                yield Remedy(move, fails=not sample.result.get("ok", True), checks=bool(way.passed))
