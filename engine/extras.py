"""Turns a missing optional dependency into a message that names the extra."""

from collections.abc import Iterator
from contextlib import contextmanager

from batonpass.engine.errors import BatonpassError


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
