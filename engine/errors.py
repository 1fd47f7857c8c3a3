"""The errors that callers can meet."""


class BatonpassError(Exception):
    """The base of every error that batonpass raises on purpose."""


class InputError(BatonpassError, ValueError):
    """An event, a policy or a document is malformed. Nothing was changed."""


class StoreError(BatonpassError):
    """The store is locked, full, damaged, unreachable or newer than this code. Nothing was changed."""
