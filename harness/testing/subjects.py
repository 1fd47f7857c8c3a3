"""What a scenario is played against: this engine, or any program that speaks the `feed` format."""

import json
import os
import subprocess
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from batonpass.engine.errors import InputError
from batonpass.runtime.core import Engine

REPLY_SECONDS = 30


class Subject(Protocol):
    def send(self, event: Mapping[str, Any]) -> Any: ...

    def close(self) -> None: ...


class OwnEngine:
    """The `Engine` behind `batonpass feed`. Unlike a driver, it notices when a step edits the policy."""

    def __init__(self, workspace: Path, home: Path, profile: str) -> None:
        self._engine = Engine(workspace, store=home / "store.sqlite3", profile=profile)

    def send(self, event: Mapping[str, Any]) -> Any:
        try:
            return self._engine.send(event).as_dict()
        except InputError as error:
            return {"error": str(error)}

    def close(self) -> None:
        self._engine.close()


class Program:
    """It is given `--workspace` and `--profile`, and a folder for its state in BATONPASS_HOME."""

    def __init__(self, command: Sequence[str], workspace: Path, home: Path, profile: str) -> None:
        try:
            self._process = subprocess.Popen(
                [*command, "--workspace", str(workspace), "--profile", profile],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env={**os.environ, "BATONPASS_HOME": str(home)},
            )
        except OSError as error:
            raise InputError(f"cannot start {command[0]}: {error.strerror}") from None

    def send(self, event: Mapping[str, Any]) -> Any:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        watchdog = threading.Timer(REPLY_SECONDS, self._process.kill)
        watchdog.start()
        try:
            requests.write(json.dumps(event).encode() + b"\n")
            requests.flush()
            line = replies.readline()
            return json.loads(line) if line else {"error": f"the program ended, or gave no reply in {REPLY_SECONDS} s"}
        except (OSError, ValueError) as error:
            return {"error": f"the program gave no JSON reply: {error}"}
        finally:
            watchdog.cancel()

    def close(self) -> None:
        """As a crash would: what it has acknowledged must be there when it starts again."""
        self._process.kill()
        self._process.communicate()
