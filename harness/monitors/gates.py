"""The second part of invariant 5: `done` means that the four gates were passed."""

import re
from collections.abc import Mapping
from typing import Any, Self

from attrs import evolve, frozen

from batonpass.engine.text import digest
from batonpass.engine.workspace import ABSENT, FOLDER
from batonpass.harness.monitors.batches import is_new
from batonpass.harness.monitors.seen import Does, Says, Seen, require
from batonpass.harness.monitors.status import (
    AT_WORK,
    OVER,
    Status,
    marathon_of,
    within,
)
from batonpass.harness.monitors.table import Table, updated

_PATH = re.compile(r"[\w./-]*\w", re.ASCII)


@frozen
class Offer:
    """What a yes to one question would do."""

    adds: frozenset[str] = frozenset()
    accepts: frozenset[str] = frozenset()


@frozen
class Card:
    scope: tuple[str, ...]
    acceptance: tuple[str, ...]
    artifacts: frozenset[str] = frozenset()
    passed: Table[str] = Table()  # By command, the scope's contents when it last passed.
    strays: frozenset[str] = frozenset()  # What scripts wrote outside every scope.
    added: frozenset[str] = frozenset()  # To the scope, by the approval of a write.
    accepted: frozenset[str] = frozenset()  # At the scope gate, for this marathon alone.
    offers: Table[Offer] = Table()  # By question.


@frozen
class Gates:
    cards: Table[Card] = Table()  # By line.

    def after(self, seen: Seen) -> Self:
        cards = self.cards
        for line, then, now in seen.lines:
            card, own = cards.get(line), now["holder"] == seen.session
            if own and seen.acted == "marathon_plan":
                card = _drawn(seen, None if is_new(seen, then, now) else card)
            if card and marathon_of(now) == "done":
                _check_gates(seen, card, line)
            if card and marathon_of(now) not in OVER:
                if own:
                    card = self._follow(seen, card, now)
                    card = updated(card, offers=seen.still_open(card.offers))
                card = self._explain_strays(seen, card)
            cards = cards.put(line, None if marathon_of(now) in OVER else card)
        return updated(self, cards=cards)

    def _follow(self, seen: Seen, card: Card, line: Status) -> Card:
        truth = seen.truth
        if seen.acted == "marathon_batch_done":
            return evolve(card, artifacts=card.artifacts | set(seen.args["artifacts"]))
        if seen.asked or seen.agrees:
            return _asked_or_answered(seen, card)
        if truth.says is Says.START_OVER:
            return evolve(card, artifacts=frozenset(), strays=frozenset())
        if seen.type != "tool_result":
            return card
        if truth.check in card.acceptance and truth.passes:
            card = evolve(card, passed=card.passed.put(truth.check, _contents(seen, card)))
        if truth.does is Does.RUN and truth.paths and marathon_of(line) in AT_WORK:
            scopes = [scope for _, each in self.cards for scope in (*each.scope, *each.added)]
            outside = {path for path in truth.paths if not within(scopes, path)}
            card = evolve(card, strays=card.strays | (outside - card.accepted))
        return card

    def _explain_strays(self, seen: Seen, card: Card) -> Card:
        """A path is no stray once somebody wrote it openly, or put it on a card, or the user added it to one."""
        if not card.strays:
            return card
        happened = seen.passed or seen.type == "tool_result"
        written = seen.truth.paths if happened and seen.truth.does is not Does.RUN else ()
        added = (path for _, each in self.cards for path in each.added)
        claimed = [*written, *added, *(seen.args["scope"] if seen.acted == "marathon_plan" else ())]
        return evolve(card, strays=frozenset(path for path in card.strays if not within(claimed, path)))


def _asked_or_answered(seen: Seen, card: Card) -> Card:
    """A yes is to one question, and covers no more than that showed."""
    if seen.agrees:
        offer = card.offers.get(seen.answered) or Offer()
        return evolve(
            card,
            added=card.added | offer.adds,
            accepted=card.accepted | offer.accepts,
            strays=card.strays - offer.adds - offer.accepts,
        )
    if seen.truth.does is Does.WRITE:
        return evolve(card, offers=card.offers.put(seen.asked, Offer(adds=frozenset(seen.truth.paths))))
    if seen.event.get("name") == "marathon_finish":
        words = _PATH.findall(seen.asked)
        files = (word for word in words if word in card.strays or seen.workspace.digest(word) not in (ABSENT, FOLDER))
        failing = (command for command in card.acceptance if f"`{command}`" in seen.asked)
        return evolve(card, offers=card.offers.put(seen.asked, Offer(accepts=frozenset((*files, *failing)))))
    return card


def _drawn(seen: Seen, earlier: Card | None) -> Card:
    items: list[Any] = seen.args["acceptance"]
    commands = tuple(item["command"] for item in items if isinstance(item, Mapping) and item.get("command"))
    card = Card(tuple(seen.args["scope"]), commands)
    if earlier is None:
        return card
    artifacts = frozenset(path for path in earlier.artifacts if seen.workspace.digest(path) != ABSENT)
    return evolve(card, artifacts=artifacts, passed=earlier.passed if earlier.scope == card.scope else Table())


def _check_gates(seen: Seen, card: Card, line: str) -> None:
    require(5, seen.acted == "marathon_finish", f"“{line}” is done, though nobody finished it")
    for path in sorted(card.artifacts):
        require(5, seen.workspace.digest(path) != ABSENT, f"“{line}” is done without its artifact {path}")
    for command in card.acceptance:
        fresh = card.passed.get(command) == _contents(seen, card)
        waived = command in card.accepted and bool(seen.args.get("unmet"))
        require(5, fresh or waived, f"“{line}” is done, though `{command}` has not passed since the last change")
    require(5, not card.strays, f"“{line}” is done with unapproved changes outside its scope")
    require(5, card.artifacts or card.acceptance or seen.args.get("evidence"), f"“{line}” is done without evidence")


def _contents(seen: Seen, card: Card) -> str:
    workspace = seen.workspace
    paths = sorted({path for scope in card.scope for path in (scope, *workspace.glob(scope, "**"))})
    found = ((path, workspace.digest(path)) for path in paths)
    return digest(*(f"{path} {md5}" for path, md5 in found if md5 not in (ABSENT, FOLDER)))
