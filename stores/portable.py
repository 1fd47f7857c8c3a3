"""What a lasting store adds to the port, so that a scope can be copied out of it and into it whole."""

from collections.abc import Iterable
from contextlib import AbstractContextManager
from typing import Literal, Protocol

from attrs import frozen

from batonpass.engine.codec import Record
from batonpass.engine.errors import StoreError
from batonpass.engine.store import Entry, Scope, Store
from batonpass.stores.common import pack, unpack_record


@frozen
class Fence:
    """Keeps transactions out of a scope that is being moved, or that has moved away."""

    stage: Literal["leaving", "arriving", "moved"]
    other: str  # The name of the store at the other end.
    move: str  # Tells one attempt from another.

    def refusal(self) -> StoreError:
        if self.stage == "moved":
            return StoreError(
                f"This workspace has moved to {self.other}. Use that store, "
                "or start afresh in this one with `batonpass store forget`."
            )
        return StoreError(
            f"This workspace is being moved {'to' if self.stage == 'leaving' else 'from'} {self.other}. "
            "If that was interrupted, run the same `batonpass store move` again."
        )


@frozen
class Contents:
    """All of a scope at one moment. Each stream can be read once."""

    rows: Iterable[tuple[str, Record]]
    entries: Iterable[Entry]
    last_seq: int


class PortableStore(Store, Protocol):
    @property
    def name(self) -> str:
        """Where the store is, without a password."""

    def dump(self, scope: Scope) -> AbstractContextManager[Contents]:
        """Read the scope, fenced or not, without holding up its writers. Rows come in key order."""

    def load(self, scope: Scope, contents: Contents, *, fence: Fence | None = None, replace: bool = False) -> None:
        """Fill the scope in one durable transaction, subject to `check_vacant`."""

    def fence(self, scope: Scope) -> Fence | None: ...

    def swap_fence(self, scope: Scope, old: Fence | None, new: Fence | None) -> bool:
        """Durably set the fence if it is still `old`, and say if it is now `new`. "moved" also empties the scope."""


def check_vacant(name: str, scope: Scope, occupied: bool, fence: Fence | None) -> None:
    """Only an empty scope may be filled, or the copy that an unfinished move left."""
    if occupied and not (fence and fence.stage == "arriving"):
        raise StoreError(f"{name} already holds the workspace {scope.workspace!r}, which was left as it is.")


def pack_fence(fence: Fence | None) -> bytes | None:
    return None if fence is None else pack(Record(fence).text)


def unpack_fence(data: bytes | None) -> Fence | None:
    return None if data is None else unpack_record(data).load(Fence)
