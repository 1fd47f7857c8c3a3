"""Where a secret may be shown as it was typed, and where it may not."""

from typing import TypeVar

from attrs import frozen

from batonpass.engine.facts import Fact
from batonpass.engine.text import clip
from batonpass.engine.workspace import Site
from batonpass.machines.events import Call
from batonpass.machines.tools import MAX_LABEL_CHARS, spelled_out
from batonpass.machines.turn import Turn
from batonpass.machines.words.masking import MASK, mask_data

T = TypeVar("T")

MAX_TYPED_CHARS = 4000


@frozen
class Typed(Fact[str]):
    """The call that is being decided, as it was sent."""

    answer = str
    call: str

    def fetch(self, site: Site) -> str | None:
        sent = site.payload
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
