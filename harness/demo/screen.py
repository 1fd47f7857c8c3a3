"""Prints the story: who speaks on the left, what they say on the right."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text as Styled

from batonpass.engine.text import Text, spoken
from batonpass.engine.verdicts import Decision, Verdict

USER = Text("You", "你")
ENGINE = Text("batonpass")
CLOCK = Text("Clock", "时钟")
REFUSED = Text("refused", "拒绝")
_SPEAKER_WIDTH = 9


class Screen:
    def __init__(self, console: Console, language: str) -> None:
        self.console = console
        self.language = language
        self._chapters = 0
        self._after_gap = False

    def chapter(self, title: Text) -> None:
        self._chapters += 1
        self._gap()
        self.console.rule(Styled(f"{self._chapters}. {title[self.language]}", "bold"), align="left", style="dim")

    def narrate(self, text: Text) -> None:
        self._gap()
        self.console.print(Styled(text[self.language]))
        self.console.print()
        self._after_gap = True

    def paragraph(self, text: Text, *, gap: bool = False) -> None:
        """As `narrate`, without the empty lines around it."""
        self._after_gap = False
        self.console.print(Styled("\n" * gap + text[self.language]))

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """The steps inside are taken and checked, but not printed."""
        with self.console.capture():
            yield

    def line(self, speaker: Text | str, text: Text | str, style: str = "") -> None:
        self._row(speaker, Styled(spoken(text, self.language), style), style)

    def outcome(self, text: str, *, ok: bool) -> None:
        self.line("", f"{'✓' if ok else '✗'} {text}", "green" if ok else "red")

    def engine(self, text: str) -> None:
        if text:
            self._row(ENGINE, Styled(text.strip()), "cyan", bar="│")

    def decision(self, decision: Decision) -> None:
        """Its refusals, and what the user is told."""
        for finding in decision.findings:
            if finding.verdict is Verdict.DENY:
                heading = " · ".join(filter(None, (REFUSED[self.language], finding.rule, finding.code)))
                self._row(ENGINE, Styled.assemble((heading, "bold red"), "\n", finding.message), "red", bar="│")
        self.engine(decision.to_user)

    def _gap(self) -> None:
        if not self._after_gap:
            self.console.print()
        self._after_gap = False

    def _row(self, speaker: Text | str, text: Styled, style: str, bar: str = "") -> None:
        self._after_gap = False
        name = Styled(spoken(speaker, self.language), f"bold {style}")
        margin = Styled(f"{bar} " if bar else "", style)
        width = max(20, self.console.width - _SPEAKER_WIDTH - 2 - len(margin))
        for wrapped in text.wrap(self.console, width, overflow="fold"):
            name.align("right", _SPEAKER_WIDTH)
            line = Styled.assemble(name, "  ", margin, wrapped)
            line.rstrip()
            self.console.print(line, soft_wrap=True)
            name = Styled()
