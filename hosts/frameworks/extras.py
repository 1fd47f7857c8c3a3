"""Each framework is an extra."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Around a framework's imports: a missing or outdated one names the extra that brings it."""
    try:
        yield
    except ImportError as error:
        raise type(error)(f'{error}. Install it with: pip install "batonpass[{extra}]"', name=error.name) from error
