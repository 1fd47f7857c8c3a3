"""Codex. It would run a call that a hook asks about, so a question is a denial until the user replies."""

import re

from batonpass.hosts.clients.codex import errors, hooks, settings, transcript
from batonpass.hosts.clients.codex import tools as codex
from batonpass.hosts.clients.host import CommandLine, Host

_BOTH_HEAR = {"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse"}

HOST = Host(
    name="codex",
    title="Codex",
    dialect=codex,
    read=hooks.read,
    reply=hooks.reply,
    agent_hears=frozenset(_BOTH_HEAR),
    user_hears=frozenset({*_BOTH_HEAR, "Stop"}),
    shows=hooks.shows,
    ends_before_clearing=False,
    search_tool="tool_search",
    dialog_tool="request_user_input",
    decoder=transcript.CodexDecoder,
    command_line=CommandLine(
        turn=("exec",),
        probe=("exec", "--skip-git-repo-check"),
        resume="resume",
        prints_id=re.compile(r"^(?:\x1b\[\d*m)*session id:\S* ([\w-]+)\s", re.M),
    ),
    read_error=errors.read,
    session_variable="CODEX_SESSION_ID",
    nesting_variables=("CODEX_THREAD_ID",),
    home=settings.home,
    installation=settings.installation,
    obstacles=settings.obstacles,
)
