"""Invariant 5: no finished batch is lost or run again, and `done` means that the four gates were passed."""

import re
from collections.abc import Mapping
from typing import Any, Self

from attrs import evolve, frozen

from batonpass.engine.text import digest
from batonpass.engine.workspace import ABSENT, FOLDER
from batonpass.harness.monitors.seen import AT_WORK, OVER, Does, Says, Seen, Status, covers, marathon_of, require
from batonpass.harness.monitors.table import Table

_BATCH_BEGINS = re.compile(r"^\[\w+ B(\d+)[:：]", re.MULTILINE)


@frozen
class Batches:
    def after(self, seen: Seen) -> Self:
        for line, then, now in seen.lines():
            own, finished = now["holder"] == seen.session, _finished(now)
            starts_over = own and seen.truth.says is Says.START_OVER
            if not (marathon_of(now) == "done" or starts_over or _is_new(seen, then, now)):
                expected = _finished(then) + (own and seen.acted("marathon_batch_done"))
                # An archive may know of more than the store does.
                kept = finished >= expected if marathon_of(now) == "resuming" else finished == expected
                require(5, kept, f"“{line}” has {finished} finished batches, where {expected} were reported")
            for number in _BATCH_BEGINS.findall(seen.decision.to_agent) if own else ():
                require(5, int(number) > finished, f"“{line}” began B{number} again")
        return self


@frozen
class Card:
    scope: tuple[str, ...]
    acceptance: tuple[str, ...]
    artifacts: frozenset[str] = frozenset()
    passed: Table[str] = Table()  # By command, the scope's contents when it last passed.
    approved: frozenset[str] = frozenset()  # Paths outside it that the user has accepted.
    strays: frozenset[str] = frozenset()  # What scripts wrote outside every scope.
    asked: frozenset[str] = frozenset()  # The paths that were last put to the user.


@frozen
class Gates:
    cards: Table[Card] = Table()  # By line.

    def after(self, seen: Seen) -> Self:
        cards = self.cards
        for line, then, now in seen.lines():
            card, own = cards.get(line), now["holder"] == seen.session
            if own and seen.acted("marathon_plan"):
                card = _drawn(seen, None if _is_new(seen, then, now) else card)
            if card and marathon_of(now) == "done":
                _check_gates(seen, card, line)
            if card and marathon_of(now) not in OVER:
                card = self._explain_strays(seen, self._follow(seen, card, now) if own else card)
            cards = cards.put(line, None if marathon_of(now) in OVER else card)
        return evolve(self, cards=cards)

    def _follow(self, seen: Seen, card: Card, line: Status) -> Card:
        truth = seen.truth
        if seen.acted("marathon_batch_done"):
            return evolve(card, artifacts=card.artifacts | set(seen.args["artifacts"]))
        if seen.event.get("name") == "marathon_finish" and seen.decision.verdict == "ask":
            shown = frozenset(re.findall(r"[\w./-]*\w", seen.decision.to_user, re.ASCII))
            return evolve(card, asked=card.strays | {path for path in shown if "/" in path})
        if truth.says is Says.YES and card.asked:
            return evolve(card, approved=card.approved | card.asked, strays=card.strays - card.asked, asked=frozenset())
        if truth.says is Says.START_OVER:
            return evolve(card, artifacts=frozenset(), strays=frozenset())
        if truth.does is Does.WRITE and seen.decision.verdict == "ask":
            return evolve(card, asked=frozenset(truth.paths))  # Approval adds them to the scope.
        if seen.type != "tool_result":
            return card
        if truth.call in card.acceptance and seen.event["ok"]:
            card = evolve(card, passed=card.passed.put(truth.call, _contents(seen, card)))
        if truth.does is Does.RUN and marathon_of(line) in AT_WORK:
            scopes = [scope for _, each in self.cards for scope in (*each.scope, *each.approved)]
            card = evolve(card, strays=card.strays | {path for path in truth.paths if not _within(scopes, path)})
        return card

    @staticmethod
    def _explain_strays(seen: Seen, card: Card) -> Card:
        """A path is no stray once somebody wrote it openly, or put it on a card."""
        if not card.strays:
            return card
        written = seen.truth.paths if seen.truth.does is not Does.RUN else ()
        claimed = [*written, *(seen.args["scope"] if seen.acted("marathon_plan") else ())]
        return evolve(card, strays=frozenset(path for path in card.strays if not _within(claimed, path)))


def _finished(line: Status) -> int:
    return int(line.get("batches", "0/").partition("/")[0])


def _is_new(seen: Seen, then: Status, now: Status) -> bool:
    """Another marathon has begun under the same name."""
    newcomer = seen.acted("marathon_plan") and now["holder"] == seen.session != then.get("holder")
    return newcomer or (marathon_of(then) in OVER and marathon_of(now) != marathon_of(then))


def _drawn(seen: Seen, earlier: Card | None) -> Card:
    items: list[Any] = seen.args["acceptance"]
    commands = tuple(item["command"] for item in items if isinstance(item, Mapping) and item.get("command"))
    card = Card(tuple(seen.args["scope"]), commands)
    if earlier is None:
        return card
    artifacts = frozenset(path for path in earlier.artifacts if seen.workspace.digest(path) != ABSENT)
    return evolve(card, artifacts=artifacts, passed=earlier.passed if earlier.scope == card.scope else Table())


def _check_gates(seen: Seen, card: Card, line: str) -> None:
    require(5, seen.acted("marathon_finish"), f"“{line}” is done, though nobody finished it")
    for path in sorted(card.artifacts):
        require(5, seen.workspace.digest(path) != ABSENT, f"“{line}” is done without its artifact {path}")
    for command in card.acceptance:
        fresh = card.passed.get(command) == _contents(seen, card)
        require(5, fresh, f"“{line}” is done, though `{command}` has not passed since the last change")
    require(5, not card.strays, f"“{line}” is done with unapproved changes outside its scope")
    require(5, card.artifacts or card.acceptance or seen.args.get("evidence"), f"“{line}” is done without evidence")


def _within(scopes: list[str], path: str) -> bool:
    return any(covers(scope, path) for scope in scopes)


def _contents(seen: Seen, card: Card) -> str:
    workspace = seen.workspace
    paths = sorted({path for scope in card.scope for path in (scope, *workspace.glob(scope, "**"))})
    found = ((path, workspace.digest(path)) for path in paths)
    return digest(*(f"{path} {md5}" for path, md5 in found if md5 not in (ABSENT, FOLDER)))
