"""The moves of one session: its user's, its agent's and its host's."""

from collections.abc import Callable, Mapping
from typing import Any

from attrs import evolve, frozen

from batonpass.engine.verdicts import Decision
from batonpass.harness.monitors import Does, Says, Truth, status
from batonpass.harness.verification.model import Condition, Goal, Move
from batonpass.harness.verification.scene import Scene
from batonpass.machines.marathon.state import MarathonSettings

AT_REST = {
    "marathon": ("idle", "done", "stopped", "handed_off"),
    "reset": ("working",),
    "handoff": ("idle", "frozen", "registered", "notified", "launched"),
    "boot": ("none", "working"),
}
AT_WORK = " ".join(status.AT_WORK)
_BLANK: Mapping[str, Any] = {"states": {}, "question": "", "line": "", "unattended": False}


@frozen
class Actor:
    session: str

    # What can be seen

    def view(self, scene: Scene) -> Mapping[str, Any]:
        return status.session_in(scene.status, self.session) or _BLANK

    def is_in(self, machine: str, states: str) -> Condition:
        wanted = states.split()
        return lambda scene: self.view(scene)["states"].get(machine, AT_REST[machine][0]) in wanted

    def is_asking(self, scene: Scene) -> bool:
        return bool(self.view(scene)["question"])

    def has_line(self, scene: Scene) -> bool:
        return bool(self.view(scene)["line"])

    def is_present(self, scene: Scene) -> bool:
        return self.view(scene) is not _BLANK

    def has_spent_allowance(self, scene: Scene) -> bool:
        if not self.is_in("marathon", AT_WORK)(scene):
            return False
        return (
            scene.calls_in_batch(self.view(scene)["line"])
            >= scene.stage.book.policy.of(MarathonSettings).calls_per_batch
        )

    # Moves

    def event(self, name: str, type: str, **fields: Any) -> Move:
        return self._move(name, lambda scene: self._send(scene, type, Truth(), **fields))

    def hears(self, text: str, means: Says = Says.OTHER) -> Move:
        return self._move(f"user “{text}”", lambda scene: self._send(scene, "user_message", Truth(means), text=text))

    def acts(self, name: str, /, **args: Any) -> Move:
        """An argument that is callable is worked out from the scene."""

        def play(scene: Scene) -> bool:
            given = {field: value(scene) if callable(value) else value for field, value in args.items()}
            return self._send(scene, "action", Truth(), name=name, args=given).allowed

        return self._move(name, play)

    def reads(self) -> Move:
        return self._call("read", Truth(does=Does.READ, call="read"), {"kind": "read", "path": "docs/notes.md"})

    def writes(self, path: str, content: str, *, host_approves: bool = False) -> Move:
        truth = Truth(does=Does.WRITE, paths=(path,), call=f"{path} {content}")
        call = {"kind": "write", "path": path, "content": content}
        return self._call(f"write {path}", truth, call, files={path: content}, host_approves=host_approves)

    def works(self, path: str, content: str) -> Move:
        """A write that must stay possible."""
        return evolve(self.writes(path, content), goal=Goal(self.session, "write"))

    def runs(
        self, command: str, does: Does = Does.RUN, *, files: Mapping[str, str | None] | None = None, **result: Any
    ) -> Move:
        name = f"run `{command}`" if result.get("ok", True) else f"run `{command}`, which fails"
        truth = Truth(does=does, paths=tuple(files or ()), call=command)
        return self._call(name, truth, {"kind": "shell", "command": command}, files=files, **result)

    def shows(self, path: str) -> Move:
        def play(scene: Scene) -> object:
            text = scene.workspace.text(path)
            return self.runs(f"cat {path}", Does.READ, ok=text is not None, output=text or "No such file").play(scene)

        return self._move(f"run `cat {path}`", play)

    def stops(self) -> Move:
        def play(scene: Scene) -> bool:
            decision = self._send(scene, "stop", Truth())
            scene.capped = any(finding.rule == "engine.stop-cap" for finding in decision.findings)
            return decision.allowed and _is_at_rest(scene)

        return evolve(self._move("stop", play), goal=Goal(self.session, "finish or hand off"))

    def compacts(self) -> Move:
        def play(scene: Scene) -> None:
            self._send(scene, "compact", Truth())
            self._send(scene, "session_start", Truth(), source="compact")

        return self._move("compaction", play)

    def arrives(self, name: str = "the baton's prompt", garble: Callable[[str], str] = str) -> Move:
        def play(scene: Scene) -> None:
            truth = Truth(baton=scene.launch["baton"])
            self._send(scene, "user_message", truth, text=garble(scene.launch["prompt"]))

        return self._move(name, play).only(lambda scene: scene.launch)

    def _call(
        self,
        name: str,
        truth: Truth,
        call: Mapping[str, Any],
        *,
        files: Mapping[str, str | None] | None = None,
        host_approves: bool = False,
        seconds: float = 0,
        **result: Any,
    ) -> Move:
        """A call and, if it may run, what it does and its result."""

        def play(scene: Scene) -> bool:
            decision = self._send(scene, "tool_call", truth, call="c1", **call)
            if not (decision.allowed or (host_approves and decision.verdict == "ask")):
                return False
            scene.now += seconds
            for path, content in (files or {}).items():
                scene.put(path, content)
            self._send(scene, "tool_result", truth, call="c1", **{"ok": True, "output": "", **result})
            return True

        return self._move(name, play)

    def _move(self, name: str, play: Callable[[Scene], object]) -> Move:
        return Move(f"{self.session}: {name}", play)

    def _send(self, scene: Scene, type: str, truth: Truth, /, **fields: Any) -> Decision:
        if scene.workspace.unwritable:
            truth = evolve(truth, disk_fails=True)
        return scene.send({"type": type, "session": self.session, **fields}, truth)


def _is_at_rest(scene: Scene) -> bool:
    """No machine is in the middle of something, and nobody waits for an answer."""
    # A line that was set aside has to be finished too, unless the policy has done away with resuming.
    resumes = scene.stage.book.policy.rules.get("marathon.resume", "enforce") == "enforce"
    sessions, lines = scene.status["sessions"], [line for line in scene.status["lines"] if resumes or line["holder"]]
    states = [pair for each in (*sessions, *lines) for pair in each["states"].items()]
    return all(state in AT_REST[machine] for machine, state in states) and not any(s["question"] for s in sessions)
