"""A marathon whose files are in a sandbox at /testbed, with approvals by button. Offline, and needs no extra."""

import hashlib
import subprocess
import tempfile
from pathlib import Path

import batonpass

ROOT = "/testbed"


class Sandbox:
    """Stands in for a provider's client. To the engine and the model, its scratch folder is /testbed."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        self._folder = Path(self._scratch.name)

    def run(self, command: str) -> tuple[str, int]:
        done = subprocess.run(command, shell=True, cwd=self._folder, capture_output=True, text=True)
        return done.stdout + done.stderr, done.returncode

    # These four are `batonpass.extend.Files`.

    def list(self, path: str) -> dict[str, str]:
        files = (file for file in (self._real(path), *self._real(path).rglob("*")) if file.is_file())
        return {
            f"{ROOT}/{file.relative_to(self._folder).as_posix()}": hashlib.md5(file.read_bytes()).hexdigest()
            for file in files
        }

    def read(self, path: str) -> bytes:
        return self._real(path).read_bytes()

    def write(self, path: str, data: bytes) -> None:
        self._real(path).parent.mkdir(parents=True, exist_ok=True)
        self._real(path).write_bytes(data)

    def remove(self, path: str) -> None:
        self._real(path).unlink()

    def _real(self, path: str) -> Path:
        return self._folder / Path(path).relative_to(ROOT)


CARD = {
    "goal": "Replace the old greeting",
    "scope": ["/testbed/site"],
    "acceptance": [{"text": "It greets", "command": "grep hello site/hello.txt"}],
    "priority": "speed",
    "stop_condition": "Only the new greeting is there",
    "batches": [{"summary": "Greet", "deliverable": "site/hello.txt"}],
}
REPORT = {"done": "It greets", "evidence": "grep finds it", "artifacts": ["/testbed/site/hello.txt"]}
# What stands in for the model: an action or a kind of call, with its arguments.
STEPS = [
    ("marathon_plan", CARD),  # The user confirms it.
    ("marathon_batch_done", REPORT),  # Denied: the sandbox has no such file.
    ("write", {"path": "/testbed/site/hello.txt", "content": "hello\n"}),
    ("shell", {"command": "rm site/old.txt"}),  # The user approves.
    ("write", {"path": "/testbed/README.md", "content": "Rewritten\n"}),  # Outside the scope. The user declines.
    ("shell", {"command": "grep hello site/hello.txt"}),
    ("marathon_batch_done", REPORT),
    ("marathon_finish", {}),
]
CLICKS = iter([True, True, False])

sandboxes = {"user-42": Sandbox()}
engine = batonpass.Engine(batonpass.RemoteWorkspace(ROOT, files=lambda user: sandboxes[user]), store="memory")
sandbox, session = sandboxes["user-42"], engine.within("user-42").session("chat-1")


def approved(question: batonpass.OpenQuestion) -> bool:
    """A real service shows two buttons, and calls `answer` when one is clicked, perhaps in another process."""
    click = next(CLICKS)
    print(question.text, "[Approve]" if click else "[Decline]", sep="\n", end="\n\n")
    session.answer(question.id, click)
    return click


def use_tool(call: str, kind: str, arguments: dict[str, str]) -> str:
    decision = session.call(call, kind, **arguments)
    if decision.question and approved(decision.question):
        decision = session.call(call, kind, **arguments)
    if not decision.allowed:
        return "not run"
    if kind == "write":
        sandbox.write(arguments["path"], arguments["content"].encode())
        session.result(call)
    else:
        output, status = sandbox.run(arguments["command"])
        session.result(call, output=output, exit_code=status)
    return "run"


def act(name: str, arguments: dict) -> str:
    decision = session.act(name, arguments)
    if decision.question:
        approved(decision.question)
    elif decision.to_user:
        print(decision.to_user, end="\n\n")
    return decision.verdict


sandbox.write("/testbed/site/old.txt", b"hi\n")
session.user("Replace the old greeting, in marathon mode")
outcomes = [
    f"{name}: {act(name, arguments) if engine.has_action(name) else use_tool(f'c{number}', name, arguments)}"
    for number, (name, arguments) in enumerate(STEPS)
]
print(*outcomes, sep="\n")
print("in the sandbox:", *sorted(sandbox.list(ROOT)))
