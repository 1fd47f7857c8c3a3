"""An endless series of marathons in a git repository, each from its plan card to its last gate.

The agent is scripted. Its edits really change the files; its commands are not run, and their output is made up.
"""

import itertools
import subprocess
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from workload import Event, Step

MODULES = 200
BATCHES = 4
CHECK = "python -m pytest -q"
PASSED = "." * 72 + " [100%]\n72 passed in 1.31s\n"
FAILED = (
    "." * 70 + "F. [100%]\n=== FAILURES ===\n___ test_{name} ___\n"
    "src/{name}.py:12: in load\n    return record['id']\nE   KeyError: 'id'\n"
    "FAILED tests/test_{name}.py::test_{name} - KeyError: 'id'\n1 failed, 71 passed in 1.40s\n"
)
_GIT = ["git", "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0"]


def make_repository(root: Path) -> None:
    for number in range(MODULES):
        for path in (f"src/part_{number}.py", f"tests/test_part_{number}.py"):
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            (root / path).write_text(_source(path))
    subprocess.run([*_GIT, "init", "-q"], cwd=root, check=True)
    commit(root)


def commit(root: Path) -> None:
    for arguments in (["add", "-A"], ["commit", "-qm", "Work"]):
        subprocess.run([*_GIT, *arguments], cwd=root, check=True)


def steps() -> Iterator[Step]:
    for run in itertools.count():
        for step in _Agent(run).marathon():
            yield step | {"event": step["event"] | {"session": f"marathon-{run}"}}


def _source(mark: str) -> str:
    return f"VERSION = {mark!r}\n" + "".join(f"\n\ndef load_{n}(row):\n    return row['f{n}']\n" for n in range(60))


class _Agent:
    def __init__(self, run: int) -> None:
        self.run, self.calls = run, 0

    def marathon(self) -> Iterator[Step]:
        card = {
            "goal": f"Let importer {self.run} keep records that have no id",
            "scope": ["src", "tests"],
            "acceptance": [{"text": "The tests pass", "command": CHECK}],
            "priority": "robust",
            "stop_condition": "The tests pass",
            "batches": [{"summary": f"Part {n}", "deliverable": f"Loader {n}", "check": CHECK} for n in range(BATCHES)],
        }
        yield _step("start and end", {"type": "user_message", "text": "The importer drops records. Fix it."}, "idle")
        yield _step("start and end", _action("marathon_plan", card), "planned")
        yield _step("start and end", {"type": "user_message", "text": "yes"})
        for batch in range(BATCHES):
            names = [f"part_{((self.run * BATCHES + batch) * 3 + n) % MODULES}" for n in range(3)]
            yield from self._batch(names)
            report = {"done": f"Part {batch}", "evidence": "72 passed", "artifacts": [f"src/{n}.py" for n in names]}
            state = "running" if batch < BATCHES - 1 else "verifying"
            yield _step("batch report", _action("marathon_batch_done", report), state)
        yield _step("start and end", _action("marathon_finish", {"evidence": "72 passed"}), "done")
        yield _step("start and end", {"type": "session_end"}, "done") | {"commit": True}

    def _batch(self, names: list[str]) -> Iterator[Step]:
        # Every command but the check is new, so that no cache of parsed commands helps.
        for name in names:
            path = f"src/{name}.py"
            yield from self._shell(f"grep -rn 'load_{self.run}_{self.calls}' src tests | head -20", f"{path}:3:load")
            yield from self._call("read", {"kind": "read", "path": path}, _source(path))
            yield from self._edit(path)
        name = names[0]
        yield from self._shell(f"{CHECK} -k 'not big_{self.run}_{self.calls}' 2>&1", FAILED.format(name=name), ok=False)
        yield from self._shell(f"sed -n '{self.calls},{self.calls + self.run + 40}p' src/{name}.py", _source(name))
        yield from self._edit(f"src/{name}.py")
        yield from self._call("passing acceptance command", {"kind": "shell", "command": CHECK}, PASSED)

    def _shell(self, command: str, output: str, *, ok: bool = True) -> Iterator[Step]:
        return self._call("shell command" if ok else "failing test", {"kind": "shell", "command": command}, output, ok)

    def _edit(self, path: str) -> Iterator[Step]:
        mark = f"{self.run}.{self.calls}"
        call = {"kind": "edit", "path": path, "old": "VERSION = ", "new": f"VERSION = {mark!r}"}
        *before, result = self._call("edit", call, "The file has been updated.")
        yield from (*before, result | {"files": {path: _source(mark)}})

    def _call(self, kind: str, call: Event, output: str, ok: bool = True) -> Iterator[Step]:
        self.calls += 1
        name, said = (
            f"call-{self.calls}",
            f"Step {self.calls}: the loader assumes an id, so I look at its callers.",
        )
        yield _step("token count or message", {"type": "usage", "context_tokens": 3000 + 900 * self.calls})
        if self.calls % 2:
            yield _step("token count or message", {"type": "agent_message", "text": said})
        yield _step(f"{kind}: call", {"type": "tool_call", "call": name, **call})
        result = {"type": "tool_result", "call": name, "ok": ok, "output": output}
        yield _step(f"{kind}: result", result | ({"exit_code": int(not ok)} if call["kind"] == "shell" else {}))


def _action(name: str, arguments: dict[str, Any]) -> Event:
    return {"type": "action", "name": name, "args": arguments}


def _step(kind: str, event: Event, state: str = "running") -> Step:
    return {"event": event, "kind": kind, "state": state}
