"""What must not slow down as a history, a workspace or a repository grows."""

import itertools
import json
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from timing import interleaved, print_table
from workload import events

import batonpass

CROWD = 10_000
FILES = 100_000


def _engine(folder: Path, name: str) -> batonpass.Engine:
    (folder / name).mkdir()
    return batonpass.Engine(folder / name, store=folder / f"{name}.db")


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))


def history(folder: Path, runs: Path | None, length: int) -> None:
    young, old, stream = _engine(folder, "young"), _engine(folder, "old"), events(runs)
    for number, event in enumerate(itertools.islice(stream, length), 1):
        old.send(event)
        if number <= 1000:
            young.send(event)
        if number in (length // 10, length):
            print(f"\nPeak memory after {number:,} events: {_peak_megabytes():.0f} MB", flush=True)
    times = interleaved({"after 1,000 events": young.send, f"after {length:,} events": old.send}, stream, 3000)
    print_table("History", times)
    print(f"\nThe store takes {(folder / 'old.db').stat().st_size / length:.0f} bytes an event.")


def crowd(folder: Path, runs: Path | None) -> None:
    empty, sessions, ledger = (_engine(folder, name) for name in ("empty", "sessions", "ledger"))
    for number in range(CROWD):
        sessions.session(f"other-{number}").call("1", "read", path="README.md")
    items = [
        {"id": f"lh-{n:08x}", "title": f"Item {n}", "kind": "issue", "openedAt": 1, "updatedAt": 1, "next": "ls"}
        for n in range(CROWD)
    ]
    (folder / "ledger/.batonpass").mkdir()
    (folder / "ledger/.batonpass/ledger.json").write_text(json.dumps({"version": 1, "items": items}))
    assert ledger.session("reader").act("longhorizon_status").result["total"] == CROWD
    steps = {"empty": empty.send, f"{CROWD:,} sessions": sessions.send, f"{CROWD:,} ledger items": ledger.send}
    print_table("Workspace", interleaved(steps, events(runs), 3000))


def scope_gate(folder: Path) -> None:
    root = folder / "large"
    for number in range(FILES):
        file = root / f"package{number // 100}" / f"module{number}.py"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(f"number = {number}\n")
    git = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]
    time.sleep(1)  # Git reads every file that is as young as its index.
    for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
        subprocess.run([*git, *arguments], cwd=root, check=True)
    session = batonpass.Engine(root, store=folder / "large.db").session("s")
    card = {"goal": "Tidy", "scope": ["package1"], "acceptance": ["It is tidy"], "priority": "speed"}
    session.act("marathon_plan", card | {"stop_condition": "Tidy", "batches": [{"summary": "a", "deliverable": "b"}]})
    session.user("yes")
    session.call("1", "shell", command="python tidy.py")
    (root / "package2/module200.py").write_text("changed outside the scope\n")
    session.result("1")
    session.act("marathon_batch_done", {"done": "Tidy", "evidence": "It ran", "artifacts": ["package1"]})
    seconds = []
    for _ in range(5):
        began = time.perf_counter()
        decision = session.act("marathon_finish", {"evidence": "It ran"})
        seconds.append(time.perf_counter() - began)
        assert "package2/module200.py" in decision.to_user, decision
    print(f"\nThe scope gate on a repository of {FILES:,} files: {median(seconds):.2f} s")


def start_up(folder: Path) -> None:
    program = str(Path(sys.executable).with_name("batonpass"))
    commands = {
        "python -c pass": [sys.executable, "-c", "pass"],
        "batonpass --help": [program, "--help"],
        "batonpass status": [program, "status", "--workspace", str(folder)],
    }
    batonpass.Engine(folder).session("s").user("Hello")
    seconds: dict[str, list[float]] = {name: [] for name in commands}
    for _, (name, command) in itertools.product(range(11), commands.items()):
        began = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        seconds[name].append(time.perf_counter() - began)
    print("\n| Start-up | median ms |\n|---|--:|")
    for name, samples in seconds.items():
        print(f"| `{name}` | {median(samples) * 1000:.0f} |")
