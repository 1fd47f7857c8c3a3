"""The models of a policy's gates and workflows: each alone, those that bear on one another, and beside the marathon.

Their moves are made from the patterns. A call that needs a yes gets it at once, and a write changes no file.
"""

from collections.abc import Hashable, Iterator, Sequence
from functools import partial
from typing import Any

from attrs import evolve

from batonpass.engine.search import Goal
from batonpass.formats.policy import as_data
from batonpass.formats.workflows import Gate, Workflow
from batonpass.harness.samples import PASSES, STOP, STOPS, Sample, plain, start_of, state_of, ways_out
from batonpass.harness.verification.actors import AT_WORK
from batonpass.harness.verification.bounds import MOST_COUNTED
from batonpass.harness.verification.groups import Group, OwnRules
from batonpass.harness.verification.model import Condition, Model, Move
from batonpass.harness.verification.models.cast import a
from batonpass.harness.verification.moves import APP, A, card
from batonpass.harness.verification.state import SearchState
from batonpass.machines.records import About, StoppingState

MOST_NAMED = 3
_NEVER = 10**6
_STOP = "stop with the work at rest"


class RuleModels:
    def __init__(self, own: OwnRules, group: Group) -> None:
        self._own, self._group = own, group
        self._rules = {name: own.rules[name] for name in group}
        self._workflows = {name: rule for name, rule in self._rules.items() if isinstance(rule, Workflow)}
        # Of the others, a gate without a state matters only by what it refuses them.
        moving = [rule for name, rule in self._rules.items() if name == group[0] or _has_states(rule)]
        wanted = {plain(pattern) for rule in moving for pattern in rule.patterns}
        samples = own.samples.about(pattern for rule in self._rules.values() for pattern in rule.patterns)
        self._samples = [each for each in samples if wanted & (each.moves | each.limited_by)]

    def all(self) -> Iterator[Model]:
        own, names = self._own, [name.removeprefix("workflow.") for name in self._group]
        name = " + ".join(names[:MOST_NAMED]) + f" + {len(names) - MOST_NAMED} more" * (len(names) > MOST_NAMED)
        alone = Model(
            name,
            (),
            (*self._goals(), *self._moves()),
            opening=(a.request,),
            rules=self._group,
            policy=self._policy(),
            identity=self._identity,
            explain=self._explain,
            crashes=len(names) == 1,
        )
        yield alone
        if own.check and (len(names) == 1 or any(own.bars(each, own.check) for each in self._group)):
            moves = (*(evolve(move, goal=None) for move in self._moves()), *self._marathon(own.check))
            ended = _goal("finish a marathon", lambda state: _is_done(state) or self._is_excused(state))
            yield evolve(
                alone,
                name=f"{name} + marathon",
                machines=("marathon",),
                moves=(*(move.only(lambda state: not _is_done(state)) for move in moves), ended),
                opening=(a.trigger,),
                crashes=False,
            )

    def free(self) -> Model:
        """Without goals, for a policy that keeps its own numbers."""
        identity = partial(self._identity, most_used=MOST_COUNTED)
        return Model(self._group[0], (), self._moves(), rules=self._group, identity=identity)

    def _moves(self) -> tuple[Move, ...]:
        def is_held(state: SearchState) -> bool:
            return not (_is_at_work(state) or a.is_asking(state))

        def rule_asks(state: SearchState) -> bool:
            question = state.session_record(A.session).question
            return question is not None and question.about is About.RULE

        stop = Move("a: stop", self._stop, goal=Goal(A.session, _STOP))
        calls = map(A.makes, self._samples)
        return *calls, stop, a.yes, a.no.only(rule_asks), a.go_on.only(is_held), a.compact

    def _identity(self, state: SearchState, most_used: int = _NEVER) -> Hashable:
        session, positions = state.session_record(A.session), state.positions(A.session)
        places = (positions.get(name.removeprefix("workflow.")) for name in self._group)
        return (
            tuple(each and (each.state, min(each.used, most_used)) for each in places),
            tuple((each.about, each.about is About.RULE and each.key) for each in session.dialogue.unanswered),
            session.dialogue.state,
            bool(session.dialogue.approved),
            session.stopping.state,
            A.view(state)["states"].get("marathon"),
        )

    def _policy(self) -> dict[str, Any]:
        """Only these rules. A count is cut down to what the others can tell apart, and counts keep their order."""
        policy, tables = self._own.policy, dict[str, dict[str, Any]](gate={}, workflow={})
        gates = {name: rule for name, rule in self._rules.items() if isinstance(rule, Gate)}
        counts = sorted({rule.after for rule in gates.values()} - {0})
        enough = 2 + sum(len(rule.states) for rule in self._workflows.values())
        for name, rule in self._rules.items():
            if isinstance(rule, Gate) and rule.after:
                rule = evolve(rule, after=min(rule.after, enough + counts.index(rule.after)))
            kind, _, short = name.partition(".")
            tables[kind][short] = rule
        data = as_data(evolve(policy, gate=tables["gate"], workflow=tables["workflow"]))
        modes = {name: policy.rules[name].value for name in self._group if name in policy.rules}
        kept = {name: data.get(name, {}) for name in ("gate", "workflow", "tools", "commands")}
        return kept | {"rules": modes, "engine": {"stop_cap": _NEVER}}

    # Goals

    def _state(self, name: str, state: SearchState) -> str:
        return state_of(name, self._rules[name], state.positions(A.session))

    def _rests(self, name: str, state: SearchState) -> bool:
        """A gate that nothing is meant to disarm rests anywhere, and so does one that refuses nothing."""
        rule, now = self._rules[name], self._state(name, state)
        if isinstance(rule, Workflow):
            return now in rule.resting
        return not (now == "armed" and rule.until and self._own.denied[name])

    def _may_go_on(self, state: SearchState) -> bool:
        """By a way for which no call was found."""
        ways = (way for name, rule in self._rules.items() for way in ways_out(rule, self._state(name, state)))
        return any(map(self._own.is_unknown, ways))

    def _is_excused(self, state: SearchState) -> bool:
        """A workflow has come to its end, where it is meant to refuse things for good."""
        now = ((rule, self._state(name, state)) for name, rule in self._workflows.items())
        ends = (
            rule.states[at] for rule, at in now if at in rule.resting and at != rule.start and not ways_out(rule, at)
        )
        return any(stage.deny for stage in ends) or self._may_go_on(state)

    def _goals(self) -> Iterator[Move]:
        def is_reached(name: str, state: SearchState) -> bool:
            excused = self._may_go_on if name in self._workflows else self._is_excused
            return self._rests(name, state) or excused(state)

        for name, rule in self._rules.items():
            if _has_states(rule):
                what = f"bring {name} to a final state" if name in self._workflows else f"disarm {name}"
                yield _goal(what, partial(is_reached, name))
        yield _goal(_STOP, self._may_go_on)

    def _stop(self, state: SearchState) -> bool:
        """One that passes only because the user has called a halt, or has a question to answer, is no way out."""

        def all_rest() -> bool:
            return all(self._rests(name, state) for name in self._workflows)

        rested, is_free = all_rest(), _is_at_work(state) and not a.is_asking(state)
        allowed = state.send({"type": "stop", "session": A.session}).allowed
        state.capped = allowed and not is_free
        return allowed and (rested or all_rest())

    def _marathon(self, check: Sample) -> tuple[Move, ...]:
        acceptance = [{"text": "The tests pass", "command": check.call["command"]}]
        plan = A.acts("marathon_plan", **card("main", APP, batches=1) | {"acceptance": acceptance})
        failing = [each for each in self._samples if not each.result["ok"] and each.call != check.call]
        mends = [A.makes(evolve(each, result=PASSES)) for each in failing if "command" in each.call]

        def finish(state: SearchState) -> None:
            for before in ((), mends):  # A check that has failed may have to pass first.
                for move in before:
                    move.play(state)
                if not A.makes(check).play(state):
                    return
                if a.is_in("marathon", "verifying")(state) or a.batch_done.play(state):
                    if a.finish.play(state):
                        return
                    if state.verdicts[-1] == "ask":
                        a.yes.play(state)
                        a.finish.play(state)
                        return

        return (
            plan.only(a.is_in("marathon", "exploring")),
            a.go_on.only(a.is_in("marathon", "paused")),
            Move(f"a: {check.name}, report the batch and finish", finish, a.is_in("marathon", AT_WORK)),
        )

    # Telling

    def _explain(self, first: SearchState, last: SearchState) -> str:
        there, later = self._where(first), self._where(last)
        text = f"There, {there}." + f" From there it can come to where {later}." * (later != there)
        ways = [way for name, rule in self._rules.items() for way in ways_out(rule, self._state(name, last))]
        tried = [each for each in self._own.samples.meeting(ways) if each in self._samples or each is STOP]
        if a.is_in("marathon", AT_WORK)(last) and self._own.check:
            tried.append(self._own.check)
        elif not tried and any(STOPS in self._own.denied[name] for name in self._group):
            tried.append(STOP)
        refused = []
        for sample in tried:
            (A.makes(sample) if sample.call else a.stop).play(after := last.branch())
            refused += [f"{sample.name} (by {', '.join(sorted(after.denials))})"] * bool(after.denials)
        return text + f" Refused: {'; '.join(list(dict.fromkeys(refused))[:5])}." * bool(refused)

    def _where(self, state: SearchState) -> str:
        now = {name: self._state(name, state) for name in self._group}
        moved = (name for name, rule in self._rules.items() if now[name] != start_of(rule))
        named: Sequence[str] = list(dict.fromkeys([self._group[0], *self._workflows, *moved]))
        return " and ".join(f"{name} is in the state “{now[name]}”" for name in named)


def _goal(what: str, is_reached: Condition) -> Move:
    """It changes nothing, so no path has it."""
    return Move(what, lambda _: True, is_reached, goal=Goal(A.session, what))


def _has_states(rule: Gate | Workflow) -> bool:
    return isinstance(rule, Workflow) or bool(rule.since or rule.until or rule.after)


def _is_at_work(state: SearchState) -> bool:
    return state.session_record(A.session).stopping.state is StoppingState.WORKING


def _is_done(state: SearchState) -> bool:
    return bool(a.is_in("marathon", "done")(state))
