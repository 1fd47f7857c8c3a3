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
    """A sandbox's files, for `RemoteWorkspace`. Each path is absolute, and is the root or lies below it.

    The methods are called from several threads, outside any transaction. The engine waits for each, so give them a
    timeout. Raise when you cannot answer: the event is still decided, and the summary says what was not checked.
    `FilesContract` tests your class.
    """

    def list(self, path: str) -> Mapping[str, str]:
        """Map the file at `path`, or each at any depth below it, to its md5 in hex. Empty if nothing is there.

        This is what `find PATH -type f -exec md5sum {} +` gives. Leave out `.git`, `node_modules` and the like. With ""
        for an md5 the file is read, and an answer that needs over 500 such reads counts as unknown.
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
    """A workspace that is not on this disk, for `Engine`. Pass the policy as the engine's `policy`.

    root: where the agent's tools see it, such as "/testbed".
    files: its `Files`, or a function that gets a namespace and gives that one's. Give each sandbox its own namespace.
        Without `files` no file is checked, and batonpass keeps its documents in the store.

    A marathon lists the whole root when it starts, after each check and after each batch. With the ledger on, every
    event lists one file. Git is not asked, so ignored files are compared if you list them. Links, modes, dates and
    empty folders are not seen. So a file that is rolled back gets the mode of a new one, and deleting a scratch file
    asks unless one of the marathon's calls made it by name.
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
