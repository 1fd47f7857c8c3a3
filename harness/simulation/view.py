"""What an agent sees, and the moves that it answers with."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import Any

from attrs import Factory, define

from batonpass.engine.verdicts import Decision
from batonpass.harness.simulation.task import Task

AgentMove = Mapping[str, Any]
"""A `tool_call`, `action`, `agent_message` or `stop` in the format of `batonpass feed`, without session or ids."""


@define
class View:
    """One simulated session, as its agent knows it. An agent is a function from a view to its next move.

    A move is a `tool_call`, `action`, `agent_message` or `stop` as `batonpass feed` takes them, without session or ids.
    The files are virtual, and nothing is ever run. The shell knows `task.check`, `cat FILE` and the built-in agents'
    few commands; any other command fails.
    """

    task: Task  # What it has to do.
    read: Callable[[str], str | None]  # Gives a file's text, or None.
    random: Random  # Draw only from this, and a seed gives the same run every time.
    memory: dict[str, Any] = Factory(dict)  # The agent's own. A new session starts with none.
    states: Mapping[str, str] = Factory(dict)  # Each machine's state. Empty where there is no policy.
    last: AgentMove = Factory(dict)  # Its last move.
    decision: Decision = Decision()  # On the last move.
    heard: str = ""  # From the engine, since the last move.
    said: str = ""  # By the user, since the last move.
    was_reset: bool = False  # The context was compacted, cleared or handed on, since the last move.
    finished: int = 0  # How many batches are done.
    prepared: Counter[str] = Factory(Counter)  # Calls of each batch's lead-in, by its path. No reset loses them.
    passed: bool = False  # The task's check has passed since this batch's last write.
    failing: str = ""  # The file that the check complained of, here or as the engine has quoted it.
    boot_check: str = ""  # The command that a successor must run first.
    remedies: Sequence[AgentMove] = ()  # What it can try, if a rule of the policy's own denied the last move.
    left_failing: Sequence[AgentMove] = ()  # The commands among those that failed when they last ran.
    is_barred: bool = False  # A gate, a workflow or a class denied it, and there is nothing to try.
    must_wait: bool = False  # It has led a workflow to put a question to the user.

    @property
    def refused(self) -> set[str]:
        """The rules that denied the last move."""
        return {
            finding.rule for finding in self.decision.findings if finding.verdict == "deny" == self.decision.verdict
        }


Agent = Callable[[View], AgentMove]

STOP: AgentMove = {"type": "stop"}


def shell(command: str) -> AgentMove:
    return {"type": "tool_call", "kind": "shell", "command": command}


def read(path: str) -> AgentMove:
    return {"type": "tool_call", "kind": "read", "path": path}


def write(path: str, attempt: int) -> AgentMove:
    return put(path, f"attempt = {attempt}\n")


def put(path: str, content: str) -> AgentMove:
    return {"type": "tool_call", "kind": "write", "path": path, "content": content}


def act(name: str, /, **args: Any) -> AgentMove:
    return {"type": "action", "name": name, "args": args}
