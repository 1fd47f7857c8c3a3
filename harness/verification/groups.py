"""Which gates and workflows have to be searched together. All at once would be too many states.

One rule depends on another if that may refuse a call which it needs. It also does if such a call moves the other, and
both must be at rest before the work may end.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from batonpass.engine.verdicts import Mode
from batonpass.formats.policy import Policy
from batonpass.formats.workflows import Gate, Pattern, Workflow
from batonpass.harness.samples import STOPS, Sample, Samples, ways_of

Group = tuple[str, ...]  # The names of rules. It was made for the first.

CHECKS = ("pytest", "make test", "./check.sh")  # For the marathon's card, which takes one that the policy allows.
MOST_POSITIONS = 64  # The product of the numbers of states in one group.
MOST_GROUPS = 200


class OwnRules:
    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self.rules = {name: rule for name, rule in policy.own_rules.items() if policy.rules.get(name) is not Mode.OFF}
        self._checks = (*CHECKS, *policy.commands.checks)
        self.samples = Samples(policy, self._checks)
        self.denied = {
            name: frozenset(_denied(rule) if self.enforces(name) else ()) for name, rule in self.rules.items()
        }
        self._depends = {name: self._dependencies(name) for name in self.rules}

    def enforces(self, name: str) -> bool:
        return self.policy.rules.get(name, Mode.ENFORCE) is Mode.ENFORCE and not self.policy.observe

    def bars(self, name: str, sample: Sample) -> bool:
        """In some state."""
        return not self.denied[name].isdisjoint(sample.limited_by)

    def is_unknown(self, way: Pattern) -> bool:
        """No call was found that takes this way, though there may be one."""
        unsure = self.samples.inescapable
        return way.is_of_calls and all(each.limited_by & unsure for each in self.samples.meeting([way]))

    @cached_property
    def check(self) -> Sample | None:
        """A card can go round what is always refused."""
        passing = {each.call.get("command"): each for each in self.samples.all if each.result.get("ok")}
        allowed = (passing[command] for command in self._checks if not passing[command].forbidden)
        return next((each for each in allowed if not any(self._always_bars(name, each) for name in self.rules)), None)

    def closure(self, names: Iterable[str]) -> Group:
        """With all that they depend on."""
        found = list(dict.fromkeys(names))
        for name in found:
            found += [other for other in self._depends[name] if other not in found]
        return tuple(found)

    def around(self, name: str) -> Group:
        """With all that may stand in the way of any of its moves."""
        moves = self.samples.meeting(ways_of(self.rules[name]))
        return self.closure([name, *(each for each in self.rules if any(self.bars(each, move) for move in moves))])

    @cached_property
    def groups(self) -> dict[Group, bool]:
        """Those of several rules, each with whether it has all that they depend on."""
        whole: dict[frozenset[str], Group] = {}
        pairs: dict[frozenset[str], tuple[int, Group]] = {}
        on_check = [name for name in self.rules if self.check and self.bars(name, self.check)]
        for first in (*([name] for name in self.rules), on_check):
            if self._positions(group := self.closure(first)) <= MOST_POSITIONS:
                whole.setdefault(frozenset(group), group)
                continue
            for rank, other in enumerate(self._depends[first[0]] if len(first) == 1 else first[1:]):
                part = (first[0], *(each for each in self.closure([other]) if each != first[0]))
                if self._positions(part) > MOST_POSITIONS:
                    part = (first[0], other)
                pairs.setdefault(frozenset(part), (rank, part))
        # A group within another adds nothing to that one.
        widest = [group for names, group in whole.items() if len(names) > 1 and not any(names < each for each in whole)]
        parts = [part for _, part in sorted(pairs.values(), key=lambda each: each[0]) if frozenset(part) not in whole]
        return dict.fromkeys(widest, True) | dict.fromkeys(parts, False)

    def groups_about(self, names: Sequence[str]) -> list[Group]:
        """A part of a group that is too large is about its first two."""
        return [group for group, is_whole in self.groups.items() if set(names) & set(group if is_whole else group[:2])]

    def not_searched(self, names: Sequence[str], groups: Sequence[Group]) -> Iterator[str]:
        for name in names:
            if name not in self.rules:
                yield f"{name} is off."
                continue
            for way in filter(self.is_unknown, dict.fromkeys(ways_of(self.rules[name]))):
                yield f"{name}: no call was found for {_shown(way)}, so it counts as a way out."
            for pattern in self.denied[name]:
                if not any(pattern in each.limited_by for each in self.samples.all):
                    yield f"{name}: no call was found for {_shown(pattern)}."
        if self.check is None:
            yield f"The marathon: the policy always refuses each check that was tried ({', '.join(CHECKS)})."
        if parted := list(dict.fromkeys(group[0] for group in groups if not self.groups[group])):
            left = f", and {len(groups) - MOST_GROUPS:,} groups were left out" * (len(groups) > MOST_GROUPS)
            some = ", ".join(parted[:3]) + f" and {len(parted) - 3} more" * (len(parted) > 3)
            yield f"{some}: too many rules bear on one another, so they met only in small groups{left}."

    def _dependencies(self, name: str) -> list[str]:
        """Those that may refuse come first."""
        rule = self.rules[name]
        needed = self.samples.meeting(rule.until if isinstance(rule, Gate) else ways_of(rule))
        limited_by = {pattern for each in needed for pattern in each.limited_by}
        moves = {pattern for each in needed for pattern in each.moves} if self._must_rest(name) else set()
        barring = [other for other in self.rules if not self.denied[other].isdisjoint(limited_by)]
        moved = [other for other in self.rules if self._must_rest(other) and moves & self._unsettling[other]]
        return [other for other in dict.fromkeys((*barring, *moved)) if other != name]

    @cached_property
    def _unsettling(self) -> dict[str, set[Pattern]]:
        return {name: set(rule.since if isinstance(rule, Gate) else ways_of(rule)) for name, rule in self.rules.items()}

    def _must_rest(self, name: str) -> bool:
        return isinstance(self.rules[name], Workflow) or STOPS in self.denied[name]

    def _always_bars(self, name: str, sample: Sample) -> bool:
        rule = self.rules[name]
        if isinstance(rule, Gate):
            return self.bars(name, sample) and not (rule.since or rule.until or rule.after)
        return self.bars(name, sample) and all(sample.limited_by & set(each.deny) for each in rule.states.values())

    def _positions(self, group: Group) -> int:
        return math.prod(_states(self.rules[name]) for name in group)


def _denied(rule: Gate | Workflow) -> Iterable[Pattern]:
    return rule.deny if isinstance(rule, Gate) else (each for stage in rule.states.values() for each in stage.deny)


def _states(rule: Gate | Workflow) -> int:
    if isinstance(rule, Workflow):
        return len(rule.states)
    return 1 + bool(rule.since or rule.until) + min(rule.after, 2)


def _shown(pattern: Pattern) -> str:
    values = {key: ", ".join(value) if isinstance(value, tuple) else value for key, value in pattern.keys.items()}
    return " and ".join(f"{key} `{value}`" for key, value in values.items())
