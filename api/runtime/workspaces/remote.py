"""A workspace on another machine, as an application describes it."""

import inspect
import posixpath
import re
from collections.abc import Callable, Mapping
from typing import Protocol

from attrs import field

from batonpass.engine.errors import InputError
from batonpass.engine.values import frozen

# Before the root in a store's scope, so that nothing takes it for a folder of the same name on this disk.
REMOTE = "remote:"
_METHODS = ("list", "read", "write", "remove")


class Files(Protocol):
    """A sandbox's files. Each path is absolute, and is the root or lies below it. Raise when you cannot answer.

    The methods are called from several threads, outside any transaction. Give each a timeout.
    """

    def list(self, path: str) -> Mapping[str, str]:
        """The file at `path`, or all at any depth below it, as `find PATH -type f` names them; none if it is not there.

        Each has its md5 in hex, or "" to have it read. Folders such as `.git` and `node_modules` may be left out.
        """

    def read(self, path: str) -> bytes:
        """The whole file, or `FileNotFoundError`."""

    def write(self, path: str, data: bytes) -> None:
        """Make or replace the file, and make the folders above it."""

    def remove(self, path: str) -> None:
        """Delete a file that `list` has named."""


def _as_root(root: str) -> str:
    spelled = root.replace("\\", "/") if isinstance(root, str) else ""
    if not re.fullmatch(r"([A-Za-z]:)?/[^\0]*", spelled):
        raise InputError(f'the root of a remote workspace must be an absolute path such as "/testbed", not {root!r}')
    return posixpath.normpath(re.sub("/+", "/", spelled))


@frozen
class RemoteWorkspace:
    """A workspace that is not on this disk, for `Engine`.

    root: where the agent's tools see it, such as "/testbed".
    files: access to it, or a function that gives each namespace's. Without it no file is checked.
    """

    root: str = field(converter=_as_root)
    files: Files | Callable[[str], Files] | None = field(default=None)

    @files.validator
    def _is_usable(self, _: object, files: object) -> None:
        if inspect.iscoroutinefunction(files):
            raise InputError("files must be a plain function, not an async one")
        if files is None or _is_a_lookup(files):
            return
        for name in _METHODS:
            if not callable(method := getattr(files, name, None)):
                raise InputError(f"files needs the methods {', '.join(_METHODS)}, and has no {name}")
            if inspect.iscoroutinefunction(method):
                raise InputError(f"files.{name} must not be async: wrap it in asyncio.run_coroutine_threadsafe")

    def files_of(self, namespace: str) -> Files:
        assert self.files is not None, "only a workspace with files asks"
        return self.files(namespace) if _is_a_lookup(self.files) else self.files  # type: ignore[operator, return-value]


def _is_a_lookup(files: object) -> bool:
    return callable(files) and (isinstance(files, type) or not hasattr(files, "list"))
