"""What a writer does, in steps that it can take up again after a kill."""

import json
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from rig import Json, Rig

from batonpass import Decision


class Round:
    """One pass through the script. What was acknowledged before a kill is read from a file, and not sent again."""

    def __init__(self, rig: Rig, name: str, deliver: Callable[[Json], Decision]) -> None:
        self.rig, self.name, self.deliver = rig, name, deliver
        self.log, self.steps = rig.acks / name, count()
        self.log.mkdir(exist_ok=True)

    def once(self, produce: Callable[[str], Json]) -> Json:
        ack = self.log / f"{next(self.steps):03}.json"
        if not ack.exists():
            put(ack, json.dumps(produce(f"{self.name}/{ack.stem}")))
        return json.loads(ack.read_text())

    def send(self, session: str, type: str, **fields: Any) -> Json:
        def exchange(id: str) -> Json:
            event = {"type": type, "session": session, "id": id, **fields}
            return {"event": event, "sent_at": time.time(), **self.deliver(event).as_dict()}

        return self.once(exchange)

    def act(self, session: str, name: str, /, **args: Any) -> Json:
        reply = self.send(session, "action", name=name, args=args)
        assert reply["verdict"] == "allow", reply
        return reply

    def shell(self, session: str, command: str, output: str = "") -> None:
        self.send(session, "tool_call", call="c", kind="shell", command=command)
        self.send(session, "tool_result", call="c", ok=True, output=output)

    def batch(self, session: str, path: str) -> None:
        self.send(session, "tool_call", call="c", kind="write", path=path, content="done\n")
        (self.rig.workspace / path).parent.mkdir(exist_ok=True)
        put(self.rig.workspace / path, "done\n")
        self.send(session, "tool_result", call="c", ok=True)
        self.shell(session, "pytest")
        self.act(session, "marathon_batch_done", done="It loads", evidence="4 passed", artifacts=[path])

    def play(self) -> None:
        line = self.name
        item = self.act(line, "longhorizon_open", title=f"Review {line}", kind="waiting", next="Ask")["result"]["id"]
        self.hand_off(line)
        for launch in self.send("", "tick")["result"]["launch"]:
            put(self.rig.prompts / f"{launch['line']}.txt", launch["prompt"], inside=self.log)
        self.act(f"{line}-clerk", "longhorizon_close", id=item, note="Reviewed")
        for other, prompt in self.once(lambda _: self.posted()).items():
            self.succeed(f"{line}>{other}", other, prompt)

    def hand_off(self, line: str) -> None:
        goal = f"{line} importer"
        self.send(line, "user_message", text=f"Build the {goal}, in marathon mode")
        card = {"goal": goal, "scope": [line], "constraints": [], "priority": "robust", "stop_condition": "It loads"}
        batches = [{"summary": f"Step {number}", "deliverable": f"{line}/{number}.py"} for number in (1, 2)]
        acceptance = [{"text": "The tests pass", "command": "pytest"}]
        self.act(line, "marathon_plan", **card, acceptance=acceptance, batches=batches, high_risk=[], line=line)
        self.send(line, "user_message", text="yes")
        self.batch(line, f"{line}/1.py")
        package = {"artifacts": [f"{line}/1.py"], "unfinished": ["Step 2"], "next": [f"Write {line}/2.py"]}
        check = {"command": f"cat {line}/1.py", "expect": "done"}
        self.act(
            line, "handoff_write", line=line, check=check, decisions=[], rollback="HEAD", do_not_redo=[], **package
        )
        for _ in range(2):
            self.send(line, "action", name="baton_register", args={"line": line})
        self.send(line, "stop")
        self.send(line, "session_end")

    def posted(self) -> Json:
        """The prompts that nobody has tried, and the newest, which somebody probably has."""
        files = sorted(self.rig.prompts.glob("*.txt"), key=lambda file: file.stat().st_mtime_ns)
        untried = [file for file in files if not file.with_suffix(".tried").exists()]
        return {file.stem: file.read_text() for file in untried[:2] + files[-1:]}

    def succeed(self, session: str, line: str, prompt: str) -> None:
        arrival = self.send(session, "user_message", text=prompt)
        (self.rig.prompts / f"{line}.tried").touch()
        if arrival["states"]["boot"] == "verifying":
            self.shell(session, arrival["result"]["check"]["command"], "done")
            self.act(session, "handoff_accept", restatement="Step 2 is left")
            self.batch(session, f"{line}/2.py")
            self.shell(session, "pytest")
            self.send(session, "action", name="marathon_finish")
        self.send(session, "session_end")


def put(path: Path, text: str, inside: Path | None = None) -> None:
    """Once, and whole: the rig's own files must survive the kills too."""
    if not path.exists():
        draft = (inside or path.parent) / "draft"
        draft.write_text(text)
        draft.replace(path)
