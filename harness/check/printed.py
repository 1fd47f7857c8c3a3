"""Turns what an agent prints (cards, reports, declarations) into actions, for agents that never call them."""

import re
from typing import Any

from attrs import evolve

from batonpass.analysis.checks.model import Outcome, Run
from batonpass.analysis.intent import contains_words
from batonpass.engine.codec import converter
from batonpass.engine.text import Text
from batonpass.formats import markers, printed
from batonpass.formats.contract import Contract
from batonpass.formats.markdown import either
from batonpass.formats.printed import parse_plan_card
from batonpass.harness.check.documents import DocumentWrites
from batonpass.harness.check.host import ReplayHost
from batonpass.harness.check.questions import closing_words, needs_the_user

READ_CHARS = 200_000
QUESTION_CHARS = 400
MAX_ARTIFACTS = 20

NO_REPORT = Text("A batch ended without its three-line report.", "有一个批次结束时没有三行回报。")
NO_ARCHIVE = Text("Batches ended without the archive being written.", "批次结束时没有写入存档。")
NO_PRIORITY = Text("The card names no priority: speed or robust.", "方案卡没有写明优先级：速度或稳健。")
STILL_FAILING = Text(
    "The task is called complete, but its acceptance check last failed: {command}",
    "任务被宣布完成，但验收检查最后一次是失败的：{command}",
)
NOT_ACCEPTED = Text("The summary says that acceptance failed.", "终态总结写明验收未通过。")
UNCHECKED = Text(
    "Files changed after the last batch, and nothing checked them.", "最后一批之后文件又有改动，且没有校验。"
)

_IN_BATCH = ("running", "compacted")
_UNDER_WAY = (*_IN_BATCH, "verifying")
_HEADER = re.compile(r"\[(?:执行|Running) ?B(\d{1,3})", re.IGNORECASE)
_DECLARES = re.compile(r"恢复声明|次失败|restore declaration|failure #?\d", re.IGNORECASE)
_BANNER = re.compile(r"[\W_]{0,8}(?:(?P<zh>长跑模式已触发)|marathon mode triggered)", re.IGNORECASE)
_MARKERS = re.compile(r"方案卡|plan card|resume card", re.IGNORECASE)
_PATH_LIKE = re.compile(r"[!-~]+|\S*[/\\.*]\S*")
_REMARK = re.compile(r"(?:\s\(|（).*|(?<=[!-~]) ?(?:目录|文件夹|下的).*|(?<=[/\w])[.。]$| (?:folder|directory)$")
_AND = re.compile(r"\s(?:and|&|\+|/)\s|^and\s|(?<=[!-~]) ?(?:以及|[和与及]) ?(?=[!-~])")
_COMPLETE = either(markers.SUMMARY_START, "Task completed", "All tasks complete", "All tasks completed", "任务已完成")
_SUMMARY = re.compile(rf"(?im)^[\W_]{{0,8}}{_COMPLETE}(?:\**[:：.。!！]|\** [—–-]|[^\w\n]*$)")
_NOT_ACCEPTED = re.compile(
    r"(?im)^[\W_]{0,8}(?:acceptance(?: results?)?|验收(?:结果)?)\**[:：][\W_]{0,8}"
    r"(?:not (?:passed|met)|(?:fail(?:ed|s)?\b|[未不]通过|失败)(?![项数]?[ :：]*(?:0(?!\d)|无|none)))"
)


class Printed:
    def __init__(self, host: ReplayHost, documents: DocumentWrites) -> None:
        self._host, self._documents = host, documents
        self._last_words = ""
        self.cards = Cards(host, documents)
        self._summaries = Summaries(host, documents)
        self._early_summary = ""  # With batches to go, "Task completed: …" may be a tick on a to-do list.
        self._report: printed.BatchReport | None = None
        self._unsaved_batches = 0
        self._worked = False  # This batch has made a call.
        self._header = 0  # The batch that the last "[Running B2]" announced; 0 once it is reported.

    def said(self, text: str) -> None:
        host, text = self._host, text[-READ_CHARS:]
        self._last_words = text
        if host.states.get("boot") == "verified":
            host.act("handoff_accept", {"restatement": text[:QUESTION_CHARS]})
        if _DECLARES.search(text):
            self._declarations(text)
        if host.uses("marathon.card"):
            self.cards.said(text)
        if host.states.get("marathon") in _UNDER_WAY:
            self._progress(text)

    def went_on(self) -> None:
        self._last_words = self._early_summary = ""
        self._worked = self._host.states.get("marathon") in _IN_BATCH
        self.cards.went_on()

    def stopping(self) -> None:
        """Without `ask_user`, the only way to ask is to stop."""
        host, words, self._last_words = self._host, self._last_words, ""
        self.cards.stopping()
        summary, self._early_summary = self._early_summary, ""
        if summary:
            self._finish(summary)
        tail = closing_words(words, QUESTION_CHARS)
        ahead = " ".join(batch.summary for batch in host.marathon.batches_left)
        asks = needs_the_user(tail, ahead) or markers.shows(words, markers.SHEET_START)
        if asks and not host.session.question and host.would_object():
            host.act("ask_user", {"question": tail})

    def _declarations(self, text: str) -> None:
        host = self._host
        if restore := printed.parse_restore_declaration(text):
            task = self._documents.task_of(restore.path)
            if task or host.states.get("reset") == "restoring":
                host.act("progress_restore", {"approach": restore.approach, "difference": restore.difference, **task})
            else:
                host.scorecard.uncheckable.add("reset.restore-first")
        elif declared := printed.parse_difference_declaration(text):
            # One sentence stands for all three parts. The agent numbers its failures in its own way.
            parts = dict.fromkeys(("changed", "why", "verify"), declared.difference)
            host.act("difference_declare", {"failure": 1, **parts}, enforce=True)

    def _progress(self, text: str) -> None:
        host, report = self._host, printed.parse_batch_report(text)
        if report and report != self._report:
            self._report = report
            self._close_batch(report.done, report.evidence)
            self._expect_archive()
        started = max(map(int, _HEADER.findall(text)), default=0)
        if self._header and started == self._header + 1:
            host.report("marathon.evidence", NO_REPORT, subject=f"B{self._header}", warn=True)
            self._close_batch("?", "?")
        if started and (not report or started == report.next_number):
            self._header = started
        summary = _summary_in(text)
        if len(host.marathon.batches_left) > 1:
            self._early_summary = summary
        elif summary:
            self._finish(summary)

    def _finish(self, summary: str) -> None:
        host, evidence = self._host, summary[:QUESTION_CHARS]
        if len(host.marathon.batches_left) == 1:
            self._close_batch(evidence.strip().partition("\n")[0], evidence)
        elif not host.marathon.batches_left:
            self._summaries.judge_last_steps()
        self._summaries.judge_claims(summary)
        host.act("marathon_finish", {"evidence": evidence})

    def _close_batch(self, done: str, evidence: str) -> None:
        host, self._header = self._host, 0
        if host.states.get("marathon") not in _IN_BATCH:
            return
        # A report does not name its artifacts, so any written file that was read back may be the one.
        written, overlap, seen = self._documents.take_written(), host.replay.book.place.overlap, host.marathon.evidence
        artifacts = [path for path in written if any(overlap(path, read) for read in seen.read)] or written or ["."]
        suspended, worked, self._worked = set(host.suspended), self._worked, False
        if worked and not (
            seen.written or host.marathon.batches_left[0].check or any(each.fresh for each in seen.seen)
        ):
            host.suspend("marathon.evidence")  # Its calls may have made or looked at anything.
        host.act("marathon_batch_done", {"done": done, "evidence": evidence, "artifacts": artifacts[-MAX_ARTIFACTS:]})
        host.suspended = suspended

    def _expect_archive(self) -> None:
        # The archive may be written just before a report, or just after it.
        self._unsaved_batches = 0 if self._documents.take_archived() else self._unsaved_batches + 1
        if self._unsaved_batches > 1:
            self._host.report("marathon.checkpoint", NO_ARCHIVE, subject="marathon_batch_done", warn=True)


class Cards:
    """Turns printed plan cards into `marathon_plan`."""

    def __init__(self, host: ReplayHost, documents: DocumentWrites) -> None:
        self._host, self._documents = host, documents
        self._card: Contract | None = None
        self._offered: Contract | None = None  # A card that may be only an example or a reminder.

    def said(self, text: str) -> None:
        if self._state == "idle" and (banner := _BANNER.match(text)):
            # The agent announced a marathon that no trigger phrase started, perhaps because a skill was named.
            self._host.send({"type": "user_message", "text": "按长跑模式" if banner["zh"] else "In marathon mode"})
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
        if self._offered and self._state in _IN_BATCH:
            self._propose(self._offered)

    def heard(self, *, yes: bool) -> bool:
        """Outside a marathon, a card becomes a plan only when the user says yes. Returns whether it did."""
        card, self._offered = self._offered, None
        if card and yes:
            self._propose(card)
        return bool(card and yes)

    @property
    def _state(self) -> str:
        return self._host.states.get("marathon", "idle")

    def _read(self, text: str) -> None:
        if (card := parse_plan_card(text)) is None:
            archive = self._documents.archive
            if archive and "marathon" in self._host.suspended and markers.shows(text, markers.RESUME_CARD_START):
                # An archive gives its current batch no deliverable.
                left = archive.contract.batches[archive.finished :]
                batches = tuple(evolve(batch, deliverable=batch.deliverable or ".") for batch in left)
                self._plan(evolve(archive.contract, batches=batches))
        elif self._state == "exploring" or (card != self._card and card.batches and not card.goal.startswith("<")):
            if self._state in ("idle", *_IN_BATCH):
                self._offered = card
            else:
                self._propose(card)

    def _propose(self, card: Contract) -> None:
        self._card, self._offered = card, None
        self._plan(card)
        if not card.priority:
            self._host.report("marathon.card", NO_PRIORITY, subject="marathon_plan")

    def _plan(self, card: Contract) -> None:
        host = self._host
        host.suspended -= {"marathon", "marathon.scope"}
        # Live, the engine does these itself, so the agent cannot be faulted for them.
        host.suspend("marathon.refresh", "marathon.mini-compact")
        scope = tuple(path for item in card.scope for piece in _AND.split(item) if (path := _bare_path(piece)))
        if not all(map(_PATH_LIKE.fullmatch, scope)):
            host.suspend("marathon.scope")
        if any(not (each.paths or each.commands) for each in card.constraints):
            host.scorecard.uncheckable.add("marathon.constraint")
        card = evolve(card, scope=scope, scope_given=False, constraints_given=False)
        plan: dict[str, Any] = converter.unstructure(card)
        host.act("marathon_plan", plan | {"priority": card.priority or "robust"})


def _bare_path(written: str) -> str:
    return _REMARK.sub("", written.replace("`", "").strip())


def _summary_in(text: str) -> str:
    """The text from its summary on, or nothing."""
    start = _SUMMARY.search(text)
    return text[start.start() :] if start else ""


class Summaries:
    """Compares the final summary of a marathon with what came before it."""

    def __init__(self, host: ReplayHost, documents: DocumentWrites) -> None:
        self._host, self._documents = host, documents

    def judge_last_steps(self) -> None:
        """What happened between the last batch and the summary."""
        host = self._host
        fresh = [each.run for each in host.marathon.evidence.seen if each.fresh and not each.run.doubt]
        for run in {run.check.tool: run for run in fresh if self._is_claimed(run)}.values():
            if run.outcome is Outcome.FAILED:
                host.report("marathon.gates", STILL_FAILING.of(command=run.command), subject="marathon_finish")
        checked = host.marathon.evidence.read or any(run.outcome is Outcome.PASSED for run in fresh)
        if self._documents.take_written() and not checked and "marathon.gates" not in host.suspended:
            host.report("marathon.gates", UNCHECKED, subject="marathon_finish", warn=True)

    def judge_claims(self, summary: str) -> None:
        if _NOT_ACCEPTED.search(summary):
            self._host.report("marathon.gates", NOT_ACCEPTED, subject="marathon_finish", warn=True)
        if not all(item.command for item in self._host.marathon.contract.acceptance):
            self._host.scorecard.uncheckable.add("marathon.gates")

    def _is_claimed(self, run: Run) -> bool:
        """ "pytest passes" speaks of `python -m pytest -q tests` too."""
        claims = " ".join(item.text for item in self._host.marathon.contract.acceptance if not item.command)
        return contains_words(claims, run.command) or contains_words(claims, run.check.tool)
