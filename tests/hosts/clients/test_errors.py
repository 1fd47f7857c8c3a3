"""Each client's own errors, in the words that the real ones use."""

from datetime import UTC, datetime

import pytest

from batonpass.hosts import host_named
from batonpass.hosts.clients.resets import reset_time

NOW = datetime(2026, 10, 31, 22, 10, tzinfo=UTC)  # A Saturday. New York's clocks go back in the night.
FIGURES = "\n\n\nChanges    +0 -0\nDuration   1s\nResume     copilot --resume=1\n"
GAVE_UP = "Failed to get response from the AI model; retried 5 times (total retry wait time: 5.00 seconds)"
CRITICAL = "An unexpected critical error occurred: "
REFUSED = 'API Error: 400 {"type":"error","error":{"type":"invalid_request_error","message":"%s"}}'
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
        ("claude", "Error: You've hit your limit · resets 3pm", "usage_limit"),
        ("claude", "Error: 429 rate_limit_error", "usage_limit"),
        ("claude", 'Error: 429 {"type":"error","error":{"type":"rate_limit_error"}}', "usage_limit"),
        ("claude", "Error: 429 Too Many Requests", "usage_limit"),
        ("claude", "Usage limit exceeded", "usage_limit"),
        ("claude", "Claude AI usage limit reached|1793500000", "usage_limit"),
        ("claude", "5-hour limit reached ∙ resets 3pm", "usage_limit"),
        ("claude", "Error: 529 overloaded_error", "server_error"),
        ("claude", "Error: 401 authentication_error", "login"),
        ("claude", "Error: Invalid API key", "login"),
        ("claude", "Error: Your credit balance is too low", "balance"),
        ("claude", REFUSED % "Your credit balance is too low to access the Anthropic API.", "balance"),
        ("claude", REFUSED % "You have reached your specified API usage limits.", "usage_limit"),
        ("claude", REFUSED % "prompt is too long", None),
        ("claude", "Context limit reached", None),
        ("claude", "Error: 429 is what the server sends when it is busy.", None),
        ("claude", "Rate limit exceeded errors are now retried.", None),
        ("claude", "The rate limit reached 100 in the test.", None),
        ("claude", "I now handle 429 rate_limit_error, and say that the credit balance is too low.", None),
        ("claude", "- Usage limit exceeded: shown as a banner", None),
        ("claude", "Added a banner for when the usage limit exceeded.\nResets at 3pm are shown too.", None),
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
        ("copilot", f"Working.\n\n429 Rate limited{FIGURES}", "usage_limit"),
        (
            "copilot",
            f"You've reached your weekly rate limit. Please wait for your limit to reset{FIGURES}",
            "usage_limit",
        ),
        ("copilot", f"{GAVE_UP} Last error: 529 Overloaded{FIGURES}", "server_error"),
        ("copilot", f"{GAVE_UP} Last error: 429 Slow down{FIGURES}", "usage_limit"),
        ("copilot", f"Authentication failed with provider at URL (HTTP 401).\n  Check your key.{FIGURES}", "login"),
        ("copilot", f"You've run out of your included AI credits for the month.{FIGURES}", "balance"),
        ("copilot", f"429 is what it sends.\n\n400 The prompt is too long{FIGURES}", None),
        ("copilot", f"The page says: You've hit your rate limit.{FIGURES}", None),
        *((host, "", None) for host in ("claude", "codex", "gemini", "copilot")),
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
        ("resets 15:00 (UTC)", "2026-11-01 15:00:59"),
        ("resets at 00:05 UTC.", "2026-11-01 00:05:59"),
        ("resets tomorrow at 11pm (UTC)", "2026-11-01 23:00:59"),
        ("resets 11pm UTC tomorrow", "2026-11-01 23:00:59"),
        ("resets tomorrow at 3pm (UTC+8)", "2026-11-02 07:00:59"),
        ("resets 3pm (PST)", "2026-10-31 23:00:59"),
        ("resets 4 p.m. (PT)", "2026-10-31 23:00:59"),
        ("resets 3pm (UTC+8)", "2026-11-01 07:00:59"),
        ("resets 3pm GMT-03:30", "2026-11-01 18:30:59"),
        ("resets 3am UTC", "2026-11-01 03:00:59"),
        ("resets 7am Asia/Shanghai", "2026-10-31 23:00:59"),
        ("resets at 2026-11-02T08:00:00Z", "2026-11-02 08:00:59"),
        ("resets 4 November, 09:30 CET", "2026-11-04 08:30:59"),
        ("try again at Sep 20th, 2026 3:00 AM UTC.", "2026-09-20 03:00:59"),
        ("try again at Nov 20th, 2027 3:00 AM UTC.", "2027-11-20 03:00:59"),
        ("try again in 2 hours and 30 minutes", "2026-11-01 00:40:00"),
        ("resets in 1 day, 2 hours, and 5 minutes", "2026-11-02 00:15:00"),
        ("try again in an hour", "2026-10-31 23:10:00"),
        ("retry in 2000 milliseconds", "2026-10-31 22:10:02"),
        ("resets in 1 month", None),
        ("resets 15 counters", None),
        ("resets 25:00 (UTC)", None),
        ("resets 3am (UTC+99)", None),
        ("resets 3am XYT", None),
        ("resets Feb 31, 2027 3am (UTC)", None),
        ("resets 3am (Nowhere/Land)", None),
        ("resets Feb 31, 3am (UTC)", None),
        ("try again later", None),
    ],
)
def test_when_a_limit_ends(words, expected):
    assert reset_time(words, NOW) == (expected and datetime.fromisoformat(expected).replace(tzinfo=UTC))


@pytest.mark.parametrize(
    ("host", "output"),
    [
        ("claude", "You've hit your limit\nresets 3am (UTC)"),
        ("claude", "Usage limit reached.\r\n\r\n  Your limit will reset at 3am (UTC).\nSessionEnd hook failed"),
        ("claude", "You're out of extra usage\n· resets 3am (UTC)"),
        ("codex", f"ERROR: You’ve hit your usage limit.\nTry again at Nov 1st, 2026 3:00 AM UTC.{USED}"),
        ("gemini", f"{CRITICAL}You have exhausted your capacity. (Status: 429)\nYour quota will reset at 03:00 UTC"),
    ],
)
def test_the_reset_may_be_on_the_next_line(host, output):
    assert host_named(host).read_error(output, 1, NOW).resets_at == datetime(2026, 11, 1, 3, 0, 59, tzinfo=UTC)


def test_a_time_without_a_zone_is_this_machines():
    found = reset_time("or try again at Nov 4th, 2026 2:23 AM.", NOW)
    assert found == datetime(2026, 11, 4, 2, 23, 59).astimezone()
