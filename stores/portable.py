"""The values by which a scope is copied whole from one store to another."""

from collections.abc import Iterable
from typing import Literal

from attrs import frozen

from batonpass.engine.codec import Record
from batonpass.engine.errors import StoreError
from batonpass.engine.store import Entry
from batonpass.stores.common import pack, unpack_record


@frozen
class Contents:
    """All of a scope at one moment, rows in key order. Each stream can be read once."""

    rows: Iterable[tuple[str, Record]]
    entries: Iterable[Entry]
    last_seq: int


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


def overtaken() -> StoreError:
    return StoreError("Another move of this workspace is under way. Wait for it, then try again.")


def pack_fence(fence: Fence | None) -> bytes | None:
    return None if fence is None else pack(Record(fence).text)


def unpack_fence(data: bytes | None) -> Fence | None:
    return None if data is None else unpack_record(data).load(Fence)
