"""Puts the parts of an engine together under one policy, and anew when that policy changes."""

import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from batonpass.analysis.paths import Place
from batonpass.engine.codec import Record, converter
from batonpass.engine.machine import Protocol
from batonpass.engine.pipeline import DecisionSettings, Pipeline
from batonpass.engine.store import Store
from batonpass.engine.values import evolve, frozen
from batonpass.engine.workspace import Workspace
from batonpass.formats.policy import Policy
from batonpass.machines.decide import RulebookDecider
from batonpass.machines.registry import in_force
from batonpass.machines.rulebook import Rulebook
from batonpass.machines.session.chart import SESSION
from batonpass.machines.workflows.own import OwnRule
from batonpass.runtime import home
from batonpass.runtime.effects import LiveContext
from batonpass.runtime.home import PathName
from batonpass.runtime.tools import Classifier, Tool
from batonpass.runtime.workspaces.disk import DiskWorkspace
from batonpass.runtime.workspaces.worktrees import worktrees_of
from batonpass.stores import is_postgres, sqlite_path


@frozen
class Assembly:
    book: Rulebook
    context: LiveContext
    pipeline: Pipeline
    classifier: Classifier
    settings: Record
    guarded: tuple[str, ...]

    def under(self, policy: Policy, protocols: Sequence[Protocol] = (), code: Sequence[str] = ()) -> "Assembly":
        return assemble(
            protocols or self.book.protocols, policy, self.context, self.classifier.tools, self.guarded, code
        )

    def within(self, namespace: str) -> "Assembly":
        context, book = self.context.within(namespace), self.book.within(namespace)
        return evolve(
            self, book=book, context=context, pipeline=Pipeline(RulebookDecider(book), context, self.settings)
        )

    def declaring(self, tools: Mapping[str, Tool | str]) -> "Assembly":
        return evolve(self, classifier=evolve(self.classifier, tools={**self.classifier.tools, **as_tools(tools)}))


def assemble(
    protocols: Sequence[Protocol],
    policy: Policy,
    context: LiveContext,
    tools: Mapping[str, Tool],
    guarded: tuple[str, ...],
    code: Sequence[str] = (),
) -> Assembly:
    workspace = context.workspace
    place = _place(workspace)
    protocols = in_force(protocols, policy)
    chosen = tuple(each.name for each in protocols if each is not SESSION and not isinstance(each, OwnRule))
    settings = DecisionSettings(
        converter.unstructure(policy), chosen, place.root, place.home, place.temp, workspace.on_disk, place.ignores_case
    )
    looking = _looking(place, workspace)
    # A state folder that is the workspace itself cannot be guarded whole.
    paths = [path for path in map(looking.locate, guarded) if path != "."]
    outermost = tuple(path for path in paths if not any(path.startswith(f"{folder}/") for folder in paths))
    book, record = Rulebook(protocols, policy, place, on_disk=workspace.on_disk), Record(settings)
    book = book.within(context.scope.namespace)
    worktrees = worktrees_of if isinstance(workspace, DiskWorkspace) else None
    return Assembly(
        book,
        context,
        Pipeline(RulebookDecider(book), context, record),
        Classifier(looking, tools, outermost, tuple(map(looking.locate, code)), policy, worktrees),
        record,
        guarded,
    )


def as_tools(tools: Mapping[str, Tool | str]) -> dict[str, Tool]:
    return {name: tool if isinstance(tool, Tool) else Tool(str(tool)) for name, tool in tools.items()}


def _place(workspace: Workspace) -> Place:
    if not isinstance(workspace, DiskWorkspace):
        return Place(workspace.root)
    temp = dict.fromkeys(
        Path(workspace.root, folder).resolve().as_posix() for folder in (tempfile.gettempdir(), "/tmp", "/var/tmp")
    )
    user_home = Path(os.path.realpath(os.path.expanduser("~"))).as_posix()
    return Place(workspace.root, user_home, tuple(temp), ignores_case=workspace.ignores_case())


def _looking(place: Place, workspace: Workspace) -> Place:
    """Calls are classified before the decision, where the disk may be looked at."""
    place = evolve(place, resolve=workspace.resolve)
    return evolve(place, is_folder=os.path.isdir) if isinstance(workspace, DiskWorkspace) else place


def guarded_paths(store: PathName | Store, *, is_the_users: bool) -> tuple[str, ...]:
    """What the agent may not write."""
    paths = [home.state_folder(), home.config_file()] if is_the_users else []
    if isinstance(store, str | os.PathLike) and store != "memory" and not is_postgres(store):
        paths += [Path(sqlite_path(store) + suffix).absolute() for suffix in ("", "-wal", "-shm")]
    return tuple(path.as_posix() for path in paths)
