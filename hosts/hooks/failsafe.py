"""The answer when the engine has none: reads and stops pass, and changes are denied only where a rule guards them."""

import contextlib
from pathlib import Path

from batonpass.engine.text import Text
from batonpass.hosts import messages
from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.hook_events import Answer, Hook
from batonpass.hosts.clients.host import Host
from batonpass.hosts.hooks.moving import WorkspaceGoneError
from batonpass.hosts.hooks.notes import Notes
from batonpass.hosts.state import leave, state_file

FAILED = Text("batonpass has failed: {cause}\n{effect} {advice}", "batonpass 出错了：{cause}\n{effect}{advice}")
HELD = Text("Changes in this session are held until it works again.", "恢复之前，本会话的改动都会被拦下。")
UNCHECKED = Text("Nothing is checked until it works again.", "恢复之前不做任何检查。")
ADVICE = Text("Try `batonpass doctor` or `batonpass off`.", "请试试 `batonpass doctor` 或 `batonpass off`。")
CANNOT_CHECK = Text(
    "batonpass has failed ({cause}), so it cannot check this call. You may read. Tell the user and stop.",
    "batonpass 出错了（{cause}），无法检查这次调用。可以读取。请告诉用户，然后停下。",
)


def remember_switch(workspace: str, mode: str) -> None:
    """The switch lives in the store. This copy is for when the store is what fails."""
    leave("switches", workspace, value=mode)


def _mode(workspace: str) -> str:
    with contextlib.suppress(OSError):
        return state_file("switches", workspace).read_text("ascii")
    return "on"


def _has_own_rules(workspace: str) -> bool:
    """A team's gate must not open because the engine is down."""
    try:
        from batonpass.runtime.home import read_toml

        path = Path(workspace, "batonpass.toml")
        policy = read_toml(path) if workspace and path.is_file() else {}
        return bool(policy.get("gate") or policy.get("workflow")) and not policy.get("observe")
    except Exception:  # Reading the policy may be the very thing that failed.
        return False


def fail_safe_answer(host: Host, hook: Hook, notes: Notes, error: BaseException) -> Answer:
    mode, cause = _mode(notes.workspace), str(error) or type(error).__name__
    holding = mode == "on" and (notes.guarded or _has_own_rules(notes.workspace))
    to_user = ""
    if mode != "off" and not notes.warned and hook.name in host.user_hears:
        advice = messages.GONE_NEXT if isinstance(error, WorkspaceGoneError) else ADVICE
        to_user = FAILED.of(cause=cause, effect=HELD if holding else UNCHECKED, advice=advice)[notes.language]
    if holding and any(isinstance(event, hook_events.Calling) and not _reads(host, event) for event in hook.events):
        return Answer("deny", CANNOT_CHECK.of(cause=cause)[notes.language], to_user)
    return Answer(to_user=to_user)


def _reads(host: Host, call: hook_events.Calling) -> bool:
    fields = host.dialect.call_fields(call.tool, call.input)
    if fields["kind"] != "shell":
        return fields["kind"] in ("read", "search") or call.tool in host.dialect.TOOLS
    try:
        from batonpass.analysis.paths import Place
        from batonpass.analysis.shell import CallClass, classify
        from batonpass.engine.workspace import NOMINAL_ROOT

        return classify(fields["command"], Place(NOMINAL_ROOT)).kind is CallClass.READ
    except Exception:  # The classifier may be the very thing that failed.
        return False
