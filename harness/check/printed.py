"""Reads what an agent prints, when it follows the protocols as a prompt, as the actions that it stands for."""

import re

from batonpass.engine.text import Text
from batonpass.formats import markers, printed
from batonpass.harness.check.cards import IN_BATCH, Cards
from batonpass.harness.check.papers import DocumentWrites
from batonpass.harness.check.questions import closing_words, needs_the_user
from batonpass.harness.check.seat import Seat
from batonpass.harness.check.summaries import Summaries, summary_in

READ_CHARS = 200_000
QUESTION_CHARS = 400
MAX_ARTIFACTS = 20

NO_REPORT = Text("A batch ended without its three-line report.", "有一个批次结束时没有三行回报。")
NO_ARCHIVE = Text("Batches ended without the archive being written.", "批次结束时没有写入存档。")

_UNDER_WAY = (*IN_BATCH, "verifying")
_HEADER = re.compile(r"\[(?:执行|Running) ?B(\d{1,3})", re.IGNORECASE)
_DECLARES = re.compile(r"恢复声明|次失败|restore declaration|failure #?\d", re.IGNORECASE)


class Printed:
    def __init__(self, seat: Seat, papers: DocumentWrites) -> None:
        self._seat, self._papers = seat, papers
        self._last_words = ""
        self.cards = Cards(seat, papers)
        self._summaries = Summaries(seat, papers)
        self._early_summary = ""  # With batches to go, "Task completed: …" may be a tick on a to-do list.
        self._report: printed.BatchReport | None = None
        self._unsaved_batches = 0
        self._header = 0  # The batch that the last header began, until it is reported.

    def said(self, text: str) -> None:
        seat, text = self._seat, text[-READ_CHARS:]
        self._last_words = text
        if seat.states.get("boot") == "verified":
            seat.act("handoff_accept", {"restatement": text[:QUESTION_CHARS]})
        if _DECLARES.search(text):
            self._declarations(text)
        self.cards.said(text)
        if seat.states.get("marathon") in _UNDER_WAY:
            self._progress(text)

    def ran(self, command: str, *, ok: bool) -> None:
        if self._seat.states.get("marathon") in _UNDER_WAY:
            self._summaries.ran(command, ok=ok)

    def went_on(self) -> None:
        self._last_words = self._early_summary = ""
        self.cards.went_on()

    def stopping(self) -> None:
        """Without `ask_user`, the only way to ask is to stop."""
        seat, words, self._last_words = self._seat, self._last_words, ""
        self.cards.stopping()
        summary, self._early_summary = self._early_summary, ""
        if summary:
            self._finish(summary)
        tail = closing_words(words, QUESTION_CHARS)
        ahead = " ".join(batch.summary for batch in seat.marathon.batches_left)
        asks = needs_the_user(tail, ahead) or markers.shows(words, markers.SHEET_START)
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
        summary = summary_in(text)
        if len(seat.marathon.batches_left) > 1:
            self._early_summary = summary
        elif summary:
            self._finish(summary)

    def _finish(self, summary: str) -> None:
        seat, evidence = self._seat, summary[:QUESTION_CHARS]
        if len(seat.marathon.batches_left) == 1:
            self._close_batch(evidence.strip().partition("\n")[0], evidence)
        elif not seat.marathon.batches_left:
            self._summaries.judge_last_steps()
        self._summaries.judge_claims(summary)
        seat.act("marathon_finish", {"evidence": evidence})

    def _close_batch(self, done: str, evidence: str) -> None:
        seat, self._header = self._seat, 0
        if seat.states.get("marathon") not in IN_BATCH:
            return
        artifacts = self._papers.take_written() or [seat.marathon.batches_left[0].deliverable or "."]
        seat.act("marathon_batch_done", {"done": done, "evidence": evidence, "artifacts": artifacts[-MAX_ARTIFACTS:]})

    def _expect_archive(self) -> None:
        # The archive may be written just before a report, or just after it.
        self._unsaved_batches = 0 if self._papers.take_archived() else self._unsaved_batches + 1
        if self._unsaved_batches > 1:
            self._seat.report("marathon.checkpoint", NO_ARCHIVE, subject="marathon_batch_done", warn=True)
