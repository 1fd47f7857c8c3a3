"""Claude Code."""

from batonpass.hosts.clients.claude import errors, hooks, settings, transcript
from batonpass.hosts.clients.claude import tools as claude
from batonpass.hosts.clients.host import CommandLine, Host
from batonpass.hosts.hooks.forward import EMBEDDED

_BOTH_HEAR = {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch"}

HOST = Host(
    name="claude",
    title="Claude Code",
    dialect=claude,
    read=hooks.read,
    reply=hooks.reply,
    agent_hears=frozenset(_BOTH_HEAR),
    # A message is headed by its hook's name. A result's has the tool's name in it, and PostToolBatch comes right after.
    user_hears=frozenset({*_BOTH_HEAR, "Stop"} - {"PostToolUse", "PostToolUseFailure"}),
    shows=hooks.shows,
    dialog_hides_messages=True,
    lists_background=True,
    search_tool="ToolSearch",
    dialog_tool="AskUserQuestion",
    decoder=transcript.ClaudeDecoder,
    saved_timers=settings.saved_timers,
    command_line=CommandLine(turn=("-p",), probe=("-p",), resume="--resume", choose_id="--session-id"),
    read_error=errors.read,
    session_variable="CLAUDE_CODE_SESSION_ID",
    nesting_variables=(
        "CLAUDECODE",
        "CLAUDE_CODE_ENTRYPOINT",
        "CLAUDE_CODE_CHILD_SESSION",
        "CLAUDE_CODE_SSE_PORT",
        "CLAUDE_ENV_FILE",
        EMBEDDED,
    ),
    home=settings.home,
    installation=settings.installation,
    obstacles=settings.obstacles,
)
