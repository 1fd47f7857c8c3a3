"""Reads what an agent prints, when it follows the protocols as a prompt, as the actions that it stands for."""

import re
from typing import Any

from batonpass.engine.codec import converter
from batonpass.engine.text import Text
from batonpass.engine.values import evolve
from batonpass.harness.check.papers import Papers
from batonpass.harness.check.seat import Seat
from batonpass.machines.documents import markers, printed
from batonpass.machines.documents.contract import Contract
from batonpass.machines.documents.markdown import either

READ_CHARS = 200_000
QUESTION_CHARS = 400
MAX_ARTIFACTS = 20

NO_PRIORITY = Text("The card names no priority: speed or robust.", "方案卡没有写明优先级：速度或稳健。")
NO_REPORT = Text("A batch ended without its three-line report.", "有一个批次结束时没有三行回报。")
NO_ARCHIVE = Text("Batches ended without the archive being written.", "批次结束时没有写入存档。")

_IN_BATCH = ("running", "compacted")
_HEADER = re.compile(r"\[(?:执行|Running) ?B(\d{1,3})", re.IGNORECASE)
_SUMMARY = re.compile(rf"^[\W_]{{0,8}}{either(markers.SUMMARY_START)}\**[:：]", re.IGNORECASE | re.MULTILINE)
_MARKERS = re.compile(r"方案卡|恢复声明|次失败|plan card|resume card|restore declaration|failure #?\d", re.IGNORECASE)
_PATH_LIKE = re.compile(r"[!-~]+|\S*[/\\.*]\S*")
_QUESTION = re.compile(
    r"[?？]|请(?:您|你)?(?:确认|提供|告诉|指示|选择|回复)|是否|please (?:confirm|advise|tell|choose)", re.IGNORECASE
)
# Asking for leave to go on is the very stop that a marathon rules out.
_ONLY_TO_GO_ON = re.compile(
    r"(?:(?:shall|should|can|may) (?:I|we)|me to) (?:continue|proceed|go on|move on|keep going)"
    r"(?: (?:with|to) (?:the )?(?:next \w+|rest|B\d+|batch \d+))?\?|继续(?:执行)?\s?(?:B\d+|下一\w{1,2})?\s?吗?[?？]",
    re.IGNORECASE,
)


class Printed:
    def __init__(self, seat: Seat, papers: Papers) -> None:
        self._seat, self._papers = seat, papers
        self._last_words = ""
        self._card: Contract | None = None
        self._report: printed.BatchReport | None = None
        self._unsaved_batches = 0
        self._header = 0  # The batch that the last header began, until it is reported.

    def said(self, text: str) -> None:
        seat, text = self._seat, text[-READ_CHARS:]
        self._last_words = text
        if seat.states.get("boot") == "verified":
            seat.act("handoff_accept", {"restatement": text[:QUESTION_CHARS]})
        if _MARKERS.search(text):
            self._declarations(text)
            self._cards(text)
        if seat.states.get("marathon") in (*_IN_BATCH, "verifying"):
            self._progress(text)

    def went_on(self) -> None:
        self._last_words = ""

    def stopping(self) -> None:
        """Without `ask_user`, the only way to ask is to stop."""
        seat, words, self._last_words = self._seat, self._last_words, ""
        tail = words[-QUESTION_CHARS:]
        asks = (_QUESTION.search(tail) and not _ONLY_TO_GO_ON.search(tail)) or _shows(words, markers.SHEET_START)
        if asks and not seat.session.question and seat.would_object():
            seat.act("ask_user", {"question": tail})

    def _declarations(self, text: str) -> None:
        seat = self._seat
        if restore := printed.parse_restore_declaration(text):
            task = self._papers.task_of(restore.path)
            if task or seat.states.get("reset") == "restoring":
                seat.act("progress_restore", {"approach": restore.approach, "difference": restore.difference, **task})
            else:
                seat.card.uncheckable.add("reset.restore-first")
        elif declared := printed.parse_difference_declaration(text):
            # One sentence stands for all three parts. The agent numbers its failures in its own way.
            parts = dict.fromkeys(("changed", "why", "verify"), declared.difference)
            seat.act("difference_declare", {"failure": 1, **parts}, enforce=True)

    def _cards(self, text: str) -> None:
        seat, card = self._seat, printed.parse_plan_card(text)
        state = seat.states.get("marathon", "idle")
        if card is None:
            archive = self._papers.archive
            if archive and "marathon" in seat.blind and _shows(text, markers.RESUME_CARD_START):
                self._plan(evolve(archive.contract, batches=archive.contract.batches[archive.finished :]))
        elif state == "exploring" or (card != self._card and card.batches and not card.goal.startswith("<")):
            self._card = card
            self._plan(card)
            if not card.priority:
                seat.report("marathon.card", NO_PRIORITY, subject="marathon_plan")

    def _plan(self, card: Contract) -> None:
        seat = self._seat
        seat.blind -= {"marathon", "marathon.scope"}
        # The engine would print these itself, so they say nothing of the agent.
        seat.lose_sight("marathon.refresh", "marathon.mini-compact")
        if not all(_PATH_LIKE.fullmatch(path) for path in card.scope):
            seat.lose_sight("marathon.scope")
        plan: dict[str, Any] = converter.unstructure(evolve(card, scope_given=False, constraints_given=False))
        seat.act("marathon_plan", plan | {"priority": card.priority or "robust"})

    def _progress(self, text: str) -> None:
        seat, report = self._seat, printed.parse_batch_report(text)
        if report and report != self._report:
            self._report = report
            self._close_batch(report.done, report.evidence)
            self._expect_archive()
        started = max(map(int, _HEADER.findall(text)), default=0)
        if self._header and started == self._header + 1:
            seat.report("marathon.evidence", NO_REPORT, subject=f"B{self._header}", warn=True)
            self._close_batch("?", "?")
        if started and (not report or started == report.next_number):
            self._header = started
        if summary := _SUMMARY.search(text):
            if len(seat.marathon.batches_left) == 1:
                self._close_batch(summary[0], text[summary.end() :][:QUESTION_CHARS] or "?")
            seat.act("marathon_finish", {"evidence": text[summary.start() :][:QUESTION_CHARS]})

    def _close_batch(self, done: str, evidence: str) -> None:
        seat, self._header = self._seat, 0
        if seat.states.get("marathon") not in _IN_BATCH:
            return
        artifacts = self._papers.take_written() or [seat.marathon.batches_left[0].deliverable or "."]
        seat.act("marathon_batch_done", {"done": done, "evidence": evidence, "artifacts": artifacts[-MAX_ARTIFACTS:]})

    def _expect_archive(self) -> None:
        # The archive may be written just before a report, or just after it.
        self._unsaved_batches = 0 if self._papers.take_archived() else self._unsaved_batches + 1
        if self._unsaved_batches > 1:
            self._seat.report("marathon.checkpoint", NO_ARCHIVE, subject="marathon_batch_done", warn=True)


def _shows(text: str, marker: Text) -> bool:
    return any(marker[language].strip("-").casefold() in text.casefold() for language in ("en", "zh"))
