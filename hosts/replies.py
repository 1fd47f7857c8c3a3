"""The reply format that Claude Code defined and Codex follows."""

from typing import Any

from batonpass.hosts.clients.hook_events import Answer, Hook, Prompted, Stopping

MAX_CHARACTERS = 10_000


def clipped(text: str, most: int = MAX_CHARACTERS) -> str:
    """Both ends of an overlong text: the rule comes first and the next step last."""
    half = most // 2 - 2
    return text if len(text) <= most else f"{text[:half]}\n…\n{text[-half:]}"


def reply(hook: Hook, answer: Answer) -> dict[str, Any]:
    """A pass has no permission decision: "allow" would skip the user's own permission prompt."""
    to_agent, to_user = clipped(answer.to_agent), clipped(answer.to_user)
    whole: dict[str, Any] = {"systemMessage": to_user} if to_user else {}
    specific: dict[str, Any] = {}
    if answer.verdict == "allow":
        specific = {"additionalContext": to_agent} if to_agent else {}
    elif isinstance(hook.moments[0], Stopping | Prompted):
        whole |= {"decision": "block", "reason": to_agent}
    else:
        specific = {"permissionDecision": answer.verdict, "permissionDecisionReason": to_agent}
    if answer.input is not None:
        specific["updatedInput"] = answer.input
    return whole | for_this_event(hook, specific)


def for_this_event(hook: Hook, specific: dict[str, Any]) -> dict[str, Any]:
    return {"hookSpecificOutput": {"hookEventName": hook.event, **specific}} if specific else {}
