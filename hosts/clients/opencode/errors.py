"""With `--format json`, opencode prints an error as a line of JSON. So does the plugin, for one that it waits out."""

from datetime import UTC, datetime, timedelta

from attrs import evolve

from batonpass.formats.wire import Cause
from batonpass.hosts.clients.common import count, exit_code_of, mapping, string, unpacked
from batonpass.hosts.clients.failures import LINE_CHARS, Failure, classify

_PATTERNS = {
    Cause.LOGIN: r"^(401|403|ProviderAuthError)\b",
    Cause.BALANCE: r"^402\b|credit balance is too low|insufficient[ _](balance|quota|credits)",
    Cause.USAGE_LIMIT: r"^429\b|(usage|rate)[ _]limit|too many requests|usage exceeded",
    Cause.SERVER_ERROR: r"^(5\d\d|APIError|retry)\b",
}


def read(output: str, _code: int, now: datetime) -> Failure | None:
    last = next((row for line in reversed(output.splitlines()) if line.startswith("{") and (row := unpacked(line))), {})
    if last.get("type") == "retry":
        return _failure("retry", string(last, "message"), now, count(last, "next") / 1000 - now.timestamp())
    if last.get("type") != "error":
        return None
    error = mapping(last.get("error"))
    data = mapping(error.get("data"))
    wait = exit_code_of(mapping(data.get("responseHeaders")).get("retry-after")) or 0
    return _failure(str(count(data, "statusCode") or string(error, "name")), string(data, "message"), now, wait)


def _failure(kind: str, message: str, now: datetime, wait_seconds: float) -> Failure | None:
    failure = classify(f"{kind}: {message}"[:LINE_CHARS], _PATTERNS, now)
    if failure and failure.cause is Cause.USAGE_LIMIT and 0 < wait_seconds < timedelta(days=31).total_seconds():
        return evolve(failure, resets_at=(now + timedelta(seconds=wait_seconds)).astimezone(UTC))
    return failure
