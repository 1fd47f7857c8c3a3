"""What batonpass makes of a shell command. The verdicts come from real marathons, held in memory."""

import os
import shlex
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from batonpass.analysis import commands
from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, Command, Hazard, Part
from batonpass.engine.errors import InputError
from batonpass.engine.text import listed
from batonpass.engine.verdicts import Decision
from batonpass.engine.workspace import Baseline, Sight
from batonpass.formats.policy import Profile
from batonpass.runtime.core import Engine
from batonpass.runtime.workspaces.disk import DiskWorkspace, real_path

_HAZARDS = {
    Hazard.DELETE: "It deletes files",
    Hazard.REVERT: "It throws away uncommitted changes",
    Hazard.MOVE: "It moves a config or database file",
    Hazard.GIT: "It pushes, or rewrites or drops git history",
    Hazard.GLOBAL: "It changes global config or the system environment",
    Hazard.BULK: "It edits many files at the workspace's root",
    Hazard.DISK: "It formats or overwrites a disk",
    Hazard.PUBLISH: "It publishes",
    Hazard.DEPLOY: "It deploys",
    Hazard.MERGE: "It merges a pull request",
    Hazard.DATA: "It drops or overwrites data",
    Hazard.DESTROY: "It destroys infrastructure",
    Hazard.REMOTE: "It changes something on a remote service",
    Hazard.GUARD: "It changes batonpass's own rules",
    Hazard.WORKTREE: "It discards a git worktree",
    Hazard.STRAY: "It changes the main checkout from a worktree",
    Hazard.DECLARED: "The application marks it as dangerous",
}
_CARD = {
    "goal": "Explain a command",
    "acceptance": ["It is explained"],
    "priority": "robust",
    "stop_condition": "It is explained",
    "batches": [{"summary": "Try the command", "deliverable": "A verdict"}],
}


class _Untouched(DiskWorkspace):
    """Paths are looked up in the real folder, but nothing is written there and git is not run."""

    def write(self, path: str, data: bytes) -> None:
        pass

    def remove(self, path: str) -> None:
        pass

    def baseline(self) -> Baseline:
        return Baseline()

    def look(self, paths: Iterable[str], patterns: Iterable[str] = (), *, related: bool = False) -> Sight:
        return Sight({})

    def changes(self, commit: str, known: Mapping[str, str]) -> dict[str, str]:
        return {}


def explain(text: str, root: str, scope: tuple[str, ...] = ()) -> dict[str, Any]:
    if not text.strip():
        raise InputError("the command is empty")
    marathon = {profile.value: _verdicts(text, root, scope or (".",), profile) for profile in Profile}
    home = os.path.realpath(os.path.expanduser("~")).replace(os.sep, "/")
    command = commands.parse(text, Place(root, home, resolve=real_path))
    return {
        "class": command.kind.name.lower(),
        "why": list(_reasons(command)),
        "commands": [_spelt(part) for part in command.parts if part.words],
        "reads": list(command.reads),
        "writes": list(dict.fromkeys((*command.writes, *command.bulk))),
        "marathon": marathon,
    }


def _spelt(part: Part) -> str:
    return shlex.join(part.words) + ("" if part.cwd == "." else f"  (in {part.cwd})")


def _reasons(command: Command) -> Iterator[str]:
    for risk in command.risks:
        paths = f": {listed(risk.paths).en}" if risk.paths else ""
        yield _HAZARDS[risk.hazard] + paths + (", which is beyond asking." if risk.forbidden else "" if paths else ".")
    if command.kind is CallClass.WRITE:
        yield "It changes known paths."
    if command.runs:
        yield "It runs something whose effects are unknown."
    if command.kind is CallClass.READ:
        yield "Every part of it is known to change nothing."
    if command.speaks_for_user:
        yield "It is one of the batonpass commands that only the user may run."


def _verdicts(text: str, root: str, scope: tuple[str, ...], profile: Profile) -> dict[str, Any]:
    verdicts = {}
    for phase in ("planned", "running"):
        with Engine(_Untouched(root), store="memory", policy={}, profile=profile, machines=["marathon"]) as engine:
            session = engine.session("explain")
            card = session.act("marathon_plan", {**_CARD, "scope": scope})
            if not card.allowed:
                reason = card.findings[0].message.partition(" Next:")[0]
                raise InputError(f"no marathon can have that scope: {reason}")
            if phase == "running":
                session.user("yes")
            verdicts[phase] = _outcome(session.call("call", "shell", command=text))
    return verdicts


def _outcome(decision: Decision) -> dict[str, Any]:
    data = decision.as_dict()
    return {"verdict": data["verdict"], "findings": data["findings"]}
