"""What each vendor's server answers when it fails."""

from support.rig.script import Refusal


def anthropic(status, kind, message, headers=None):
    return Refusal(status, {"type": "error", "error": {"type": kind, "message": message}}, headers or {})


def openai(status, **error):
    return Refusal(status, {"error": error}, {})


def google(status, name, message, **more):
    return Refusal(status, {"error": {"code": status, "status": name, "message": message, **more}}, {})
