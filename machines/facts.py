"""What the protocols ask of the world."""

from typing import TypeVar

from batonpass.analysis.commands import MAX_LABEL_CHARS, spelled_out
from batonpass.analysis.intent import contains_words
from batonpass.analysis.paths import Place, is_glob
from batonpass.analysis.secrets import MASK, mask_data
from batonpass.engine.documents import Contents, Found
from batonpass.engine.facts import Fact
from batonpass.engine.text import clip
from batonpass.engine.values import frozen
from batonpass.engine.workspace import ABSENT, UNREADABLE, Baseline, EffectContext
from batonpass.machines.events import Call
from batonpass.machines.turn import Turn

MAX_DOCUMENTS = 200


@frozen
class Digest(Fact[str]):
    """A file's md5, or ABSENT, FOLDER or UNREADABLE."""

    answer = str
    path: str

    def fetch(self, context: EffectContext) -> str | None:
        return context.workspace.digest(self.path)


@frozen
class Present(Fact[bool]):
    """It exists and can be read; for a glob, something matches."""

    answer = bool
    path: str

    def fetch(self, context: EffectContext) -> bool | None:
        found = context.workspace.digest(self.path)
        if found == ABSENT and is_glob(self.path):
            return context.workspace.has_match(self.path)
        return None if found is None else found not in (ABSENT, UNREADABLE)


@frozen
class Located(Fact[str]):
    """A path as calls' paths are given: resolved, and relative if it is in the workspace."""

    answer = str
    path: str
    home: str

    def fetch(self, context: EffectContext) -> str:
        return Place(context.workspace.root, self.home, resolve=context.workspace.resolve).locate(self.path)


@frozen
class Documents(Fact[dict[str, Found]]):
    answer = dict[str, Found]
    folder: str
    pattern: str

    def fetch(self, context: EffectContext) -> dict[str, Found]:
        paths = context.workspace.glob(self.folder, self.pattern)[:MAX_DOCUMENTS]
        return {path: found for path in paths if (found := Contents(path).fetch(context))}


@frozen
class GitBaseline(Fact[Baseline]):
    answer = Baseline

    def fetch(self, context: EffectContext) -> Baseline | None:
        return context.workspace.baseline()


@frozen
class OutputShows(Fact[bool]):
    """The result that is being decided holds this text, as whole words."""

    answer = bool
    text: str

    def fetch(self, context: EffectContext) -> bool:
        return contains_words(context.payload.get("output") or "", self.text)


def locate(turn: Turn, paths: tuple[str, ...]) -> tuple[str, ...]:
    found = turn.facts.each(Located(path.strip(), turn.place.home) for path in paths)
    return tuple(dict.fromkeys(located or path for located, path in zip(found, paths, strict=True)))


def missing(turn: Turn, paths: tuple[str, ...]) -> list[str]:
    """Those that are known not to be there."""
    present = turn.facts.each(Present(turn.place.locate(path)) for path in paths)
    return [path for path, found in zip(paths, present, strict=True) if found is False or not path.strip()]


def unknown(turn: Turn, paths: tuple[str, ...]) -> list[str]:
    """Those that nobody can look at."""
    present = turn.facts.each(Present(turn.place.locate(path)) for path in paths)
    return [path for path, found in zip(paths, present, strict=True) if found is None]


T = TypeVar("T")

MAX_TYPED_CHARS = 4000


@frozen
class Typed(Fact[str]):
    """The call that is being decided, as it was sent."""

    answer = str
    call: str

    def fetch(self, context: EffectContext) -> str | None:
        sent = context.payload
        if sent.get("call") != self.call or sent.get("kind") not in ("shell", "other"):
            return None
        text = sent["command"] if sent["kind"] == "shell" else spelled_out(sent["name"], sent.get("input"))
        return clip(text.encode(errors="replace").decode(), MAX_TYPED_CHARS)


def as_typed(call: Call, turn: Turn) -> str:
    """For the user who is asked to approve the call: its label may hide a part of it."""
    abridged = MASK in call.label or len(call.label) >= MAX_LABEL_CHARS
    return (abridged and turn.facts[Typed(call.id)]) or call.label


def as_filed(value: T, path: str, turn: Turn) -> T:
    """For the document at `path`: masked, if git can see that file."""
    private = not turn.book.on_disk or turn.place.locate(path).startswith(".batonpass/")
    return value if private else mask_data(value)
