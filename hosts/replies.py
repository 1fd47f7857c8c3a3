"""The reply format that Claude Code defined and Codex follows."""

from typing import Any

from batonpass.hosts.moments import Answer, Hook, Prompted, Stopping

MAX_CHARACTERS = 10_000


def clipped(text: str) -> str:
    """Both ends of an overlong text: the rule comes first and the next step last."""
    half = MAX_CHARACTERS // 2 - 2
    return text if len(text) <= MAX_CHARACTERS else f"{text[:half]}\n…\n{text[-half:]}"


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
    return whole | ({"hookSpecificOutput": {"hookEventName": hook.event, **specific}} if specific else {})
