"""The errors that callers can meet."""

from collections.abc import Iterator
from contextlib import contextmanager


class BatonpassError(Exception):
    """The base of every error that batonpass raises on purpose."""


class InputError(BatonpassError, ValueError):
    """An event, a policy or a document is malformed. Nothing was changed."""


class StoreError(BatonpassError):
    """The store is locked, full, damaged, unreachable or newer than this code. Nothing was changed."""


class MissingExtra(ModuleNotFoundError, BatonpassError):
    pass


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Around imports of what the extra brings."""
    try:
        yield
    except MissingExtra:
        raise
    except ImportError as error:
        remedy = f'It comes with batonpass[{extra}]. In a clone of batonpass, run: pip install ".[{extra}]"'
        raise MissingExtra(f"{error}. {remedy}", name=error.name) from error
