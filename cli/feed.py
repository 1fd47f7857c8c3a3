"""`batonpass feed`: the library's API for other languages."""

import json
import sys
from pathlib import Path

import click

from batonpass.cli.common import open_engine, plain_json, policy_option, profile_option, workspace_option
from batonpass.engine.errors import BatonpassError, InputError

_dumps = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode


@click.command("feed")
@workspace_option
@profile_option
@policy_option
def command(workspace: Path | None, profile: str | None, policy: Path | None) -> None:
    """Read one JSON event a line, and write one decision a line. It runs no tools.

    A line that is no event gets {"error": "line N: …"}; the feed goes on, and exits 2 at the end.

    \b
    echo '{"type": "user_message", "session": "s", "text": "Fix the tests in one go"}' | batonpass feed
    """
    from batonpass.runtime.jsonlines import read_json_lines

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
