"""CodeBuddy Code. It follows Claude Code closely, and this package has only what differs."""

from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.codebuddy import errors, hooks, settings, tools, transcript
from batonpass.hosts.clients.host import CommandLine, Host

_AGENT_HEARS = {"SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure"}

HOST = Host(
    name="codebuddy",
    title="CodeBuddy",
    other_names=("cbc",),
    dialect=tools,
    read=hooks.read,
    reply=hook_events.reply,
    agent_hears=frozenset(_AGENT_HEARS),
    user_hears=frozenset({*_AGENT_HEARS, "PreToolUse", "Stop"}),
    starts_late=True,
    lists_background=True,
    search_tool="ToolSearch",
    dialog_tool=hooks.DIALOG,
    decoder=transcript.CodeBuddyDecoder,
    saved_timers=settings.saved_timers,
    command_line=CommandLine(
        turn=("-p",),
        probe=("-p",),
        resume="--resume",
        choose_id="--session-id",
        keeps_unanswered=False,  # It keeps the prompt, but not the briefing that our hook added to it.
        # Else it waits two seconds for our server, and starts without its tools. Its settings are read too late.
        variables={"CODEBUDDY_FIRST_RUN_MCP_PREWAIT_TIMEOUT_MS": "60000"},
        line_break=f"{tools.LINE_MARK}\n",
    ),
    read_error=errors.read,
    session_variable="CODEBUDDY_SESSION_ID",
    nesting_variables=(
        "CLAUDE_SESSION_ID",
        "CODEBUDDY_CONVERSATION_MESSAGE_ID",
        "CODEBUDDY_CONVERSATION_REQUEST_ID",
        "CODEBUDDY_ROOT_REQUEST_ID",
        "CODEBUDDY_SERVICE_PROXY_URL",
    ),
    home=settings.home,
    installation=settings.installation,
    obstacles=settings.obstacles,
)
