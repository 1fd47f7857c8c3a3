"""Real workers pass batons on a throwaway Postgres, while they are killed and the server crashes.

    python benchmarks/fleet.py [--workers 4] [--lines 1000] [--batons 3]     # Exits 1 if a baton is lost or doubled.
    python benchmarks/fleet.py --capacity                                    # What an event costs the server. Linux.

The workers, the store and the processes that they start are real. The agents are simulated: each started process
drops its prompt into a folder, and a thread of this program plays the session through the library.
"""

import argparse
import itertools
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import tomlkit
from speed.workload import events

from batonpass import Decision, Engine, Session
from batonpass.engine.store import Scope, Store
from batonpass.machines.prompt import read_prompt
from batonpass.runtime.history import describe_entry
from batonpass.runtime.home import user_config
from batonpass.stores import open_store

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.postgres import Postgres, running_postgres

AGENTS = 4
# $1 is the folder. One start in $2 fails.
DROP_PROMPT = (
    '[ "$2" -gt 0 ] && [ $(($$ % $2)) = 0 ] && exit 3; f=$(mktemp "$1/XXXXXXXX") && cat >"$f" && mv "$f" "$f.in"'
)


class Agents:
    """Plays every session, and keeps its own account of each baton."""

    def __init__(self, store: Store, workspaces: list[Path], options: argparse.Namespace) -> None:
        self._store, self._batons = store, options.batons
        self._engines = {path: Engine(path, store=store, config=user_config()) for path in workspaces}
        self._read_to = dict.fromkeys(workspaces, 0)
        self.homes = {f"line-{number}": workspaces[number % len(workspaces)] for number in range(options.lines)}
        self.registered: dict[str, list[str]] = {line: [] for line in self.homes}
        self.started: list[str] = []
        self.arrived: list[str] = []
        self.reported: list[str] = []
        self.finished: list[str] = []

    def begin(self, line: str) -> None:
        session = self._session(line)
        session.user(f"Count up in {line}.txt")
        self._work(session, line)

    def succeed(self, prompt: str) -> None:
        baton = read_prompt(prompt)
        assert baton is not None, prompt
        self.started.append(baton.baton)
        session = self._session(baton.line)
        if (arrival := session.user(prompt, "host")).states["boot"] == "verifying":
            self.arrived.append(baton.baton)
            self._boot(session, baton.line, arrival)

    def resume(self, line: str) -> None:
        """What a user does about a baton that was reported as failed."""
        session = self._session(line)
        self._boot(session, line, session.user(f"resume line {line}"))

    def new_failures(self) -> list[str]:
        """The lines whose baton the user has been told is cancelled."""
        lines = []
        for path, after in self._read_to.items():
            for entry in self._store.journal(Scope("", path.as_posix()), session="", after=after):
                self._read_to[path] = entry.seq
                lines += re.findall(r"“(line-\d+)” is cancelled", describe_entry(entry)["to_user"])
        self.reported += [self.registered[line][-1] for line in lines]
        return lines

    def faults(self) -> list[str]:
        started, arrived, reported = map(Counter, (self.started, self.arrived, self.reported))
        return [
            f"{baton} of {line}: started {started[baton]}, arrived {arrived[baton]}, reported {reported[baton]}"
            for line, batons in self.registered.items()
            for baton in batons
            if started[baton] > 1 or arrived[baton] + reported[baton] != 1
        ]

    def _session(self, line: str) -> Session[Decision]:
        return self._engines[self.homes[line]].session(str(uuid.uuid4()))

    def _boot(self, session: Session[Decision], line: str, arrival: Decision) -> None:
        allowed(session.call("check", "shell", command=arrival.result["check"]["command"]))
        session.result("check", output=(self.homes[line] / f"{line}.txt").read_text())
        allowed(session.act("handoff_accept", {"restatement": "The count goes on."}))
        self._work(session, line)

    def _work(self, session: Session[Decision], line: str) -> None:
        path, count = f"{line}.txt", len(set(self.registered[line]) & set(self.arrived))
        allowed(session.call("write", "write", path=path, content=f"count {count}"))
        (self.homes[line] / path).write_text(f"count {count}")
        session.result("write")
        if count < self._batons:
            package = {"line": line, "artifacts": [path], "domains": [path], "rollback": "Delete the file"}
            package |= {"check": {"command": f"cat {path}", "expect": f"count {count}"}, "next": [f"Edit {path}"]}
            allowed(
                session.act("handoff_write", package | {"unfinished": ["More"], "decisions": [], "do_not_redo": []})
            )
            self.registered[line].append(allowed(session.act("baton_register", {"line": line})).result["baton"])
        allowed(session.stop())
        session.end()
        if count >= self._batons:
            self.finished.append(line)


def allowed(decision: Decision) -> Decision:
    assert decision.allowed, decision.to_agent
    return decision


class Workers:
    def __init__(self, folder: Path, workspaces: list[Path], count: int) -> None:
        self._command = [sys.executable, "-m", "batonpass", "worker", *(f"--workspace={path}" for path in workspaces)]
        self._logs = [folder / f"worker-{number}.log" for number in range(count)]
        self._processes = [self._start(log) for log in self._logs]
        self.kills = self.crashes = 0

    def disturb(self, server: Postgres, options: argparse.Namespace, over: threading.Event) -> None:
        """Kills whichever worker has just started a session, for that is when it may hold further claims."""
        pauses = random.Random(0)
        while self.kills < options.kills and not over.wait(pauses.uniform(0.5, 1.5) * options.kill_seconds):
            before = [log.stat().st_size for log in self._logs]
            while not (busy := [n for n, log in enumerate(self._logs) if b"Started" in tail(log, before[n])]):
                if over.wait(0.005):
                    return
            self._processes[busy[0]].kill()
            assert self._processes[busy[0]].wait() < 0
            self._processes[busy[0]] = self._start(self._logs[busy[0]])
            self.kills += 1
            if (self.kills - 1) % options.kills_per_crash == 0:
                server.restart()
                self.crashes += 1

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        if deaths := [code for process in self._processes if (code := process.wait()) >= 0]:
            raise SystemExit(
                f"Workers exited by themselves, with {deaths}:\n" + "".join(map(Path.read_text, self._logs))
            )

    def _start(self, log: Path) -> subprocess.Popen[bytes]:
        with log.open("ab") as output:
            return subprocess.Popen(self._command, stdout=output, stderr=output)


def tail(path: Path, offset: int) -> bytes:
    with path.open("rb") as file:
        file.seek(offset)
        return file.read()


def play(agents: Agents, spool: Path, deadline: float) -> None:
    """Successors come first, so a new line begins whenever the agents have time."""
    fresh, look_at = iter(agents.homes), 0.0
    jobs: list[Future[None]] = []
    with ThreadPoolExecutor(AGENTS) as pool:
        while len(agents.finished) < len(agents.homes) and time.monotonic() < deadline:
            jobs = [job for job in jobs if not job.done() or job.result()]
            for path in spool.glob("*.in"):
                jobs.append(pool.submit(agents.succeed, path.read_text()))
                path.unlink()
            if time.monotonic() > look_at:
                jobs += [pool.submit(agents.resume, line) for line in agents.new_failures()]
                look_at = time.monotonic() + 2
            jobs += [pool.submit(agents.begin, line) for line in itertools.islice(fresh, max(AGENTS - len(jobs), 0))]
            time.sleep(0.02)
    agents.started += [prompt.baton for path in spool.glob("*.in") if (prompt := read_prompt(path.read_text()))]
    agents.new_failures()


def fleet(server: Postgres, folder: Path, options: argparse.Namespace) -> bool:
    spool, workspaces = folder / "spool", [folder / f"workspace-{number}" for number in range(options.workspaces)]
    for each in (spool, *workspaces):
        each.mkdir()
    handoff = {"delay_minutes": options.delay_seconds / 60, "claim_minutes": options.claim_minutes}
    launcher = ["sh", "-c", DROP_PROMPT, "sh", str(spool), str(options.failing_start)]
    config = {"store": server.url(), "launcher": "drop", "launchers": {"drop": launcher}}
    (folder / "config.toml").write_text(tomlkit.dumps(config | {"policy": {"auto_handoff": True, "handoff": handoff}}))

    began, over = time.monotonic(), threading.Event()
    with closing(open_store(server.url())) as store, ThreadPoolExecutor(1) as thread:
        agents = Agents(store, workspaces, options)
        with closing(Workers(folder, workspaces, options.workers)) as workers:
            disturbing = thread.submit(workers.disturb, server, options, over)
            try:
                play(agents, spool, began + options.timeout_seconds)
            finally:
                over.set()
                disturbing.result()
    faults, logs = agents.faults(), "".join(log.read_text() for log in folder.glob("worker-*.log"))
    print(f"{options.workers} workers, {options.workspaces} workspaces, {time.monotonic() - began:.0f} s")
    print(f"workers killed: {workers.kills}; Postgres crashes: {workers.crashes}")
    print(f"lines finished: {len(agents.finished)} of {options.lines}")
    print(
        f"batons: {sum(map(len, agents.registered.values()))}; failed starts given back: {logs.count('did not start')}"
    )
    print(f"taken by one successor: {len(agents.arrived)}; reported as failed: {len(agents.reported)}")
    print(f"reported, and then turned away on arrival: {len(set(agents.reported) & set(agents.started))}")
    print(f"lost or doubled: {len(faults)}", *faults[:20], sep="\n")
    return not faults and len(agents.finished) == options.lines


def capacity(server: Postgres, folder: Path, count: int = 5000) -> bool:
    """One client sends made-up coding sessions. The server's CPU time says what its cores could carry."""

    def usage() -> list[float]:
        ticks = 0
        for (pid,) in server.sql("SELECT pid FROM pg_stat_activity WHERE pid <> pg_backend_pid()"):
            ticks += sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]))
        ((wal, size),) = server.sql("SELECT pg_current_wal_lsn() - '0/0', pg_database_size(current_database())")
        return [ticks / os.sysconf("SC_CLK_TCK"), float(wal), size]

    with Engine(folder, store=server.url()) as engine:
        before, seconds = usage(), []
        for event in itertools.islice(events(None), count):
            began = time.perf_counter()
            engine.send(event)
            seconds.append(time.perf_counter() - began)
        cpu, wal, size = ((now - then) / count for now, then in zip(usage(), before, strict=True))
    print(f"Postgres {server.sql('SHOW server_version')[0][0]}, {count} events. For each:")
    print(f"median time {statistics.median(seconds) * 1000:.1f} ms; server CPU {cpu * 1000:.2f} ms")
    print(f"WAL {wal / 1000:.1f} kB; growth of the database {size / 1000:.1f} kB")
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    counts = {"workers": 4, "workspaces": 20, "lines": 1000, "batons": 3, "kills": 40, "kills-per-crash": 5}
    times = {"kill-seconds": 8, "delay-seconds": 10, "claim-minutes": 1, "timeout-seconds": 1800}
    for kind, defaults in ((int, counts | {"failing-start": 50}), (float, times)):
        for name, default in defaults.items():
            parser.add_argument(f"--{name}", type=kind, default=default, help=f"default: {default}")
    parser.add_argument("--capacity", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, running_postgres() as server:
        folder = Path(scratch).resolve()
        os.environ["BATONPASS_HOME"] = str(folder)
        passed = capacity(server, folder) if options.capacity else fleet(server, folder, options)
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
