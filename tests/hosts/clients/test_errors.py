"""Each client's own errors, in the words that the real ones use."""

from datetime import UTC, datetime

import pytest

from batonpass.hosts import host_named
from batonpass.hosts.clients.failures import reset_time

NOW = datetime(2026, 10, 31, 22, 10, tzinfo=UTC)  # A Saturday. New York's clocks go back in the night.
CRITICAL = "An unexpected critical error occurred: "
USED = "\ntokens used\n1,701\n"


@pytest.mark.parametrize(
    ("host", "output", "cause"),
    [
        ("claude", "You've hit your session limit · resets 3am (UTC)", "usage_limit"),
        ("claude", "You're out of extra usage · resets 3am (UTC)\nSessionEnd hook failed", "usage_limit"),
        ("claude", "API Error: Request rejected (429) · Rate limited", "usage_limit"),
        ("claude", "API Error: 529 Overloaded. This is a server-side issue", "server_error"),
        ("claude", "Invalid API key · Fix external API key", "login"),
        ("claude", "Not logged in · Please run /login", "login"),
        ("claude", "Credit balance is too low", "balance"),
        ("claude", "You've hit your monthly spend limit", "balance"),
        ("claude", "API Error: 400 The prompt has 429 parts", None),
        ("claude", "The page says: You've hit your limit", None),
        ("codex", f"ERROR: You’ve hit your usage limit. Try again at 3:03 PM.{USED}", "usage_limit"),
        ("codex", "\x1b[31mERROR:\x1b[0m exceeded retry limit, last status: 429 Too Many Requests", "usage_limit"),
        ("codex", f"ERROR: unexpected status 529 <unknown status code>: Overloaded{USED}", "server_error"),
        ("codex", "ERROR: We’re currently experiencing high demand, which may cause temporary errors.", "server_error"),
        ("codex", "ERROR: unexpected status 401 Unauthorized: Incorrect API key provided", "login"),
        ("codex", "ERROR: Quota exceeded. Check your plan and billing details.", "balance"),
        ("codex", f"exec\ncat log\nERROR: Quota exceeded.\nhook: PostToolUse Completed{USED}", None),
        ("codex", "codex\nERROR: You’ve hit your usage limit.\nERROR: The context window is full.", None),
        ("gemini", f"{CRITICAL}You have exhausted your capacity on this model. (Status: 429)", "usage_limit"),
        ("gemini", f"{CRITICAL}Check your billing details.\n* Quota exceeded for x (Status: 429)", "usage_limit"),
        ("gemini", f"{CRITICAL}The model is overloaded. (Status: 529)", "server_error"),
        ("gemini", f"{CRITICAL}API key not valid. Please pass a valid API key. (Status: 400)", "login"),
        ("gemini", f"{CRITICAL}Your prepayment credits are depleted. (Status: 429)", "balance"),
        ("gemini", f"{CRITICAL}The agent says so. (Status: 429)\nReached max session turns", None),
        *((host, "", None) for host in ("claude", "codex", "gemini")),
    ],
)
def test_the_cause(host, output, cause):
    failure = host_named(host).read_error(output, 1, NOW)
    assert (failure and failure.cause) == cause


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("resets 3am (UTC)", "2026-11-01 03:00:59"),
        ("resets 10pm (UTC)", "2026-10-31 22:00:59"),
        ("resets 12:30am (UTC)", "2026-11-01 00:30:59"),
        ("resets 7am (Asia/Shanghai)", "2026-10-31 23:00:59"),
        ("resets 5am (America/New_York)", "2026-11-01 10:00:59"),
        ("resets Nov 4 at 12pm (Europe/Paris)", "2026-11-04 11:00:59"),
        ("resets Jan 2, 2027, 3am (UTC)", "2027-01-02 03:00:59"),
        ("resets Mon 9am (UTC)", "2026-11-02 09:00:59"),
        ("Your quota will reset after 2h3m4s.", "2026-11-01 00:13:04"),
        ("Please retry in 2000ms.", "2026-10-31 22:10:02"),
        ("try again in 1 day 2 hours 5 minutes.", "2026-11-02 00:15:00"),
        ("usage limit reached|1793500000", "2026-11-01 02:26:40"),
        ("resets 3am (Nowhere/Land)", None),
        ("resets Feb 31, 3am (UTC)", None),
        ("try again later", None),
    ],
)
def test_when_a_limit_ends(words, expected):
    assert reset_time(words, NOW) == (expected and datetime.fromisoformat(expected).replace(tzinfo=UTC))


def test_a_time_without_a_zone_is_this_machines():
    found = reset_time("or try again at Nov 4th, 2026 2:23 AM.", NOW)
    assert found == datetime(2026, 11, 4, 2, 23, 59).astimezone()
