"""Runs the long task in a process that kills itself: `python -m … ADAPTER ROOT STORE WHEN`."""

import os
import signal
import sys
from pathlib import Path

from batonpass import Engine
from support.frameworks import long_task, runtime_class
from support.frameworks.common import Model

adapter, root, store, when = sys.argv[1:]


def die():
    os.kill(os.getpid(), signal.SIGKILL)


class Mortal(Engine):
    def send(self, event):
        decision = super().send(event)
        if (when == "claimed" and decision.result.get("launch")) or when == event.get("path"):
            die()
        return decision


engine = Mortal(root, store=store, policy=long_task.POLICY)
runtime = runtime_class(adapter)(engine, Model(policy=long_task.next_step), Path(root))
runtime.relay(long_task.TASK, name="job", ask=lambda _: "yes")
