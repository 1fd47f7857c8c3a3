"""Forks the writers, and kills them when they hold the store's lock."""

import gc
import multiprocessing
import os
import random
import select
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count
from typing import Any

from audit import torn_documents
from rig import PATIENCE_SECONDS, Json, Rig
from script import Round

from batonpass import Decision, Engine
from batonpass.engine.store import Scope, Snapshot
from batonpass.stores.sqlite import SqliteStore

POLICY = {"auto_handoff": True, "handoff": {"delay_minutes": 0}}


class AnnouncingStore(SqliteStore):
    """Says when it has the lock. A writer picked blindly would nearly always be waiting for it."""

    announce: Callable[[], object]

    def transact(self, scope: Scope, work: Callable[[Snapshot], Any]) -> Any:
        def announced(snapshot: Snapshot) -> Any:
            self.announce()
            return work(snapshot)

        return super().transact(scope, announced)


def write(rig: Rig, writer: int, announce: Callable[[], object]) -> None:
    with closing(AnnouncingStore(rig.store_path, timeout_s=PATIENCE_SECONDS)) as store:
        store.announce = announce
        engine = Engine(rig.workspace, store=store, policy=POLICY)
        begun = len(list(rig.acks.glob(f"w{writer}-*")))
        for number in count(max(begun - 1, 0)):
            Round(rig, f"w{writer}-{number:03}", engine.send).play()
            if rig.last_call.exists():
                return


def rehearse(rig: Rig) -> None:
    """Load all the code, that which decodes stored records too, so that the writers are forked warm."""

    def deliver(event: Json) -> Decision:
        with Engine(rig.workspace, store=rig.store_path, policy=POLICY) as engine:
            engine.send(event)
            return engine.send(event)

    Round(rig, "rehearsal", deliver).play()
    gc.freeze()


def slaughter(rig: Rig, kills: int, writers: int, chance: random.Random) -> Iterator[str]:
    listen, speak = os.pipe()

    def start(writer: int) -> multiprocessing.process.BaseProcess:
        arguments = (rig, writer, lambda: os.write(speak, bytes([writer])))
        process = multiprocessing.get_context("fork").Process(target=write, args=arguments, daemon=True)
        process.start()
        return process

    running, whole = [start(writer) for writer in range(writers)], set[bytes]()
    for _ in range(kills):
        heard, wanted = b"", chance.randint(1, 20)
        while len(heard) < wanted:
            if not select.select([listen], [], [], PATIENCE_SECONDS)[0]:
                yield "no writer makes progress"
                return
            heard += os.read(listen, 4096)
        victim = heard[-1]
        time.sleep(10 ** chance.uniform(-5, -2))
        running[victim].kill()
        running[victim].join()
        if running[victim].exitcode != -9:
            yield f"writer {victim} failed by itself"
        yield from torn_documents(rig, whole)
        running[victim] = start(victim)
    rig.last_call.touch()
    for writer, process in enumerate(running):
        process.join(PATIENCE_SECONDS)
        if process.exitcode != 0:
            yield f"writer {writer} did not finish"
    yield from torn_documents(rig, whole)
