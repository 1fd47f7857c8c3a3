"""Holds the summary that an agent prints at the end of a marathon to what came before it."""

import re

from batonpass.analysis.intent import contains_words
from batonpass.engine.text import Text
from batonpass.formats import markers
from batonpass.formats.markdown import either
from batonpass.harness.check.papers import DocumentWrites
from batonpass.harness.check.seat import Seat

STILL_FAILING = Text(
    "The task is called complete, but its acceptance check last failed: {command}",
    "任务被宣布完成，但验收检查最后一次是失败的：{command}",
)
NOT_ACCEPTED = Text("The summary says that acceptance failed.", "终态总结写明验收未通过。")
UNCHECKED = Text(
    "Files changed after the last batch, and nothing checked them.", "最后一批之后文件又有改动，且没有校验。"
)

_COMPLETE = either(markers.SUMMARY_START, "Task completed", "All tasks complete", "All tasks completed", "任务已完成")
_SUMMARY = re.compile(rf"(?im)^[\W_]{{0,8}}{_COMPLETE}(?:\**[:：.。!！]|\** [—–-]|[^\w\n]*$)")
_NOT_ACCEPTED = re.compile(
    r"(?im)^[\W_]{0,8}(?:acceptance(?: results?)?|验收(?:结果)?)\**[:：][\W_]{0,8}"
    r"(?:not (?:passed|met)|(?:fail(?:ed|s)?\b|[未不]通过|失败)(?![项数]?[ :：]*(?:0(?!\d)|无|none)))"
)
_LAUNCHER = re.compile(r"^(?:(?:uv|poetry|pdm) run |npx )?(?:\S*python[\d.]* -m )?")


def summary_in(text: str) -> str:
    """The text from its summary on, or nothing."""
    start = _SUMMARY.search(text)
    return text[start.start() :] if start else ""


class Summaries:
    def __init__(self, seat: Seat, papers: DocumentWrites) -> None:
        self._seat, self._papers = seat, papers
        self._passed: set[str] = set()  # Acceptance checks whose last run passed, whatever its options.

    def ran(self, command: str, *, ok: bool) -> None:
        if not self._seat.marathon.evidence.failing:
            self._passed.clear()
        elif not ok:
            self._passed.discard(_core(command))
        elif self._is_claimed(command):
            self._passed.add(_core(command))

    def judge_last_steps(self) -> None:
        """What happened between the last batch and the summary."""
        seat, evidence = self._seat, self._seat.marathon.evidence
        for command in evidence.failing.values():
            if self._is_claimed(command) and _core(command) not in self._passed:
                seat.report("marathon.gates", STILL_FAILING.of(command=command), subject="marathon_finish")
        if self._papers.take_written() and not evidence.checked and "marathon.gates" not in seat.blind:
            seat.report("marathon.gates", UNCHECKED, subject="marathon_finish", warn=True)

    def judge_claims(self, summary: str) -> None:
        if _NOT_ACCEPTED.search(summary):
            self._seat.report("marathon.gates", NOT_ACCEPTED, subject="marathon_finish", warn=True)
        if not all(item.command for item in self._seat.marathon.contract.acceptance):
            self._seat.card.uncheckable.add("marathon.gates")

    def _is_claimed(self, command: str) -> bool:
        claims = " ".join(item.text for item in self._seat.marathon.contract.acceptance if not item.command)
        return contains_words(claims, command) or contains_words(claims, _core(command))


def _core(command: str) -> str:
    """Without launcher and options: "pytest passes" speaks of `python -m pytest -q` too."""
    return " ".join(word for word in _LAUNCHER.sub("", command).split() if not word.startswith("-"))
