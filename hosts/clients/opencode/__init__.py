"""opencode. A plugin cannot open its permission dialog, so a question is a denial until the user replies."""

import os
import re

from batonpass.hosts.clients import hook_events
from batonpass.hosts.clients.host import CommandLine, Host
from batonpass.hosts.clients.opencode import errors, hooks, settings
from batonpass.hosts.clients.opencode import tools as opencode

_BOTH_HEAR = {"UserPromptSubmit", "PostToolUse"}

HOST = Host(
    name="opencode",
    title="opencode",
    dialect=opencode,
    read=hooks.read,
    reply=hook_events.reply,
    shows=lambda _: "BATONPASS_IN_TERMINAL" in os.environ,  # The plugin sets it.
    agent_hears=frozenset(_BOTH_HEAR),
    user_hears=frozenset({*_BOTH_HEAR, "PreToolUse", "PostToolUseFailure", "Stop", "Interrupt"}),
    dialog_tool="question",
    decoder=None,
    command_line=CommandLine(
        turn=("run", "--format=json"),
        probe=("run",),
        resume="--session",
        prints_id=re.compile(r'"sessionID":"(\w+)"'),
    ),
    read_error=errors.read,
    session_variable="OPENCODE_SESSION_ID",
    nesting_variables=("OPENCODE_PID",),
    home=settings.home,
    installation=settings.installation,
    obstacles=settings.obstacles,
)
