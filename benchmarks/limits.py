"""Measures input past each limit, and the growth of time and memory below it.

Usage: python benchmarks/limits.py

Each case runs in a process of its own, whose address space may grow by at most 512 MiB. Time is CPU time, the least
of three runs. Memory is the peak of what Python allocates, beside the input. It needs Linux.
"""

import io
import json
import multiprocessing
import resource
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from batonpass import Engine, InputError
from batonpass.formats.jsonlines import read_json_lines

MIB = 1 << 20
CAP_BYTES = 512 * MIB
Job = Callable[[], object]
_sessions = count()


def fed(folder: Path, line: Callable[[int], bytes]) -> Job:
    """As `feed` does it. The line differs from run to run, so that no cache can answer."""
    engine, lines = Engine(folder, store="memory"), [line(next(_sessions)) for _ in range(4)]

    def job() -> object:
        ((_, event),) = read_json_lines(io.BufferedReader(io.BytesIO(lines.pop())))
        if isinstance(event, InputError):
            raise event
        decision = engine.send(event)
        if not decision.allowed:
            raise InputError(decision.to_agent)
        return decision

    return job


def sent(folder: Path, type: str, fields: Callable[[int], dict[str, Any]]) -> Job:
    return fed(folder, lambda run: json.dumps({"type": type, "session": f"s{run}", **fields(run)}).encode())


def command(folder: Path, text: str) -> Job:
    return sent(folder, "tool_call", lambda run: {"call": "c", "kind": "shell", "command": f"cd {run}; {text}"})


def question(folder: Path, text: object) -> Job:
    return sent(folder, "action", lambda _: {"name": "ask_user", "args": {"question": text}})


def ledger(folder: Path, text: str) -> Job:
    (folder / ".batonpass").mkdir()
    (folder / ".batonpass/ledger.json").write_text(text)

    def job() -> None:
        with open(folder / ".batonpass/ledger.json", "a") as file:
            file.write(" ")
        if complaint := Engine(folder, store="memory").session("s").act("longhorizon_status").to_user:
            raise InputError(complaint)

    return job


def items(number: int) -> str:
    item = {"kind": "issue", "openedAt": 1, "updatedAt": 1, "next": "Look into it"}
    return json.dumps(
        {"version": 1, "items": [{"id": f"lh-{n:08}", "title": f"Item {n}", **item} for n in range(number)]}
    )


def policy(folder: Path, text: str) -> Job:
    (folder / "batonpass.toml").write_text(text)
    return lambda: Engine(folder, store="memory")


def nested(depth: int) -> Any:
    return [nested(depth - 1)] if depth else "core"


CODE = "    total = sum(record.size for record in records if record.doi)  # 48 of 50 have one\n"
PROSE = "The loader skips records without a DOI, so the totals are wrong. Please look at src/load.py first.\n"
PAST: dict[str, Callable[[Path], Job]] = {
    "line of 80 MiB": lambda folder: fed(folder, lambda _, line=b'"' + b"x" * (80 * MIB): line),
    "line nested 1,000,000 deep": lambda folder: fed(folder, lambda _: b"[" * 1_000_000),
    "command of 10,000,000 characters": lambda folder: command(folder, "x" * 10_000_000),
    "command of 100,000 words": lambda folder: command(folder, "echo" + " word" * 100_000),
    "command nested 1,000 deep": lambda folder: command(folder, "echo $(" * 1000 + ")" * 1000),
    "command that doubles 40 times": lambda folder: command(folder, "a=xx; " + "a=$a$a; " * 40 + "rm $a"),
    "arguments of 2,000,000 characters": lambda folder: question(folder, "x" * 2_000_000),
    "arguments nested 80 deep": lambda folder: question(folder, nested(80)),
    "document of 160 MiB": lambda folder: ledger(folder, " " * (160 * MIB)),
    "document nested 1,000,000 deep": lambda folder: ledger(folder, "[" * 1_000_000),
    "policy of 1,000,000 characters": lambda folder: policy(folder, "#" * 1_000_000),
}
# Each with a size that is large for everyday use.
BELOW: dict[str, tuple[int, Callable[[Path, int], Job]]] = {
    "lines of a user's message": (100, lambda at, n: sent(at, "user_message", lambda r: {"text": PROSE * n + str(r)})),
    "lines of a written file": (
        5000,
        lambda at, n: sent(at, "tool_call", lambda _: {"call": "c", "kind": "write", "path": "a", "content": CODE * n}),
    ),
    "lines of a failure's output": (
        20_000,
        lambda at, n: sent(at, "tool_result", lambda _: {"call": "c", "ok": False, "output": CODE * n}),
    ),
    "lines of a heredoc": (500, lambda at, n: command(at, f"cat > a.py <<'END'\n{CODE * n}END")),
    "parts of a command": (50, lambda at, n: command(at, " && ".join(f'grep -c "x{i}" a > o{i}' for i in range(n)))),
    "lines of an action's argument": (100, lambda at, n: question(at, PROSE * n)),
    "items of a ledger read back": (200, lambda at, n: ledger(at, items(n))),
}


def attempt(job: Job) -> bool:
    try:
        job()
    except InputError:
        return False
    return True


def measure(case: str, times: int) -> tuple[bool, float, float]:
    """Whether it was accepted, its milliseconds and its MiB."""
    with tempfile.TemporaryDirectory() as folder:
        job = PAST[case](Path(folder)) if case in PAST else BELOW[case][1](Path(folder), BELOW[case][0] * times)
        cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + CAP_BYTES
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
        seconds = []
        for _ in range(3):
            began = time.process_time()
            accepted = attempt(job)
            seconds.append(time.process_time() - began)
        tracemalloc.start()
        attempt(job)
        return accepted, min(seconds) * 1000, tracemalloc.get_traced_memory()[1] / MIB


def main() -> None:
    surprises = []
    with multiprocessing.get_context("fork").Pool(1, maxtasksperchild=1) as pool:
        print("| Past a limit | Refused in | Memory |\n|---|---|---|")
        for case in PAST:
            accepted, ms, mib = pool.apply(measure, (case, 1))
            surprises += [f"accepted: {case}"] * accepted
            print(f"| A {case} | {ms:.1f} ms | {mib:.1f} MiB |".replace("A arg", "Arg"), flush=True)
        print("\n| Below the limits | Time | At ten times the size | Memory | At ten times |\n|---|---|---|---|---|")
        for case, (size, _) in BELOW.items():
            (small, ms, mib), (large, more_ms, more_mib) = (pool.apply(measure, (case, times)) for times in (1, 10))
            surprises += [f"refused: {case}"] * (not (small and large))
            print(f"| {size:,} {case} | {ms:.1f} ms | ×{more_ms / ms:.1f} | {mib:.2f} MiB | ×{more_mib / mib:.1f} |")
    sys.exit("\n".join(surprises) or 0)


if __name__ == "__main__":
    main()
