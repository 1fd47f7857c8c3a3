"""Kills writers at random points, then checks that nothing was lost, torn or started twice.

Usage: python benchmarks/faults.py [--kills 1000] [--writers 8] [--seed 0]

The writers share one workspace and one SQLite store. Each runs marathons that hand off half way, ticks, races the
others for the batons, and writes to the ledger. A killed one is forked again, and resends its last event by id.
It prints its counts and faults as JSON, and exits 1 if there are faults. It needs fork.
"""

import argparse
import gc
import json
import math
import multiprocessing
import os
import random
import select
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing
from itertools import count
from pathlib import Path
from typing import Any

from batonpass import Decision, Engine, InputError
from batonpass.engine.documents import Document, document_key
from batonpass.engine.effects import OUTBOX
from batonpass.engine.journal import Decided
from batonpass.engine.store import Scope, Snapshot
from batonpass.machines.documents.archive import parse_archive
from batonpass.machines.documents.ledger import parse_ledger
from batonpass.machines.documents.package import parse_entry, parse_package
from batonpass.runtime.history import replay
from batonpass.stores.memory import MemoryStore
from batonpass.stores.sqlite import SqliteStore

POLICY = {"auto_handoff": True, "handoff": {"delay_minutes": 0}}
LEDGER = ".batonpass/ledger.json"
PATIENCE_SECONDS = 120
Json = dict[str, Any]


class Rig:
    def __init__(self, folder: Path) -> None:
        self.workspace, self.acks, self.prompts = (folder / name for name in ("工作 区", "acks", "prompts"))
        for each in (self.workspace, self.acks, self.prompts):
            each.mkdir(parents=True)
        self.store_path, self.last_call = folder / "store.sqlite3", folder / "last-call"
        self.scope = Scope("", self.workspace.resolve().as_posix())


class AnnouncingStore(SqliteStore):
    """Says when it has the lock. A writer picked blindly would nearly always be waiting for it."""

    announce: Callable[[], object]

    def transact(self, scope: Scope, work: Callable[[Snapshot], Any]) -> Any:
        def announced(snapshot: Snapshot) -> Any:
            self.announce()
            return work(snapshot)

        return super().transact(scope, announced)


class Round:
    """One pass through the script. What was acknowledged before a kill is read from a file, and not sent again."""

    def __init__(self, rig: Rig, name: str, deliver: Callable[[Json], Decision]) -> None:
        self.rig, self.name, self.deliver = rig, name, deliver
        self.log, self.steps = rig.acks / name, count()
        self.log.mkdir(exist_ok=True)

    def once(self, produce: Callable[[str], Json]) -> Json:
        ack = self.log / f"{next(self.steps):03}.json"
        if not ack.exists():
            put(ack, json.dumps(produce(f"{self.name}/{ack.stem}")))
        return json.loads(ack.read_text())

    def send(self, session: str, type: str, **fields: Any) -> Json:
        def exchange(id: str) -> Json:
            event = {"type": type, "session": session, "id": id, **fields}
            return {"event": event, "sent_at": time.time(), **self.deliver(event).as_dict()}

        return self.once(exchange)

    def act(self, session: str, name: str, /, **args: Any) -> Json:
        reply = self.send(session, "action", name=name, args=args)
        assert reply["verdict"] == "allow", reply
        return reply

    def shell(self, session: str, command: str, output: str = "") -> None:
        self.send(session, "tool_call", call="c", kind="shell", command=command)
        self.send(session, "tool_result", call="c", ok=True, output=output)

    def batch(self, session: str, path: str) -> None:
        self.send(session, "tool_call", call="c", kind="write", path=path, content="done\n")
        (self.rig.workspace / path).parent.mkdir(exist_ok=True)
        put(self.rig.workspace / path, "done\n")
        self.send(session, "tool_result", call="c", ok=True)
        self.shell(session, "pytest")
        self.act(session, "marathon_batch_done", done="It loads", evidence="4 passed", artifacts=[path])

    def play(self) -> None:
        line = self.name
        item = self.act(line, "longhorizon_open", title=f"Review {line}", kind="waiting", next="Ask")["result"]["id"]
        self.hand_off(line)
        for launch in self.send("", "tick")["result"]["launch"]:
            put(self.rig.prompts / f"{launch['line']}.txt", launch["prompt"], inside=self.log)
        self.act(f"{line}-clerk", "longhorizon_close", id=item, note="Reviewed")
        for other, prompt in self.once(lambda _: self.posted()).items():
            self.succeed(f"{line}>{other}", other, prompt)

    def hand_off(self, line: str) -> None:
        goal = f"{line} importer"
        self.send(line, "user_message", text=f"Build the {goal}, in marathon mode")
        card = {"goal": goal, "scope": [line], "constraints": [], "priority": "robust", "stop_condition": "It loads"}
        batches = [{"summary": f"Step {number}", "deliverable": f"{line}/{number}.py"} for number in (1, 2)]
        acceptance = [{"text": "The tests pass", "command": "pytest"}]
        self.act(line, "marathon_plan", **card, acceptance=acceptance, batches=batches, high_risk=[], line=line)
        self.send(line, "user_message", text="yes")
        self.batch(line, f"{line}/1.py")
        package = {"artifacts": [f"{line}/1.py"], "unfinished": ["Step 2"], "next": [f"Write {line}/2.py"]}
        check = {"command": f"cat {line}/1.py", "expect": "done"}
        self.act(
            line, "handoff_write", line=line, check=check, decisions=[], rollback="HEAD", do_not_redo=[], **package
        )
        for _ in range(2):
            self.send(line, "action", name="baton_register", args={"line": line})
        self.send(line, "stop")
        self.send(line, "session_end")

    def posted(self) -> Json:
        """The prompts that nobody has tried, and the newest, which somebody probably has."""
        files = sorted(self.rig.prompts.glob("*.txt"), key=lambda file: file.stat().st_mtime_ns)
        untried = [file for file in files if not file.with_suffix(".tried").exists()]
        return {file.stem: file.read_text() for file in untried[:2] + files[-1:]}

    def succeed(self, session: str, line: str, prompt: str) -> None:
        arrival = self.send(session, "user_message", text=prompt)
        (self.rig.prompts / f"{line}.tried").touch()
        if arrival["states"]["boot"] == "verifying":
            self.shell(session, arrival["result"]["check"]["command"], "done")
            self.act(session, "handoff_accept", restatement="Step 2 is left")
            self.batch(session, f"{line}/2.py")
            self.shell(session, "pytest")
            self.send(session, "action", name="marathon_finish")
        self.send(session, "session_end")


def put(path: Path, text: str, inside: Path | None = None) -> None:
    """Once, and whole: the rig's own files must survive the kills too."""
    if not path.exists():
        draft = (inside or path.parent) / "draft"
        draft.write_text(text)
        draft.replace(path)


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
    """Load all the code, that which decodes stored rows too, so that the writers are forked warm."""

    def deliver(event: Json) -> Decision:
        with Engine(rig.workspace, store=rig.store_path, policy=POLICY) as engine:
            engine.send(event)
            return engine.send(event)

    Round(rig, "rehearsal", deliver).play()
    gc.freeze()


def torn_documents(rig: Rig, whole: set[bytes]) -> Iterator[str]:
    handoffs = [file for file in rig.workspace.glob(".batonpass/handoff/*") if file.suffix == ".md"]
    for file in (*rig.workspace.glob(".marathon-*.json"), *handoffs, rig.workspace / LEDGER):
        try:
            if (data := file.read_bytes()) not in whole:
                parser_of(file)(data.decode(), file.name)
                whole.add(data)
        except FileNotFoundError:
            pass  # A finished marathon's archive is deleted.
        except (InputError, UnicodeDecodeError) as error:
            yield f"torn: {error}"


def parser_of(file: Path) -> Callable[[str, str], object]:
    if file.suffix == ".json":
        return parse_archive if file.name.startswith(".marathon-") else parse_ledger
    return parse_entry if "entry" in file.name else parse_package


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


def audit(rig: Rig, counts: Json) -> Iterator[str]:
    acks = [ack for file in sorted(rig.acks.glob("*/*.json")) if "event" in (ack := json.loads(file.read_text()))]
    counts["acknowledged events"] = len(acks)
    counts["finished marathons"] = sum(ack["states"]["marathon"] == "done" for ack in named(acks, "marathon_finish"))
    yield from audit_batons(acks, counts)
    yield from audit_ledger(rig, acks, counts)
    with closing(SqliteStore(rig.store_path)) as store:
        entries = list(store.journal(rig.scope))
        decisions = [entry.body.load(Decided).decision.as_dict() for entry in entries]
        journalled = {entry.event_id: decision for entry, decision in zip(entries, decisions, strict=True)}
        decided_at = {entry.event_id: entry.at for entry in entries}
        earlier = (decided_at.get(ack["event"]["id"], math.inf) < ack["sent_at"] - 1e-5 for ack in acks)
        counts["resent after their commit"] = sum(earlier)
        for ack in acks:
            kept = journalled.get(ack["event"]["id"])
            if kept is None or (kept["verdict"], kept["result"]) != (ack["verdict"], ack["result"]):
                yield f"lost or changed: {ack['event']}"
        again = [json.loads(json.dumps(each.as_dict())) for each in replay(store, rig.scope, MemoryStore())]
        if again != decisions:
            yield "the journal replays differently"
        rows = dict(store.transact(rig.scope, lambda stored: (None, stored.scan(""))))
    yield from (f"unfinished: {rows[row].text}" for row in rows if row.startswith(OUTBOX))
    files = {file.relative_to(rig.workspace).as_posix(): file for file in rig.workspace.rglob("*") if file.is_file()}
    yield from (f"left behind: {path}" for path in files if ".batonpass-tmp-" in path or path.endswith(".edited"))
    on_disk = {document_key(path): file.read_text(encoding="utf-8") for path, file in files.items()}
    for row in rows:
        if row.startswith(document_key("")) and rows[row].load(Document).text != on_disk.get(row):
            yield f"the file differs from the store: {row}"


def named(acks: list[Json], action: str) -> list[Json]:
    return [ack for ack in acks if ack["event"].get("name") == action]


def audit_batons(acks: list[Json], counts: Json) -> Iterator[str]:
    arrivals = [ack for ack in acks if ">" in ack["event"]["session"] and ack["event"]["type"] == "user_message"]
    by_line = {
        "batons": Counter(ack["event"]["session"] for ack in acks if "baton" in ack["result"]),
        "launches": Counter(launch["line"] for ack in acks for launch in ack["result"].get("launch", ())),
        "successors": Counter(
            ack["event"]["session"].partition(">")[2] for ack in arrivals if ack["states"]["boot"] == "verifying"
        ),
    }
    for what, lines in by_line.items():
        counts[what] = lines.total()
        yield from (f"{times} {what} on {line}" for line, times in lines.items() if times > 1)
    yield from (f"never launched: {line}" for line in by_line["batons"].keys() - by_line["launches"].keys())
    counts["rival successors halted"] = sum(ack["states"]["boot"] == "halted" for ack in arrivals)


def audit_ledger(rig: Rig, acks: list[Json], counts: Json) -> Iterator[str]:
    opened, closed = named(acks, "longhorizon_open"), named(acks, "longhorizon_close")
    counts["ledger writes"] = len(opened) + len(closed)
    items = json.loads((rig.workspace / LEDGER).read_text(encoding="utf-8"))["items"]
    if sorted(item["id"] for item in items) != sorted(ack["result"]["id"] for ack in opened):
        yield "the ledger's items are not those that were opened"
    if {item["id"] for item in items if item.get("closedAt")} != {ack["event"]["args"]["id"] for ack in closed}:
        yield "the ledger's closed items are not those that were closed"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("--kills", 1000), ("--writers", 8), ("--seed", 0)):
        parser.add_argument(name, type=int, default=default)
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BATONPASS_HOME"] = folder
        rehearse(Rig(Path(folder, "rehearsal")))
        rig, counts = Rig(Path(folder, "run")), {"kills": options.kills, "writers": options.writers}
        faults = [*slaughter(rig, options.kills, options.writers, random.Random(options.seed)), *audit(rig, counts)]
    print(json.dumps({**counts, "seconds": round(time.monotonic() - began), "faults": faults}, indent=2))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
