"""Gemini CLI. A hook that asks would hang it when headless, so a question is a denial until the user replies."""

from batonpass.hosts.clients.gemini import errors, hooks, settings, transcript
from batonpass.hosts.clients.gemini import tools as gemini
from batonpass.hosts.clients.host import CommandLine, Host

_BOTH_HEAR = {"SessionStart", "BeforeAgent", "AfterTool"}

HOST = Host(
    name="gemini",
    title="Gemini CLI",
    dialect=gemini,
    read=hooks.read,
    reply=hooks.reply,
    prompt_event="BeforeAgent",
    agent_hears=frozenset(_BOTH_HEAR),
    user_hears=frozenset({*_BOTH_HEAR, "BeforeTool", "AfterAgent"}),
    shows=lambda _: True,  # When headless, on stderr.
    waits_for_background=False,
    subagent_tools=frozenset({"invoke_agent"}),
    aliases=gemini.ALIASES,
    dialog_tool="ask_user",
    decoder=transcript.GeminiDecoder,
    command_line=CommandLine(
        turn=(), probe=("-p",), resume="--resume", choose_id="--session-id", keeps_unanswered=False
    ),
    read_error=errors.read,
    session_variable="GEMINI_SESSION_ID",
    nesting_variables=("GEMINI_CWD", "GEMINI_PLANS_DIR"),
    home=settings.home,
    installation=settings.installation,
    obstacles=settings.obstacles,
)
