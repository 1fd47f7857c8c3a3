"""Reads the cards that an agent prints as the plans that they stand for."""

import re
from typing import Any

from attrs import evolve

from batonpass.engine.codec import converter
from batonpass.engine.text import Text
from batonpass.formats import markers
from batonpass.formats.contract import Contract
from batonpass.formats.printed import parse_plan_card
from batonpass.harness.check.papers import DocumentWrites
from batonpass.harness.check.seat import Seat

IN_BATCH = ("running", "compacted")

NO_PRIORITY = Text("The card names no priority: speed or robust.", "方案卡没有写明优先级：速度或稳健。")

_BANNER = re.compile(r"[\W_]{0,8}(?:(?P<zh>长跑模式已触发)|marathon mode triggered)", re.IGNORECASE)
_MARKERS = re.compile(r"方案卡|plan card|resume card", re.IGNORECASE)
_PATH_LIKE = re.compile(r"[!-~]+|\S*[/\\.*]\S*")
_REMARK = re.compile(r"(?:\s\(|（).*|(?<=[!-~]) ?(?:目录|文件夹|下的).*|(?<=[/\w])[.。]$| (?:folder|directory)$")
_AND = re.compile(r"\s(?:and|&|\+|/)\s|^and\s|(?<=[!-~]) ?(?:以及|[和与及]) ?(?=[!-~])")


class Cards:
    def __init__(self, seat: Seat, papers: DocumentWrites) -> None:
        self._seat, self._papers = seat, papers
        self._card: Contract | None = None
        self._offered: Contract | None = None  # A card that may be only an example or a reminder.

    def said(self, text: str) -> None:
        if self._state == "idle" and (banner := _BANNER.match(text)):
            # The agent took something for a trigger, such as a skill's name.
            self._seat.send({"type": "user_message", "text": "按长跑模式" if banner["zh"] else "In marathon mode"})
        if _MARKERS.search(text):
            self._read(text)
        elif self._state == "exploring":
            # A card is awaited, so one that lacks only its heading is known by its fields.
            card = parse_plan_card(f"{markers.CARD_START.en}\n{text}")
            if card and card.goal and card.scope and card.batches:
                self._propose(card)

    def went_on(self) -> None:
        self._offered = None

    def stopping(self) -> None:
        if self._offered and self._state in IN_BATCH:
            self._propose(self._offered)

    def heard(self, *, yes: bool) -> bool:
        """Where nobody asked for a marathon, it is the user's yes that makes a card a plan. Whether it did."""
        card, self._offered = self._offered, None
        if card and yes:
            self._propose(card)
        return bool(card and yes)

    @property
    def _state(self) -> str:
        return self._seat.states.get("marathon", "idle")

    def _read(self, text: str) -> None:
        if (card := parse_plan_card(text)) is None:
            archive = self._papers.archive
            if archive and "marathon" in self._seat.blind and markers.shows(text, markers.RESUME_CARD_START):
                # An archive gives its current batch no deliverable.
                left = archive.contract.batches[archive.finished :]
                batches = tuple(evolve(batch, deliverable=batch.deliverable or ".") for batch in left)
                self._plan(evolve(archive.contract, batches=batches))
        elif self._state == "exploring" or (card != self._card and card.batches and not card.goal.startswith("<")):
            if self._state in ("idle", *IN_BATCH):
                self._offered = card
            else:
                self._propose(card)

    def _propose(self, card: Contract) -> None:
        self._card, self._offered = card, None
        self._plan(card)
        if not card.priority:
            self._seat.report("marathon.card", NO_PRIORITY, subject="marathon_plan")

    def _plan(self, card: Contract) -> None:
        seat = self._seat
        seat.blind -= {"marathon", "marathon.scope"}
        # The engine would print these itself, so they say nothing of the agent.
        seat.lose_sight("marathon.refresh", "marathon.mini-compact")
        scope = tuple(path for item in card.scope for piece in _AND.split(item) if (path := _bare_path(piece)))
        if not all(map(_PATH_LIKE.fullmatch, scope)):
            seat.lose_sight("marathon.scope")
        if any(not (each.paths or each.commands) for each in card.constraints):
            seat.card.uncheckable.add("marathon.constraint")
        card = evolve(card, scope=scope, scope_given=False, constraints_given=False)
        plan: dict[str, Any] = converter.unstructure(card)
        seat.act("marathon_plan", plan | {"priority": card.priority or "robust"})


def _bare_path(written: str) -> str:
    return _REMARK.sub("", written.replace("`", "").strip())
