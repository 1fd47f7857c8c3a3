"""A call has one status and one output. This tells how much of them is each check's."""

import re
from functools import cached_property

from batonpass.analysis.checks.forms import TASK_RUNNER, Form
from batonpass.analysis.checks.model import Check, Kind
from batonpass.analysis.checks.streams import PIPE_STATUS, could_print_a_summary, is_harmless, readers_of
from batonpass.analysis.checks.summaries import Reading, Summary
from batonpass.analysis.checks.tools import prints
from batonpass.analysis.shell.model import Part
from batonpass.engine.values import frozen


@frozen
class Share:
    status: int | None  # None if no status says anything of it.
    owns_status: bool  # No other part can have caused that status.
    summaries: list[Summary]  # Those that it may have printed.
    mixed: bool  # Another part may have printed one of them.


@frozen
class Sharing:
    """Parts are known by their place in `parts`."""

    parts: tuple[Part, ...]
    checks: dict[int, list[Check]]
    status: int | None
    reading: Reading

    @cached_property
    def shares(self) -> dict[int, Share]:
        return {at: self._share(at) for at in self.checks}

    @cached_property
    def readers(self) -> set[int]:
        """The parts that take a check's output."""
        return {reader for at in self.checks for reader in readers_of(at, self.parts)}

    def _share(self, at: int) -> Share:
        status, suspects = self._status_of(at)
        summaries, shared = self._summaries_of(at)
        if status == 0 and at != max(self.checks):  # So a task runner's complaint is about a later check.
            summaries = [found for found in summaries if found.form.tool != TASK_RUNNER]
        owns_status = [other for other in suspects if not is_harmless(self.parts[other])] == [at]
        return Share(status, owns_status, summaries, shared or self._others_could_print)

    def _status_of(self, at: int) -> tuple[int | None, list[int]]:
        """The status that bears on that part, and the parts that can have caused it."""
        if text := self.parts[at].status_echo:
            return self._echoed_status(at, text, "$?")
        if text := self._pipe_status_echo(at):
            return self._echoed_status(at, text, PIPE_STATUS)[0], [at]
        fallible = [other for other, part in enumerate(self.parts) if not is_harmless(part)]
        suspects = [other for other in fallible if self.parts[other].proven] or fallible
        bears = at in suspects if self.status else self.parts[at].proven
        return (self.status, suspects) if bears else (None, [])

    def _pipe_status_echo(self, at: int) -> str:
        """Only of a pipeline that opens the command: a later one may not have run."""
        readers = readers_of(at, self.parts)
        after = self.parts[at + len(readers) + 1 :]
        name, *args = (after and after[0].words) or ("",)
        is_piped = at == 0 and self.parts[at].stdout.startswith("|") and not self.parts[at].stdin
        return " ".join(args) if is_piped and name == "echo" and PIPE_STATUS in " ".join(args) else ""

    def _echoed_status(self, at: int, text: str, variable: str) -> tuple[int | None, list[int]]:
        """As `echo "exit=$?"` printed it. Each such echo must have printed just one line."""
        before, _, after = map(re.escape, text.partition(variable))
        shown = re.findall(rf"(?m)^{before}(\d{{1,3}}){after}$", self.reading.text)
        echoes = [other for other, part in enumerate(self.parts) if " ".join(part.words) == f"echo {text}"]
        number = sum(echo < at for echo in echoes)
        if len(shown) != len(echoes) or number == len(echoes):
            return None, []
        since_last_echo = range(echoes[number - 1] if number else 0, echoes[number])
        return int(shown[number]), [other for other in since_last_echo if self.parts[other].status_echo]

    def _summaries_of(self, at: int) -> tuple[list[Summary], bool]:
        """Those that it may have printed, and whether another check may have printed one of them."""
        forms = {form for form, places in self._printers.items() if at in places}
        summaries = [found for found in self.reading.summaries if found.form in forms]
        rivals = sorted({place for form in forms if form.tool != TASK_RUNNER for place in self._printers[form]})
        ends = [found.end for found in summaries if found.form.closes and found.form.is_total]
        if len(rivals) < 2 or len(ends) != len(rivals):
            return summaries, len(rivals) > 1
        turn, bounds = rivals.index(at), [0, *ends[:-1], len(self.reading.text)]  # Each printed one, in turn.
        return [found for found in summaries if bounds[turn] <= found.start < bounds[turn + 1]], False

    @cached_property
    def _printers(self) -> dict[Form, set[int]]:
        """For each form in the output, the checks that may have printed it."""
        checks = [(at, check) for at, found in self.checks.items() for check in found]
        tasks = [(at, check) for at, check in checks if not prints(check)]  # They may run any tool.
        printers = {}
        for form in {found.form for found in self.reading.summaries}:
            own = {at for at, check in checks if _is_its_own(form, check)}
            alike = {at for at, task in tasks if form.kind and (task.kind is Kind.TEST) == (form.kind is Kind.TEST)}
            printers[form] = own | alike or {at for at, _ in tasks}
        return printers

    @cached_property
    def _others_could_print(self) -> bool:
        """Something that is neither a check nor a plain filter of one."""
        filters = {reader for reader in self.readers if not self.parts[reader].runs}
        others = set(range(len(self.parts))) - self.checks.keys() - filters
        return could_print_a_summary(others, self.parts)


def _is_its_own(form: Form, check: Check) -> bool:
    own = prints(check)
    borrowed = {"cargo": "cargo build", "nextest": "cargo build", "dotnet": "dotnet build", "mocha": "node"}
    return bool(own) and (form.tool in (own, borrowed.get(own)) or (not form.tool and check.kind is Kind.TEST))
