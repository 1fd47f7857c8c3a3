"""The answer when the engine has none: reads and stops pass, and changes are denied only in a guarded session."""

import contextlib

from batonpass.hosts import messages
from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.hook_events import Answer, Hook
from batonpass.hosts.clients.host import Host
from batonpass.hosts.hooks.moving import WorkspaceGoneError
from batonpass.hosts.hooks.notes import Notes
from batonpass.hosts.state import leave, state_file


def remember_switch(workspace: str, mode: str) -> None:
    """The switch lives in the store. This copy is for when the store is what fails."""
    leave("switches", workspace, value=mode)


def _mode(workspace: str) -> str:
    with contextlib.suppress(OSError):
        return state_file("switches", workspace).read_text("ascii")
    return "on"


def fail_safe_answer(host: Host, hook: Hook, notes: Notes, error: BaseException) -> Answer:
    mode, cause = _mode(notes.workspace), str(error) or type(error).__name__
    holding = notes.guarded and mode == "on"
    to_user = ""
    if mode != "off" and not notes.warned and hook.name in host.user_hears:
        effect = "Changes in this session are held" if holding else "Nothing is checked"
        gone = isinstance(error, WorkspaceGoneError)
        advice = messages.GONE_NEXT[notes.language] if gone else "Try `batonpass doctor` or `batonpass off`."
        to_user = f"batonpass has failed: {cause}\n{effect} until it works again. {advice}"
    if holding and any(isinstance(event, hook_events.Calling) and not _reads(host, event) for event in hook.events):
        to_agent = (
            f"batonpass has failed ({cause}), so it cannot check this call. You may read. Tell the user and stop."
        )
        return Answer("deny", to_agent, to_user)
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
