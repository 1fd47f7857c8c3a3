"""What each vendor's server answers when it fails, and settings with which its client passes that on at once."""

import json
import time

from support.rig.script import Refusal


def _anthropic(status, kind, message, headers=None):
    return Refusal(status, {"type": "error", "error": {"type": kind, "message": message}}, headers or {})


def _openai(status, **error):
    return Refusal(status, {"error": error}, {})


def _google(status, name, message, **more):
    return Refusal(status, {"error": {"code": status, "status": name, "message": message, **more}}, {})


def usage_limit(host, seconds):
    """A subscription's, which ends so many seconds from now."""
    at, unified = int(time.time() + seconds), "anthropic-ratelimit-unified"
    headers = {f"{unified}-status": "rejected", f"{unified}-reset": at, f"{unified}-representative-claim": "five_hour"}
    why = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "QUOTA_EXHAUSTED"}
    exhausted = f"You have exhausted your capacity on this model. Your quota will reset after {max(seconds, 1)}s."
    return {
        "claude": _anthropic(429, "rate_limit_error", "Rate limited", headers),
        "codex": _openai(429, type="usage_limit_reached", plan_type="plus", resets_at=at),
        "gemini": _google(
            429, "RESOURCE_EXHAUSTED", exhausted, details=[why | {"domain": "cloudcode-pa.googleapis.com"}]
        ),
    }[host]


OVERLOADED = {
    "claude": _anthropic(529, "overloaded_error", "Overloaded"),
    "codex": _openai(529, message="Overloaded"),
    "gemini": _google(529, "UNAVAILABLE", "The model is overloaded."),
}
BAD_LOGIN = {
    "claude": _anthropic(401, "authentication_error", "invalid x-api-key"),
    "codex": _openai(401, code="invalid_api_key", message="Incorrect API key provided"),
    "gemini": _google(401, "UNAUTHENTICATED", "Request had invalid authentication credentials."),
}


def without_retries(rig):
    rig.env["CLAUDE_CODE_MAX_RETRIES"] = "0"
    if rig.host == "codex":
        file = rig.home / ".codex/config.toml"
        file.write_text(
            file.read_text().replace("wire_api =", "request_max_retries = 0\nstream_max_retries = 0\nwire_api =")
        )
    if rig.host == "gemini":
        file = rig.home / ".gemini/settings.json"
        settings = json.loads(file.read_text())
        settings["general"]["maxAttempts"] = 1
        file.write_text(json.dumps(settings))
