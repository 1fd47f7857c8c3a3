"""GitHub Copilot CLI."""

from batonpass.hosts.clients.copilot import errors, hooks, settings, transcript
from batonpass.hosts.clients.copilot import tools as copilot
from batonpass.hosts.clients.host import CommandLine, Host

_BOTH_HEAR = {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure"}

HOST = Host(
    name="copilot",
    title="Copilot CLI",
    dialect=copilot,
    read=hooks.read,
    reply=hooks.reply,
    encode=hooks.encode,
    agent_hears=frozenset(_BOTH_HEAR),
    user_hears=frozenset({*_BOTH_HEAR, "Stop"}),
    shows=hooks.shows,
    stop_has_text=False,
    dialog_tool=copilot.DIALOG,
    search_tool="tool_search_tool",
    decoder=transcript.CopilotDecoder,
    command_line=CommandLine(turn=(), probe=("-p",), resume="--resume", choose_id="--session-id"),
    read_error=errors.read,
    session_variable="COPILOT_AGENT_SESSION_ID",
    nesting_variables=("COPILOT_CLI", "COPILOT_HOOK_DIR", "COPILOT_LOADER_PID"),
    home=settings.home,
    installation=settings.installation,
    obstacles=settings.obstacles,
)
