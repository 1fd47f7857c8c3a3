"""Ties an action to the session that asked for it. Only a hook knows that for sure, so the hook passes it on."""

import json
import os
import re
import shlex

from attrs import frozen

from batonpass.hosts import NAMES, host_named
from batonpass.hosts.clients.common import decoded
from batonpass.hosts.hooks.notes import read_notes
from batonpass.hosts.state import leave, take

TICKET_SECONDS = 3600  # The user may take their time over the client's permission prompt.
# Sessions that only take actions, and have no client behind them, begin with this.
NO_CLIENT = "no-client:"

# A word that the shell only unquotes: no expansion, redirection or second command.
_WORD = r"""(?:'[^']*+'|"(?:[^"\\$`]|\\.)*+"|\\.|[^\s'"\\$`;&|<>()#])++"""
_PLAIN_ACT = re.compile(rf"(?:[\w./:~-]*/)?batonpass(?:\.exe)? +act((?: +{_WORD}){{1,2}})")


@frozen
class Caller:
    session: str
    agent: str = ""

    @property
    def token(self) -> str:
        return json.dumps([self.session, self.agent])

    @classmethod
    def from_token(cls, token: object) -> "Caller | None":
        match decoded(token):
            case [str(session), str(agent)] if session:
                return cls(session, agent)
        return None


def note_shell_action(command: str, caller: Caller) -> bool:
    """Whether a command is `batonpass act NAME [JSON]` and nothing else. That is an action, and meets no gate."""
    if not (plain := _PLAIN_ACT.fullmatch(command.strip())):
        return False
    name, *arguments = shlex.split(plain[1])
    leave("tickets", name, "".join(arguments), value=caller.token)
    return True


def shell_caller(name: str, arguments: str) -> Caller | None:
    """Who ran `batonpass act`: the session whose hook saw the command, else the one that the client names."""
    if noted := Caller.from_token(take("tickets", name, arguments, max_age_seconds=TICKET_SECONDS)):
        return noted
    # A client that was started from another one inherits its variable.
    named = [session for host in NAMES if (session := os.environ.get(host_named(host).session_variable))]
    latest = max(named, key=lambda session: read_notes(session).fired_at, default="")
    return Caller(latest) if latest else None
