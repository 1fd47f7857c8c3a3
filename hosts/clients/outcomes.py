"""How a call ended."""

from attrs import frozen

from batonpass.hosts.clients.common import Fields


@frozen
class Outcome:
    ok: bool
    output: str = ""
    exit_code: int | None = None
    unfinished: bool = False  # Interrupted: neither evidence nor a failure.
    refused: bool = False  # It never ran. Only a recording reports such a call.
    status_known: bool = True

    def fields(self) -> Fields:
        """Those of the `tool_result` event."""
        fields: Fields = {"ok": self.ok, "output": self.output}
        if self.exit_code is not None:
            fields["exit_code"] = self.exit_code
        if self.unfinished:
            fields["interrupted"] = True
        if self.refused:
            fields["refused"] = True
        if not self.status_known:
            fields["status_known"] = False
        return fields


def exited(code: int, output: str) -> Outcome:
    return Outcome(code == 0, output, code)


def unfinished(output: str) -> Outcome:
    return Outcome(False, output, unfinished=True)


def unknown(output: str = "") -> Outcome:
    """It ran, or still runs, and nothing says how it ended."""
    return Outcome(False, output, status_known=False)


def refused(output: str) -> Outcome:
    return Outcome(False, output, refused=True)
