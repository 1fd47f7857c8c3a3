"""What a hook costs, at the start of a marathon and after a long history. Needs no client.

    python benchmarks/hooks.py [--events 10000] [--transcript-mb 50] [--rounds 200] [--kills 5]

Then the resident is killed under 16 callers. Exits 1 if the hook command takes more than 1.3 times as long as an empty
Python program, or a caller waits for more than 5 seconds.
"""

import argparse
import itertools
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from batonpass.hosts.hooks import forward, startup
from batonpass.hosts.hooks.bridge import Bridge
from batonpass.hosts.hooks.callers import Caller
from batonpass.hosts.setup.commands import hook_command
from batonpass.runtime.policies import trust_workspace

LIMIT = 1.3
LIMIT_AFTER_KILL_MS = 5000
CALLERS = 16
EMPTY = (subprocess.list2cmdline if forward.WINDOWS else shlex.join)([sys.executable, "-I", "-S", "-c", "pass"])
# One endless batch, so that every measured call is a counted, allowed call of a running marathon.
POLICY = "[marathon]\ncalls_per_batch = 1000000\n"
CARD = {
    "goal": "Measure the hooks",
    "scope": ["src"],
    "constraints": [],
    "acceptance": ["It is fast"],
    "priority": "speed",
    "stop_condition": "Acceptance passes",
    "batches": [{"summary": "Measure", "deliverable": "src/app.py"}],
    "high_risk": [],
}


class Session:
    """Claude Code's hooks and transcript, for a session in a confirmed marathon."""

    def __init__(self, project: Path) -> None:
        self.project, self.transcript = project, project.parent / "transcript.jsonl"
        self.bridge, self.numbers = Bridge(), itertools.count()
        (project / "src").mkdir(parents=True)
        (project / "batonpass.toml").write_text(POLICY)
        if shutil.which("git"):  # There is none under Wine.
            subprocess.run(["git", "init", "--quiet", project], check=True)
        trust_workspace(project)
        self.send(self.payload("UserPromptSubmit", prompt="Marathon mode: measure the hooks"))
        self.bridge.act(Caller("s1"), "marathon_plan", CARD, str(project))
        self.send(self.payload("UserPromptSubmit", prompt="confirm"))

    def payload(self, event: str, **fields: object) -> bytes:
        common = {"session_id": "s1", "cwd": str(self.project), "transcript_path": str(self.transcript)}
        return json.dumps({"hook_event_name": event, **common, **fields}).encode()

    def send(self, payload: bytes) -> bytes:
        return self.bridge.answer_bytes("claude", payload)

    def next_call(self, row_bytes: int = 1000) -> tuple[bytes, bytes]:
        """Adds the model's step to the transcript, and gives the two hooks of its call: a test run or a write."""
        number = next(self.numbers)
        message = {
            "usage": {"input_tokens": 20_000 + number},
            "content": [{"type": "tool_use", "input": "x" * row_bytes}],
        }
        with self.transcript.open("a") as file:
            print(json.dumps({"type": "assistant", "message": message}), file=file)
        tool, given = [
            ("Bash", {"command": f"cd src && pytest -q -k case{number} 2>&1 | tail -5"}),
            ("Write", {"file_path": str(self.project / "src/app.py"), "content": f"size = {number}\n" * 50}),
        ][number % 2]
        call = {"tool_name": tool, "tool_input": given, "tool_use_id": f"c{number}"}
        return self.payload("PreToolUse", **call), self.payload("PostToolUse", **call, tool_response={"stdout": "ok"})

    def check_running(self) -> None:
        [session] = self.bridge.engines[self.project.as_posix()].status()["sessions"]
        assert session["states"]["marathon"] == "running", session

    def counted(self) -> list[int]:
        """The calls and the results in the journal."""
        kinds = [entry["type"] for entry in self.bridge.engines[self.project.as_posix()].journal("s1")]
        return [kinds.count("tool_call"), kinds.count("tool_result")]


def run_ms(command: str, payload: bytes, **env: str) -> float:
    """Through a shell, as clients run it."""
    start = time.perf_counter()
    done = subprocess.run(command, shell=True, input=payload, stdout=subprocess.PIPE, check=True, env=os.environ | env)
    elapsed = time.perf_counter() - start
    assert not done.stdout, done.stdout
    return elapsed * 1000


def measure(session: Session, rounds: int) -> dict[str, float]:
    """Medians of interleaved runs."""
    times, hook = defaultdict(list), hook_command("claude")
    for number in range(rounds):
        before, after = session.next_call()
        times["empty Python program"].append(run_ms(EMPTY, before))
        times["hook before a call"].append(run_ms(hook, before))
        times["hook after a call"].append(run_ms(hook, after))
        if number % 41 == 0:
            before, after = session.next_call()
            times["hook without a resident"].append(run_ms(hook, before, BATONPASS_RESIDENT="off"))
            session.send(after)
    session.check_running()
    return {name: statistics.median(each) for name, each in times.items()}


def start_resident() -> "subprocess.Popen[bytes]":
    """Here, and not by a hook, so that its process is known."""
    program = "from batonpass.hosts.hooks import forward; print(forward.address())"
    address = subprocess.check_output([sys.executable, "-P", "-c", program], text=True).strip()
    Path(address).unlink(missing_ok=True)  # This retires the last one.
    resident = subprocess.Popen([sys.executable, *startup.RESIDENT, address])
    while not startup.is_listening(address):
        assert resident.poll() is None
        time.sleep(0.1)
    return resident


def slowest_after_a_kill(session: Session, calls_each: int = 4) -> float:
    """The longest that one of the callers waits for a hook. Each event must be in the journal once."""
    resident, before, under_way = start_resident(), session.counted(), threading.Event()

    def call(hooks: list[bytes]) -> float:
        times = []
        for payload in hooks:
            times.append(run_ms(hook_command("claude"), payload))
            under_way.set()
        return max(times)

    work = [[payload for _ in range(calls_each) for payload in session.next_call()] for _ in range(CALLERS)]
    with ThreadPoolExecutor(CALLERS) as pool:
        waits = pool.map(call, work)
        under_way.wait(60)
        resident.kill()
        resident.wait()
        slowest = max(waits)
    assert session.counted() == [count + CALLERS * calls_each for count in before], (before, session.counted())
    return slowest


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=10_000)
    parser.add_argument("--transcript-mb", type=int, default=50)
    parser.add_argument("--rounds", type=int, default=200)
    parser.add_argument("--kills", type=int, default=5)
    options = parser.parse_args()
    folder = tempfile.mkdtemp()
    try:
        os.environ |= {"BATONPASS_HOME": f"{folder}/home", "XDG_RUNTIME_DIR": folder, "LOCALAPPDATA": folder}
        session = Session(Path(folder).resolve() / "project")
        waits = [slowest_after_a_kill(session) for _ in range(options.kills)]
        start_resident()
        young = measure(session, options.rounds)
        calls = -(-options.events // 3)  # A reading, the call and its result.
        for _ in range(calls):
            for payload in session.next_call((options.transcript_mb << 20) // calls):
                assert not session.send(payload)
        old = measure(session, options.rounds)
    finally:
        shutil.rmtree(folder, ignore_errors=True)  # This retires the resident. Windows keeps the files that are open.
    print(f"{'median ms (times the first row)':<32}{'at the start':>18}{'after the history':>20}")
    floor = "empty Python program"
    for name in young:
        cells = [f"{times[name]:.1f} ({times[name] / times[floor]:.2f})" for times in (young, old)]
        print(f"{name:<32}{cells[0]:>18}{cells[1]:>20}")
    print(f"slowest of {CALLERS} callers after each kill, ms:", *(f"{each:.0f}" for each in waits))
    is_slow = max(old["hook before a call"], old["hook after a call"]) > LIMIT * old[floor]
    return int(is_slow or any(each > LIMIT_AFTER_KILL_MS for each in waits))


if __name__ == "__main__":
    sys.exit(main())
