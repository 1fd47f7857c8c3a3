"""The demo's scripted agent. Its calls go through the engine, and those that are allowed really run."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from functools import partial, reduce
from itertools import count
from pathlib import Path
from typing import Any
from unittest import mock

from batonpass.engine.errors import BatonpassError
from batonpass.engine.text import Text, spoken
from batonpass.engine.verdicts import Decision, Verdict, merged
from batonpass.harness.demo import project
from batonpass.harness.demo.screen import USER, Screen
from batonpass.harness.driver import Driver, Event, call_and_result
from batonpass.machines.registry import Registry
from batonpass.runtime.workspaces.disk import DiskWorkspace
from batonpass.stores import open_store

WINDOW_TOKENS = 200_000
SECONDS_PER_CALL = 10

AGENT = Text("Agent{number}", "AI{number}")
CONTEXT = Text("(context: {tokens} of {window} tokens)", "（上下文：{tokens} / {window} token）")


class OffScript(BatonpassError):
    """The engine did not decide what the story says."""


def require(holds: bool, claim: str) -> None:
    if not holds:
        raise OffScript(f"the demo's story says that {claim}, but that is not what happened")


def expect(decision: Decision, *, finding: str = "", **states: str) -> Decision:
    found = {found.rule for found in decision.findings}
    require(not finding or finding in found, f"{finding} has a finding")
    for machine, state in states.items():
        require(decision.states[machine] == state, f"{machine} is {state} (it is {decision.states[machine]})")
    return decision


@contextmanager
def scratch_driver(folder: Path, language: str, more_files: Mapping[str, str] | None = None) -> Iterator[Driver]:
    """The repository and the store both stay inside `folder`."""
    # GIT_DIR and its like would turn git to the user's own repository.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    with mock.patch.dict(os.environ, environment, clear=True):
        project.create(folder / "shop", more_files or {})
        registry, workspace = Registry(), DiskWorkspace((folder / "shop").as_posix())
        store = partial(open_store, folder / "state" / "store.sqlite3")
        with closing(Driver(registry, registry.policy({"language": language}), workspace, store)) as driver:
            yield driver


class Agent:
    """One session. A step must be allowed, unless `refused` names the rule that must refuse it."""

    def __init__(self, driver: Driver, screen: Screen, number: int = 0) -> None:
        self._driver, self._screen, self._root = driver, screen, Path(driver.workspace.root)
        self._name, self._id = AGENT.of(number=f" {number}" if number else ""), f"session-{number or 1}"
        self._calls = count(1)
        self.session = driver.session(self._id)
        self.session.start()

    def hears(self, text: Text) -> Decision:
        self._screen.line(USER, text, "magenta")
        return self._shown(self.session.user(text[self._screen.language]))

    def act(self, name: str, label: Text | str = "", refused: str = "", /, **arguments: Any) -> Decision:
        self._screen.line(self._name, label or name)
        return self._shown(self.session.act(name, self._in_words(arguments)), refused)

    def stop(self) -> Decision:
        self._screen.line(self._name, Text("(stops)", "（停下）"))
        return self._shown(self.session.stop())

    def uses(self, tokens: int) -> Decision:
        self._screen.line("", CONTEXT.of(tokens=f"{tokens:,}", window=f"{WINDOW_TOKENS:,}"), "dim")
        return self._shown(self.session.usage(tokens, WINDOW_TOKENS))

    def read(self, path: str) -> Decision:
        def tool() -> tuple[int, str]:
            return 0, (self._root / path).read_text(encoding="utf-8")

        return self._call(f"read {path}", tool, "", kind="read", path=path)

    def write(self, path: str, content: str, *, refused: str = "") -> Decision:
        return self._call(
            f"write {path}", self._writer(path, content), refused, kind="write", path=path, content=content
        )

    def edit(self, path: str, old: str, new: str, *, refused: str = "") -> Decision:
        text = (self._root / path).read_text(encoding="utf-8")
        require(old in text, f"{path} has {old}")
        tool = self._writer(path, text.replace(old, new))
        return self._call(f"edit {path}: {old} → {new}", tool, refused, kind="edit", path=path, old=old, new=new)

    def run(self, command: str, *, fails: bool = False, refused: str = "") -> Decision:
        def tool() -> tuple[int, str]:
            status, output = project.run(self._root, command)
            lines = output.strip().splitlines()
            errors = [line for line in lines if "Error: " in line]
            self._screen.outcome(errors[-1] if errors else f"exit {status}", ok=not status)
            require(bool(status) == fails, f"`{command}` {'fails' if fails else 'passes'}")
            return status, output

        return self._call(f"$ {command}", tool, refused, kind="shell", command=command)

    def _writer(self, path: str, content: str) -> Callable[[], tuple[int, str]]:
        def tool() -> tuple[int, str]:
            project.write(self._root, path, content)
            return 0, ""

        return tool

    def _call(self, label: str, tool: Callable[[], tuple[int, str]], refused: str, **fields: Any) -> Decision:
        def run(_: Decision) -> Event | None:
            if refused:
                return None
            status, output = tool()
            return {"ok": not status, "output": output, "exit_code": status}

        self._driver.now += SECONDS_PER_CALL
        self._screen.line(self._name, label)
        call = {"session": self._id, "call": f"call-{next(self._calls)}", **fields}
        return reduce(merged, call_and_result(lambda event: self._shown(self._driver.send(event), refused), call, run))

    def _shown(self, decision: Decision, refused: str = "") -> Decision:
        self._screen.decision(decision)
        if refused:
            refusals = {finding.rule for finding in decision.findings if finding.verdict is Verdict.DENY}
            require(decision.verdict is Verdict.DENY and refused in refusals, f"{refused} refuses this step")
        else:
            require(decision.allowed, "this step is allowed")
        return decision

    def _in_words(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {name: self._in_words(item) for name, item in value.items()}
        if isinstance(value, list):
            return [self._in_words(item) for item in value]
        return spoken(value, self._screen.language) if isinstance(value, Text) else value
