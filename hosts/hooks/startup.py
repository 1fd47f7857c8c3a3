"""Of the hooks that find no resident, one starts it and the others wait.

The starter is the one that creates a marker file, which the resident deletes once it listens. So a marker that is older
than START_SECONDS tells of a failed start: no hook waits then, and now and then one tries again, after its answer.
"""

import math
import os
import subprocess
import sys
import time
from contextlib import suppress

from batonpass.hosts.hooks import forward
from batonpass.runtime.processes import DETACHED

START_SECONDS = 10
RETRY_SECONDS = 30
POLL_SECONDS = 0.02
RESIDENT = ("-E", "-P", "-m", "batonpass.hosts.hooks.resident")


def await_resident(address: str) -> bool:
    """Whether one listens now."""
    try:
        open(_marker(address), "x").close()
    except OSError:
        while _age(address) < START_SECONDS:
            time.sleep(POLL_SECONDS)
        return is_listening(address)
    if not is_listening(address):  # It may have come up after this hook had asked.
        with suppress(OSError):
            resident = _start(address)
            while _age(address) < START_SECONDS and resident.poll() is None:
                time.sleep(POLL_SECONDS)
    listens = is_listening(address)
    (mark_started if listens else _mark_failed)(address)
    return listens


def retry_if_due(address: str) -> None:
    if _age(address) > START_SECONDS + RETRY_SECONDS and os.path.exists(_marker(address)):
        _mark_failed(address)
        with suppress(OSError):
            _start(address)


def mark_started(address: str) -> None:
    with suppress(OSError):
        os.unlink(_marker(address))


def is_listening(address: str) -> bool:
    return bool(forward.ask(address, b""))


def _mark_failed(address: str) -> None:
    with suppress(OSError):
        os.utime(_marker(address), (time.time() - START_SECONDS,) * 2)


def _marker(address: str) -> str:
    return f"{address}.starting"


def _age(address: str) -> float:
    try:
        return abs(time.time() - os.stat(_marker(address)).st_mtime)  # The clock may have been set back.
    except OSError:
        return math.inf


def _start(address: str) -> "subprocess.Popen[bytes]":
    environment, nowhere = dict(os.environ), subprocess.DEVNULL
    if home := environment.get("BATONPASS_HOME"):
        environment["BATONPASS_HOME"] = os.path.abspath(os.path.expanduser(home))
    return subprocess.Popen(
        [sys.executable, *RESIDENT, address],
        cwd="/",  # So that it keeps no project's folder in use.
        env=environment,
        stdin=nowhere,
        stdout=nowhere,
        stderr=nowhere,
        **DETACHED,
    )
