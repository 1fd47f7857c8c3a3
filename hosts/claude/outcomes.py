"""How a call ended. Hooks and the transcript report it in the same words."""

import re

from batonpass.hosts.moments import Outcome
from batonpass.hosts.output import text_of
from batonpass.runtime.dialects.common import mapping, string

EXIT_CODE = re.compile(r"Exit code (-?\d+)\n?")


def success(response: object) -> Outcome:
    fields = mapping(response)
    if "stdout" not in fields:
        return Outcome(True, text_of(fields.get("file", response)))
    output = "\n".join(filter(None, (string(fields, "stdout"), string(fields, "stderr"))))
    if fields.get("interrupted") or fields.get("backgroundTaskId"):
        return Outcome(False, output, unfinished=True)
    if fields.get("returnCodeInterpretation"):  # The client calls it a success when `grep` or `diff` exits 1.
        return Outcome(False, output, exit_code=1)
    return Outcome(True, output, exit_code=0)


def failure(error: str, interrupted: bool = False) -> Outcome:
    if status := EXIT_CODE.match(error):
        return Outcome(False, error[status.end() :], int(status[1]), interrupted)
    return Outcome(False, error, unfinished=interrupted)
