"""How a call ended, from the result that its hook gets."""

from attrs import evolve

from batonpass.hosts.clients.claude import tools as claude
from batonpass.hosts.clients.common import mapping, string
from batonpass.hosts.clients.outcomes import Outcome, unknown
from batonpass.hosts.output import text_of


def success(response: object) -> Outcome:
    fields = mapping(response)
    if claude.is_running(response):
        return unknown()
    if "stdout" not in fields:
        return Outcome(True, text_of(fields.get("file", response)))
    outcome = claude.outcome("\n".join(filter(None, (string(fields, "stdout"), string(fields, "stderr")))), fields)
    return evolve(outcome, exit_code=0) if outcome.ok else outcome


def failure(error: str, interrupted: bool = False) -> Outcome:
    return evolve(claude.outcome(error, is_error=True), unfinished=interrupted)
