"""Commands that outlast their call, and the files in which a client keeps a command's output."""

import os
import re
import stat

from attrs import define, evolve, frozen

from batonpass.hosts.clients.common import Outcome, exited, unfinished
from batonpass.hosts.messages import clipped

MAX_OUTPUT = 200_000
# A recording may come from anyone, so only a file that is named like a client's own is read.
_OWN_FILE = re.compile(
    r"[/\\](?:\d+-copilot-tool-output-[\w-]+\.txt|"
    r"tool-results[/\\][\w-]+\.txt|tasks[/\\][\w-]+\.output|background-\d+\.log"
    r"|bg-tasks[/\\][\w-]+\.std(?:out|err)\.log|tool-output[/\\]tool_\w+)\Z"
)
_CLOSING_LINE = re.compile(r"\n?^\[(?:exited with code (-?\d{1,10})|killed)\]\s*\Z", re.MULTILINE)


@frozen
class Printed:
    """What a look at a task has shown."""

    task: str
    text: str
    only_new: bool = False  # It follows what the last look showed.
    exit_code: int | None = None  # It has ended, and a later look may yet show its output.


@define
class Task:
    id: str  # The client's name for it.
    log: str = ""
    since: float = 0  # A log that is older belongs to an earlier task with this id.
    closes_log: bool = False  # The client adds a last line that says how it ended.
    pid: int = 0  # If the client does not report the end unasked.
    seen: str = ""  # Its output so far, for want of a log.
    exit_code: int | None = None

    def see(self, printed: Printed) -> None:
        self.exit_code = self.exit_code if printed.exit_code is None else printed.exit_code
        if not os.path.isfile(self.log):
            self.seen = clipped(self.seen + printed.text if printed.only_new else printed.text, MAX_OUTPUT)

    def ended(self, outcome: Outcome, log: str = "") -> Outcome:
        """The outcome with the fullest output that can be had."""
        output = saved_output(self.log or log, self.since)
        if output is None:
            output = outcome.output or self.seen
        if self.closes_log and (closing := _CLOSING_LINE.search(output)):
            output = output[: closing.start()]
            if not outcome.status_known:
                return exited(int(closing[1]), output) if closing[1] else unfinished(output)
        if self.exit_code is not None and not outcome.status_known:
            return exited(self.exit_code, output)
        return evolve(outcome, output=output)

    @property
    def is_gone(self) -> bool:
        if self.exit_code is not None:
            return True
        if not self.pid or os.name != "posix":  # On Windows, signal 0 is Ctrl+C.
            return False
        try:
            os.kill(self.pid, 0)
        except OSError as error:
            return isinstance(error, ProcessLookupError)
        return False


def saved_output(path: str, since: float = 0) -> str | None:
    """Both ends of a client's own file, if it is still there."""
    if not (os.path.isabs(path) and _OWN_FILE.search(path)):
        return None
    try:
        found = os.lstat(path)
        if not stat.S_ISREG(found.st_mode) or found.st_mtime < since:
            return None
        with open(path, "rb") as file:
            if found.st_size <= MAX_OUTPUT:
                return file.read(MAX_OUTPUT).decode(errors="replace")
            start = file.read(MAX_OUTPUT // 4)
            file.seek(found.st_size - MAX_OUTPUT // 2)
            return f"{start.decode(errors='replace')}\n…\n{file.read(MAX_OUTPUT // 2).decode(errors='replace')}"
    except (OSError, ValueError):
        return None
