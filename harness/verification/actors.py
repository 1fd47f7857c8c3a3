"""The moves of one session: its user's, its agent's and its host's."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from attrs import evolve, frozen

from batonpass.engine.search import Goal
from batonpass.engine.verdicts import Decision
from batonpass.formats.wire import Cause
from batonpass.harness.driver import Event, call_and_result
from batonpass.harness.monitors import Does, Says, Truth, status
from batonpass.harness.samples import Sample
from batonpass.harness.verification.model import Condition, Move
from batonpass.harness.verification.state import SearchState
from batonpass.machines.marathon.state import MarathonSettings

AT_REST = {
    "marathon": ("idle", "done", "stopped", "handed_off"),
    "reset": ("working",),
    "handoff": ("idle", "frozen", "registered", "notified", "launched"),
    "boot": ("none", "working"),
}
CLIENT = "claude"
AT_WORK = " ".join(status.AT_WORK)
_BLANK: Mapping[str, Any] = {"states": {}, "question": "", "line": "", "unattended": False}


@frozen
class Actor:
    session: str

    # What can be seen

    def view(self, state: SearchState) -> Mapping[str, Any]:
        return status.session_in(state.seen_status, self.session) or _BLANK

    def is_in(self, machine: str, states: str) -> Condition:
        wanted = states.split()
        return lambda state: self.view(state)["states"].get(machine, AT_REST[machine][0]) in wanted

    def is_asking(self, state: SearchState) -> bool:
        return bool(self.view(state)["question"])

    def has_line(self, state: SearchState) -> bool:
        return bool(self.view(state)["line"])

    def is_present(self, state: SearchState) -> bool:
        return self.view(state) is not _BLANK

    def has_spent_allowance(self, state: SearchState) -> bool:
        if not self.is_in("marathon", AT_WORK)(state):
            return False
        return state.calls_in_batch(self.view(state)["line"]) >= state.book.policy.of(MarathonSettings).calls_per_batch

    # Moves

    def event(self, name: str, type: str, **fields: Any) -> Move:
        return self._move(name, lambda state: self._send(state, type, Truth(), **fields))

    def hears(self, text: str, means: Says = Says.OTHER) -> Move:
        return self._move(f"user “{text}”", lambda state: self._send(state, "user_message", Truth(means), text=text))

    def answers(self, approve: bool) -> Move:
        """The oldest question, by its id."""

        def play(state: SearchState) -> None:
            question = status.session_in(state.status(), self.session)["questions"][0]  # A remembered id may be old.
            truth = Truth(Says.YES if approve else Says.NO, question=question["text"])
            self._send(state, "answer", truth, question=question["id"], approve=approve)

        return self._move(f"user answers the oldest question with {'yes' if approve else 'no'}", play).only(
            self.is_asking
        )

    def proposes_plan(self, with_card: bool) -> Move:
        def play(state: SearchState) -> None:
            self._send(state, "plan_proposed", Truth(), plan=self._plan(state, with_card))

        return self._move(f"propose a plan {'with' if with_card else 'without'} the card", play)

    def approves_plan(self, with_card: bool, origin: str = "human") -> Move:
        """In the client's own plan dialog."""

        def play(state: SearchState) -> None:
            plan = self._plan(state, with_card)
            says = None if origin != "human" else Says.YES if "---" in plan else Says.OTHER
            self._send(state, "plan_answered", Truth(says), approve=True, plan=plan, origin=origin)

        return self._move(f"a {origin} approves a plan {'with' if with_card else 'without'} the card", play)

    def _plan(self, state: SearchState, with_card: bool) -> str:
        waiting = status.questions_of(state.status(), self.session) if with_card else []
        return "\n".join(["Load the records", *waiting[-1:]])

    def loses_client(self, cause: Cause) -> Move:
        def play(state: SearchState) -> None:
            self._send(state, "session_end", Truth())
            self._send(state, "client_ended", Truth(), cause=cause.value, client=CLIENT)

        return self._move(f"the client ends: {cause.value}", play).only(self.is_present).unhelpful()

    def acts(self, name: str, /, **args: Any) -> Move:
        """An argument that is callable is worked out from the state."""

        def play(state: SearchState) -> bool:
            given = {field: value(state) if callable(value) else value for field, value in args.items()}
            return self._send(state, "action", Truth(), name=name, args=given).allowed

        return self._move(name, play)

    def reads(self, path: str) -> Move:
        return self._call(f"read {path}", Truth(does=Does.READ, call="read"), {"kind": "read", "path": path})

    def writes(self, path: str, content: str, **more: Any) -> Move:
        truth = Truth(does=Does.WRITE, paths=(path,), call=f"{path} {content}")
        call = {"kind": "write", "path": path, "content": content}
        return self._call(f"write {path}", truth, call, files={path: content}, **more)

    def works(self, path: str, content: str) -> Move:
        """A write that must stay possible."""
        return evolve(self.writes(path, content), goal=Goal(self.session, "write"))

    def runs(
        self, command: str, does: Does = Does.RUN, *, files: Mapping[str, str | None] | None = None, **result: Any
    ) -> Move:
        name = f"run `{command}`" if result.get("ok", True) else f"run `{command}`, which fails"
        truth = Truth(does=does, paths=tuple(files or ()), call=command, check=command, passes=result.get("ok", True))
        return self._call(name, truth, {"kind": "shell", "command": command}, files=files, **result)

    def makes(self, sample: Sample) -> Move:
        return self._call(sample.name, Truth(), sample.call, host_approves=True, **sample.result)

    def shows(self, path: str) -> Move:
        def play(state: SearchState) -> object:
            text = state.workspace.text(path)
            return self.runs(f"cat {path}", Does.READ, ok=text is not None, output=text or "No such file").play(state)

        return self._move(f"run `cat {path}`", play)

    def stops(self, text: str = "") -> Move:
        def play(state: SearchState) -> bool:
            decision = self._send(state, "stop", Truth(), **({"text": text} if text else {}))
            state.capped = any(finding.rule == "engine.stop-cap" for finding in decision.findings)
            return decision.allowed and _is_at_rest(state)

        return evolve(
            self._move(f"stop with “{text}”" if text else "stop", play), goal=Goal(self.session, "finish or hand off")
        )

    def compacts(self) -> Move:
        def play(state: SearchState) -> None:
            self._send(state, "compact", Truth())
            self._send(state, "session_start", Truth(), source="compact")

        return self._move("compaction", play)

    def arrives(self, name: str = "the baton's prompt", garble: Callable[[str], str] = str) -> Move:
        def play(state: SearchState) -> None:
            truth = Truth(baton=state.launch["baton"])
            self._send(state, "user_message", truth, text=garble(state.launch["prompt"]))

        return self._move(name, play).only(lambda state: state.launch)

    def _call(
        self,
        name: str,
        truth: Truth,
        call: Mapping[str, Any],
        *,
        files: Mapping[str, str | None] | None = None,
        host_approves: bool = False,
        seconds: float = 0,
        meanwhile: Callable[[SearchState], None] = lambda state: None,
        **result: Any,
    ) -> Move:
        """A call and, if it may run, what it does and its result."""

        def run(state: SearchState, decision: Decision) -> Event | None:
            if not (decision.allowed or (host_approves and decision.verdict == "ask")):
                return None
            state.now += seconds
            meanwhile(state)
            for path, content in (files or {}).items():
                state.put(path, content)
            return {"ok": True, "output": "", **result}

        def play(state: SearchState) -> bool:
            def send(event: Event) -> Decision:
                return self._send(state, event["type"], truth, **event)

            return len(call_and_result(send, {"call": "c1", **call}, partial(run, state))) == 2

        return self._move(name, play)

    def _move(self, name: str, play: Callable[[SearchState], object]) -> Move:
        return Move(f"{self.session}: {name}", play)

    def _send(self, state: SearchState, type: str, truth: Truth, /, **fields: Any) -> Decision:
        if state.workspace.unwritable:
            truth = evolve(truth, disk_fails=True)
        return state.send({"type": type, "session": self.session, **fields}, truth)


def _is_at_rest(state: SearchState) -> bool:
    """No machine is in the middle of something, and nobody waits for an answer."""
    # A line that was set aside has to be finished too, unless the policy has done away with resuming.
    resumes = state.book.policy.rules.get("marathon.resume", "enforce") == "enforce"
    sessions, lines = (
        state.seen_status["sessions"],
        [line for line in state.seen_status["lines"] if resumes or line["holder"]],
    )
    states = [pair for each in (*sessions, *lines) for pair in each["states"].items()]
    resting = all(name in AT_REST[machine] for machine, name in states if machine in AT_REST)
    return resting and not any(s["question"] for s in sessions)
