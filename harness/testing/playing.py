"""Plays a scenario in a scratch folder. Files are really written; shell commands are only described."""

import itertools
import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.formats.policy import POLICY_FILE
from batonpass.harness.driver import START, Event, call_and_result
from batonpass.harness.testing.scenario import ScenarioStep, load_scenario, names_a_file
from batonpass.harness.testing.subjects import OwnEngine, Program, Subject
from batonpass.runtime.home import PathName, read_text, read_toml
from batonpass.runtime.imports import import_protocols
from batonpass.runtime.policies import load_policy

_VERDICTS = ("allow", "ask", "deny")
_SHAPE = {"verdict": str, "findings": list, "to_agent": str, "to_user": str, "states": dict}


def run_scenario(path: PathName, program: Sequence[str] | None = None, *, policy: PathName | None = None) -> None:
    """Play a `*.scenario.yaml` file, and raise `AssertionError` at the first step that goes otherwise.

    program: a command like `batonpass feed`, to test in this engine's place.
    policy: a file, for a scenario that has none of its own.
    """
    __tracebackhide__ = True
    scenario = load_scenario(Path(path))
    with tempfile.TemporaryDirectory() as folder:
        workspace, home = Path(folder, "workspace").resolve(), Path(folder, "home")
        workspace.mkdir()
        start = partial(Program, program) if program else OwnEngine
        with _errors_at(path, scenario.lines.get("files"), workspace):
            for name, content in scenario.files.items():
                _put(workspace, name, content)
        with _errors_at(path, scenario.lines.get("policy") or scenario.lines.get("files"), workspace):
            beside = Path(path).resolve().parent
            if names_a_file(scenario.policy):
                policy = beside / scenario.policy
            elif scenario.policy or POLICY_FILE in scenario.files:
                policy = None
            if text := read_text(Path(policy)) if policy else scenario.policy:
                _put(workspace, POLICY_FILE, text)
            if (workspace / POLICY_FILE).exists():
                _copy_protocols(Path(policy).resolve().parent if policy else beside, workspace)
                load_policy(None, workspace=workspace.as_posix())  # A program could not say what is wrong with it.
            # A policy file's own profile holds, unless the scenario names one.
            written = read_toml(Path(policy)).get("profile") if policy and "profile" not in scenario.lines else None
            player = _Player(workspace, lambda: start(workspace, home, written or scenario.profile.value))
        try:
            for step in scenario.steps:
                for _ in range(step.times):
                    if lack := player.lacks(step):
                        raise AssertionError(f"{path}: line {step.line}: {lack}")
                    with _errors_at(path, step.line, workspace):
                        replies = player.play(step)
                    if faults := list(_differences(step, replies)):
                        shown = "\n".join(json.dumps(reply, ensure_ascii=False) for reply in replies)
                        raise AssertionError(f"{path}: line {step.line}: {'; '.join(faults)}\n{shown}")
        finally:
            player.subject.close()


@contextmanager
def _errors_at(path: str | os.PathLike[str], line: int | None, workspace: Path) -> Iterator[None]:
    """Errors name the scenario's line, since the scratch folder is gone when they are read."""
    try:
        yield
    except InputError as error:
        where = f"{path}: line {line}" if line else path
        cause = str(error).replace(f"{workspace.as_posix()}/", "").replace(str(workspace), "the scenario's files")
        raise InputError(f"{where}: {cause}") from None


def _copy_protocols(folder: Path, workspace: Path) -> None:
    """Copies the modules that the policy names from the folder that it came from, so that any program finds them."""
    names, modules = read_toml(workspace / POLICY_FILE).get("machines"), list[str]()
    if isinstance(names, list):
        import_protocols(list(map(str, names)), [str(workspace), str(folder)], modules.append)
    for module in map(Path, modules):
        if module.is_relative_to(folder) and not module.is_relative_to(workspace):
            copy = workspace / module.relative_to(folder)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(module, copy)


def _put(workspace: Path, path: str, content: str) -> None:
    try:
        file = (workspace / path).resolve()
        if inside := file.is_relative_to(workspace):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content.encode())
    except (OSError, ValueError) as error:
        raise InputError(f"cannot write {path}: {getattr(error, 'strerror', error)}") from None
    if not inside:
        raise InputError(f"a scenario may write only inside its workspace, not {path}")


class _Player:
    def __init__(self, workspace: Path, start: Callable[[], Subject]) -> None:
        self._workspace, self._start = workspace, start
        self._now, self._numbers = START, itertools.count(1)
        self._session = "main"
        self._paths: dict[str, str] = {}  # What results have named, for later steps: {path}, {entry}.
        self._prompt = ""
        self.subject = start()

    def lacks(self, step: ScenarioStep) -> str:
        """What the step needs from an earlier reply that none gave."""
        if step.arrive is not None and not self._prompt:
            return "arrive needs a launch, and no earlier step gave one"
        path = step.put or step.read or step.write
        if path in ("{path}", "{entry}") and path not in self._paths:
            return f"no earlier result named {path}"
        return ""

    def play(self, step: ScenarioStep) -> list[Any]:
        self._session = step.arrive or step.session or self._session
        content = f"change = {next(self._numbers)}\n" if step.content is None else step.content
        if step.restart is not None:
            self.subject.close()
            self.subject = self._start()
            return []
        if step.put is not None:
            _put(self._workspace, self._named(step.put), content)
            return []
        if step.read is not None:
            return self._call(step, kind="read", path=self._named(step.read))
        if step.write is not None:
            return self._call(step, kind="write", path=self._named(step.write), content=content)
        if step.shell is not None:
            return self._call(step, kind="shell", command=step.shell)
        if step.tool is not None:
            return self._call(step, kind="other", name=step.tool, input=step.input)
        self._now += 60 * (step.wait or 0)
        return [self._send(self._event(step))]

    def _event(self, step: ScenarioStep) -> dict[str, Any]:
        if step.event is not None:
            return dict(step.event) if isinstance(step.event, dict) else {"type": step.event}
        if step.action is not None:
            return {"type": "action", "name": step.action, "args": step.args}
        if step.tokens is not None:
            return {"type": "usage", "context_tokens": step.tokens}
        if step.wait is not None:
            return {"type": "tick"}
        if step.say is not None:
            return {"type": "agent_message", "text": step.say}
        if step.host is not None:
            return {"type": "user_message", "text": step.host, "origin": "host"}
        return {"type": "user_message", "text": self._prompt if step.user is None else step.user}

    def _call(self, step: ScenarioStep, **fields: Any) -> list[Any]:
        def run(reply: Any) -> Event | None:
            if not isinstance(reply, dict) or reply.get("verdict") != "allow":
                return None
            ok = step.fails is None
            if ok and "content" in fields:
                _put(self._workspace, fields["path"], fields["content"])
            status = {"exit_code": 0 if ok else 1} if "command" in fields else {}
            return {"ok": ok, "output": step.fails or step.output, **status}

        return call_and_result(self._send, {"call": f"c{next(self._numbers)}", **fields}, run)

    def _send(self, event: Event) -> Any:
        self._now += 1
        common = {"at": datetime.fromtimestamp(self._now, UTC).isoformat()}
        session = {} if event.get("type") in ("tick", "launch_failed") else {"session": self._session}
        reply = self.subject.send({**common, **session, **event})
        result = _result(reply)
        self._paths |= {f"{{{name}}}": result[name] for name in ("path", "entry") if name in result}
        for launch in result.get("launch", ()):
            self._prompt = launch["prompt"]
        return reply

    def _named(self, path: str) -> str:
        return self._paths.get(path, path)


def _result(reply: object) -> dict[str, Any]:
    result = reply.get("result") if isinstance(reply, dict) else None
    return result if isinstance(result, dict) else {}


def _differences(step: ScenarioStep, replies: list[Any]) -> Iterator[str]:
    if not replies:
        return
    if not all(isinstance(r, dict) and all(isinstance(r.get(k), kind) for k, kind in _SHAPE.items()) for r in replies):
        yield "that is no decision"
        return
    words = step.expect.split()
    verdict = next((word for word in words if word in _VERDICTS), "allow")
    if replies[0]["verdict"] != verdict:
        yield f"expected {verdict}, got {replies[0]['verdict']}"
    found = {finding.get("rule") for reply in replies for finding in reply["findings"]}
    text = "".join(reply["to_agent"] + reply["to_user"] for reply in replies)
    for word in words:
        machine, is_state, state = word.partition("=")
        if is_state and (actual := replies[-1]["states"].get(machine)) != state:
            yield f"expected {machine} to be {state}, got {actual}"
        elif word == "quiet" and (found or text):
            yield "expected no findings and no text"
        elif not is_state and word not in (*_VERDICTS, "quiet", *found):
            yield f"expected a finding of {word}"
    yield from (f"expected the text {wanted!r}" for wanted in step.says if wanted not in text)
    if step.launches is not None and (launched := len(_result(replies[0]).get("launch", ()))) != step.launches:
        yield f"expected {step.launches} launches, got {launched}"
