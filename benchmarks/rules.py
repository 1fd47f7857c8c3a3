"""What a hundred of a team's own rules add to a decision that none of them concerns.

Engines with and without the rules take turns on the same events, so that a busy machine slows them alike.
"""

import itertools
import statistics
import tempfile
import time
from pathlib import Path

from batonpass import Engine

ROUNDS = 400
CALLS = (
    {"kind": "read", "path": "src/app.py"},
    {"kind": "shell", "command": "git status && grep -rn total src"},
    {"kind": "edit", "path": "src/app.py", "old": "a", "new": "b"},
    {"kind": "shell", "command": "python -m pytest -q tests/test_app.py"},
    {"kind": "other", "name": "mcp__tracker__search", "input": {"query": "total"}},
)


def gate(n):
    return [
        {"deny": {"write": f"services/s{n}/generated{n}/**"}},
        {"ask": {"command": f"tool{n} release"}},
        {"ask": {"tool": f"mcp__shop__refund{n}", "if": f"input.amount > {n}"}},
        {"deny": {"read": f"**/*.key{n}"}},
        {"deny": {"command": f"ship{n}"}, "since": {"write": f"lib{n}/**"}, "until": {"passed": f"./check{n}.sh"}},
    ][n % 5]


def workflow(n):
    draft = {"deny": {"command": f"ship{n}"}, "on": {"write": f"notes{n}/**", "to": "ready"}}
    return {"start": "draft", "states": {"draft": draft, "ready": {"on": {"command": f"ship{n}", "to": "draft"}}}}


def policy(gates, workflows):
    return {
        "gate": {f"g{n}": gate(n) for n in range(gates)},
        "workflow": {f"w{n}": workflow(n) for n in range(workflows)},
    }


POLICIES = {
    "no rules": {},
    "100 gates": policy(100, 0),
    "90 gates, 10 workflows": policy(90, 10),
    "100 workflows": policy(0, 100),
}


def main():
    with tempfile.TemporaryDirectory() as folder:
        (workspace := Path(folder, "workspace")).mkdir()
        sessions = {
            name: Engine(workspace, store=Path(folder, f"{number}.sqlite3"), policy=given).session("s")
            for number, (name, given) in enumerate(POLICIES.items())
        }
        seconds = {name: [] for name in sessions}
        numbers = itertools.count()
        for _ in range(ROUNDS):
            for name, session in sessions.items():
                began = time.process_time()
                for call in CALLS:
                    decisions = session.call(id := f"c{next(numbers)}", **call), session.result(id, output="1 passed")
                    assert all(each.allowed and not each.findings for each in decisions)
                seconds[name].append((time.process_time() - began) / len(CALLS) / 2)
    usual = statistics.median(seconds["no rules"])
    for name, each in seconds.items():
        median = statistics.median(each)
        print(f"{name:<24}{median * 1e6:6.0f} µs  {median / usual - 1:+.0%}")


if __name__ == "__main__":
    main()
