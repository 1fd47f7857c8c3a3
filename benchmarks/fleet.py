"""Real workers pass batons on a throwaway Postgres, while they are killed and the server crashes.

    python benchmarks/fleet.py [--workers 4] [--lines 1000] [--batons 3]     # Exits 1 if a baton is lost or doubled.
    python benchmarks/fleet.py --capacity                                    # What an event costs the server. Linux.

The workers, the store and the processes that they start are real. The agents are simulated: each started process
drops its prompt into a folder, and this program plays the session through the library.
"""

import argparse
import itertools
import os
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
import uuid
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import tomlkit
from speed.workload import events

from batonpass import Decision, Engine, Session
from batonpass.engine.store import Scope, Store
from batonpass.formats.prompt import read_prompt
from batonpass.hosts.workspaces import engine_for_clients
from batonpass.runtime.history import describe_entry
from batonpass.stores import open_store

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.postgres import Postgres, running_postgres

AGENTS = 5  # Processes, each with some of the workspaces.
# Runs in the workspace. One start in $1 fails.
DROP_PROMPT = '[ "$1" -gt 0 ] && [ $(($$ % $1)) = 0 ] && exit 3; cat >inbox/$$ && exec mv inbox/$$ inbox/$$.in'


class Agents:
    """Plays every session of these lines, and keeps its own account of each baton."""

    def __init__(self, store: Store, homes: dict[str, Path], batons: int) -> None:
        self._store, self.homes, self._batons = store, homes, batons
        self._engines = {path: engine_for_clients(path, store) for path in set(homes.values())}
        self._read_to = dict.fromkeys(self._engines, 0)
        self.registered: dict[str, list[str]] = {line: [] for line in homes}
        self.started: list[str] = []
        self.arrived: list[str] = []
        self.reported: list[str] = []
        self.finished: list[str] = []

    def prompts(self) -> Iterator[str]:
        for workspace in self._engines:
            for path in sorted(workspace.glob("inbox/*.in")):
                prompt = path.read_text()
                path.unlink()
                yield prompt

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

    def account(self) -> Counter[str]:
        started, arrived, reported = map(Counter, (self.started, self.arrived, self.reported))
        batons = [baton for each in self.registered.values() for baton in each]
        faults = [baton for baton in batons if started[baton] > 1 or arrived[baton] + reported[baton] != 1]
        late = started.keys() & reported.keys()
        lists = {"batons": batons, "arrived": self.arrived, "reported": self.reported, "finished": self.finished}
        return Counter({name: len(each) for name, each in (lists | {"faults": faults, "late": late}).items()})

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
        """Kills whichever worker has just started a session, for that is when it may be claiming the next."""
        starts, read_to = 0, [0] * len(self._logs)
        while not over.wait(0.02):
            for number, log in enumerate(self._logs):
                with log.open("rb") as file:
                    file.seek(read_to[number])
                    news, read_to[number] = file.read().count(b"Started"), file.tell()
                starts += news
                if news and starts >= (self.kills + 1) * options.starts_per_kill:
                    self._replace(number)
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

    def _replace(self, number: int) -> None:
        self._processes[number].kill()
        assert self._processes[number].wait() < 0, self._logs[number].read_text()
        self._processes[number] = self._start(self._logs[number])
        self.kills += 1

    def _start(self, log: Path) -> subprocess.Popen[bytes]:
        with log.open("ab") as output:
            return subprocess.Popen(self._command, stdout=output, stderr=output)


def play(url: str, homes: dict[str, Path], batons: int, deadline: float) -> Counter[str]:
    """Successors come first, so a new line begins whenever the agents have time."""
    with closing(open_store(url)) as store:
        agents, fresh, look_at = Agents(store, homes, batons), list(homes), 0.0
        while len(agents.finished) < len(homes) and time.time() < deadline:
            for prompt in agents.prompts():
                agents.succeed(prompt)
            if time.time() > look_at:
                for line in agents.new_failures():
                    agents.resume(line)
                look_at = time.time() + 5
            if fresh:
                agents.begin(fresh.pop())
            else:
                time.sleep(0.1)
        agents.started += [baton.baton for prompt in agents.prompts() if (baton := read_prompt(prompt))]
        agents.new_failures()
        return agents.account()


def fleet(server: Postgres, folder: Path, options: argparse.Namespace) -> bool:
    workspaces = [folder / f"workspace-{number}" for number in range(options.workspaces)]
    for workspace in workspaces:
        (workspace / "inbox").mkdir(parents=True)
    homes = {f"line-{number}": workspaces[number % len(workspaces)] for number in range(options.lines)}
    shares = [{line: home for line, home in homes.items() if home in workspaces[n::AGENTS]} for n in range(AGENTS)]
    handoff = {"delay_minutes": options.delay_seconds / 60, "claim_minutes": options.claim_minutes}
    launcher = ["sh", "-c", DROP_PROMPT, "sh", str(options.failing_start)]
    config = {"store": server.url(), "launcher": "drop", "launchers": {"drop": launcher}}
    (folder / "config.toml").write_text(tomlkit.dumps(config | {"policy": {"auto_handoff": True, "handoff": handoff}}))

    began, over = time.time(), threading.Event()
    job = partial(play, server.url(), batons=options.batons, deadline=began + options.timeout_seconds)
    open_store(server.url()).close()  # Creates the tables.
    with ProcessPoolExecutor(AGENTS) as agents, ThreadPoolExecutor(1) as thread:
        accounts = agents.map(job, filter(None, shares))
        with closing(Workers(folder, workspaces, options.workers)) as workers:
            disturbing = thread.submit(workers.disturb, server, options, over)
            try:
                total = sum(accounts, Counter[str]())
            finally:
                over.set()
                disturbing.result()
    given_back = sum(log.read_text().count("did not start") for log in folder.glob("worker-*.log"))
    print(f"{options.workers} workers, {options.workspaces} workspaces, {time.time() - began:.0f} s")
    print(f"workers killed: {workers.kills}; Postgres crashes: {workers.crashes}")
    print(f"lines finished: {total['finished']} of {options.lines}")
    print(f"batons: {total['batons']}; failed starts given back: {given_back}")
    print(f"taken by one successor: {total['arrived']}; reported as failed: {total['reported']}")
    print(f"reported, and then turned away on arrival: {total['late']}")
    print(f"lost or doubled: {total['faults']}")
    return not total["faults"] and total["finished"] == options.lines


def capacity(server: Postgres, folder: Path, count: int = 1000) -> bool:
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
    counts = {"workers": 4, "workspaces": 20, "lines": 1000, "batons": 3, "starts-per-kill": 200, "kills-per-crash": 3}
    times = {"delay-seconds": 10, "claim-minutes": 1, "timeout-seconds": 5400}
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
