"""What the offline examples share: a scratch project with two tools, and the steps that stand in for a model."""

import subprocess
import tempfile
from pathlib import Path

_scratch = tempfile.TemporaryDirectory()
PROJECT = Path(_scratch.name)

REQUEST = "Write the greeting, in marathon mode"
CARD = {
    "goal": "Write the greeting",
    "scope": ["hello.txt"],
    "acceptance": [{"text": "It greets", "command": "grep hello hello.txt"}],
    "priority": "speed",
    "stop_condition": "The greeting is there",
    "batches": [{"summary": "Greet", "deliverable": "hello.txt"}],
}
# A call is (tool, arguments). A text ends the model's turn.
STEPS = [
    ("save", {"path": "hello.txt", "content": "too early\n"}),  # Denied: no plan is confirmed.
    ("marathon_plan", CARD),
    "Shall I go ahead?",
    ("save", {"path": "hello.txt", "content": "hello\n"}),
    "That should do.",  # Refused: the batch is still open.
    ("bash", {"command": "grep hello hello.txt"}),
    ("marathon_batch_done", {"done": "It greets", "evidence": "grep finds it", "artifacts": ["hello.txt"]}),
    ("bash", {"command": "grep hello hello.txt"}),
    ("marathon_finish", {}),
    "The greeting is written.",
]


def bash(command: str) -> str:
    """Run a command in the project."""
    done = subprocess.run(command, shell=True, cwd=PROJECT, capture_output=True, text=True)
    return f"{done.stdout}{done.stderr}\nExit code: {done.returncode}"


def save(path: str, content: str) -> str:
    """Write a file in the project."""
    (PROJECT / path).write_text(content)
    return "Saved."


def show(_session: str, text: str) -> None:
    print(text, end="\n\n")


def show_refusals(engine) -> None:
    entries = list(engine.journal())
    for entry in entries:
        if entry["verdict"] != "allow":
            print(f"{entry['verdict']}: {entry['summary'] or entry['type']} ({entry['findings'][0]['rule']})")
    print("marathon:", entries[-1]["states"]["marathon"])
