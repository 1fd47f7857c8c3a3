"""Commands that send events: `act`, and `feed`, which is the library's API for other languages."""

import json
import sys
from pathlib import Path
from typing import Any

import click

from batonpass.cli.common import (
    format_option,
    open_engine,
    plain_json,
    policy_option,
    profile_option,
    say,
    say_json,
    workspace_of,
    workspace_option,
)
from batonpass.engine.errors import BatonpassError, InputError


@click.command("act")
@click.argument("name", required=False)
@click.argument("arguments", default="")
@click.option("--session", metavar="ID", help="By default the session of the client that runs this command.")
@workspace_option
@format_option
def act_command(name: str | None, arguments: str, session: str | None, workspace: Path | None, output: str) -> None:
    """Take the action NAME with ARGUMENTS, a JSON object ("-" reads it from standard input). Exits 1 if it is refused.

    Without NAME, list the actions and their arguments.
    """
    from batonpass.hosts.hooks.bridge import Bridge
    from batonpass.hosts.hooks.callers import NO_CLIENT, Caller, shell_caller
    from batonpass.hosts.messages import result_text

    bridge, folder = Bridge(), workspace_of(workspace)
    if name is None:
        for action in bridge.engines[folder].actions():
            say(f"{action.name}({', '.join(action.parameters.get('properties', ()))})\n    {action.description}")
        return
    caller = Caller(session) if session else shell_caller(name, arguments)
    if not caller and name != "status" and not name.startswith("longhorizon_"):
        raise InputError(f"{name} belongs to a session, and no client names one here. Give --session.")
    decision = bridge.act(caller or Caller(NO_CLIENT + folder), name, _parsed(arguments), folder)
    if output == "json":
        say_json(decision.as_dict())
    else:
        say(result_text(decision))
    click.get_current_context().exit(0 if decision.allowed else 1)


def _parsed(arguments: str) -> dict[str, Any]:
    try:
        given = json.loads((sys.stdin.buffer.read() if arguments == "-" else arguments).strip() or "{}")
    except (ValueError, RecursionError) as error:
        raise InputError(f"the arguments are not JSON: {error}") from None
    if not isinstance(given, dict):
        raise InputError("the arguments must be a JSON object")
    return given


_dumps = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@click.command("feed")
@workspace_option
@profile_option
@policy_option
def feed_command(workspace: Path | None, profile: str | None, policy: Path | None) -> None:
    """Read one JSON event a line, and write one decision a line. It runs no tools.

    A line that is no event gets {"error": "line N: …"}; the feed goes on, and exits 2 at the end.

    \b
    echo '{"type": "user_message", "session": "s", "text": "Fix the tests in one go"}' | batonpass feed
    """
    from batonpass.formats.jsonlines import read_json_lines

    engine, out, failed = open_engine(workspace, profile=profile, policy=policy), sys.stdout.buffer, False
    for number, event in read_json_lines(sys.stdin.buffer):
        try:
            if isinstance(event, InputError):
                raise event
            reply = engine.send(event).as_dict()
        except BatonpassError as error:
            reply, failed = {"error": f"line {number}: {error}"}, True
        except Exception as error:  # The caller waits for a line, and its other sessions should go on.
            reply, failed = {"error": f"line {number}: batonpass failed on this event: {error!r:.300}"}, True
        out.write(plain_json(_dumps(reply)).encode(errors="replace") + b"\n")
        out.flush()
    sys.exit(2 if failed else 0)
