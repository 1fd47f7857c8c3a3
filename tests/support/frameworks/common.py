"""The scripted model and the tools, the same for every framework."""

import subprocess
import uuid

from attrs import define, field, frozen

from batonpass.hosts.frameworks import Shell, Write
from support.rig.script import say

DECLARED = {"bash": Shell(), "save": Write(path="file", content="text"), "deploy": "risky"}
SYSTEM = "You are a careful engineer."


@frozen
class Request:
    system: str
    messages: list  # Each as text.
    answered: list  # The call id of each tool result.
    tools: list

    @property
    def text(self):
        return "\n".join(self.messages)


@define
class Model:
    """Takes the steps in order, then says "Done."; or `policy` picks each step from the conversation's text."""

    steps: list = field(factory=list)
    policy: object = None
    requests: list = field(factory=list)
    issued: list = field(factory=list)

    def answer(self, request):
        """The step, and its calls as (id, name, arguments)."""
        self.requests.append(request)
        step = self.policy(request.text) if self.policy else self.steps.pop(0) if self.steps else say("Done.")
        calls = [(f"call_{uuid.uuid4().hex[:12]}", *_as_tool_call(call)) for call in step.calls]
        self.issued += [id for id, _, _ in calls]
        return step, calls


def _as_tool_call(call):
    if call.kind == "shell":
        return "bash", {"command": call.input}
    if call.kind == "write":
        return "save", {"file": call.name, "text": call.input}
    return call.name, call.input


def tools_in(root):
    def bash(command: str) -> str:
        """Run a command."""
        done = subprocess.run(command, shell=True, cwd=root, capture_output=True, text=True)
        return f"{done.stdout}{done.stderr}\nExit code: {done.returncode}"

    def save(file: str, text: str) -> str:
        """Write a file."""
        (root / file).write_text(text)
        return "Saved."

    def deploy(target: str = "staging") -> str:
        """Ship it."""
        with (root / ".git/deployed").open("a") as log:
            print(target, file=log)
        return "Deployed."

    return [bash, save, deploy]
