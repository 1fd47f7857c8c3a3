"""Imports the protocols that a policy names, such as `team:REVIEW`.

A workspace never joins `sys.path`. Its modules live in a package of their own, so that they shadow nothing and two
workspaces may use the same names. They are compiled from the very bytes that were compared with what the user trusted.
"""

import ast
import builtins
import hashlib
import importlib
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import find_spec, module_from_spec, resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any

from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.engine.machine import Protocol
from batonpass.engine.text import clip, digest

Digests = Mapping[str, str]  # Of the contents of files, by path.

_NEVER_RUN = ("__name__ == '__main__'", "TYPE_CHECKING", "typing.TYPE_CHECKING")
# The environment that runs batonpass may itself lie in the workspace.
_INSTALLED = (
    os.path.dirname(os.__file__),
    *(entry for entry in sys.path if os.path.basename(entry) in ("site-packages", "dist-packages")),
)
_LOCK = threading.RLock()
_PACKAGES: dict[str, "_Package"] = {}


class NotTrusted(InputError):
    def __init__(self, path: str) -> None:
        super().__init__(f"{path} is not trusted as it is now. Read it, then run `batonpass trust`.")
        self.path = path


def import_protocols(
    names: Sequence[str],
    folders: Sequence[str],
    note: Callable[[str], object],
    *,
    trusted: Digests | None = None,
    shared: bool = False,
) -> tuple[Protocol, ...]:
    """Modules are looked for in `folders`, then on the ordinary path.

    note: is told of each file in the folders that the protocols are made of, also when they fail.
    trusted: if given, no other file in the folders is run.
    shared: a module that the program could import itself is imported so, and both have the same classes.
    """
    if not names:
        return ()
    with _LOCK, redirect_stdout(sys.stderr):  # Standard output carries decisions.
        if changed := [path for path, known in (trusted or {}).items() if digest_of(path) != known]:
            raise NotTrusted(changed[0])
        with _package(tuple(dict.fromkeys(map(os.path.realpath, folders))), trusted) as package:
            try:
                return tuple(_protocol(name, package, shared) for name in names)
            finally:
                for path in package.files:
                    note(path)


def digest_of(path: str) -> str:
    """Empty if it is no file that can be read."""
    with suppress(OSError):
        return hashlib.sha256(Path(path).read_bytes()).hexdigest() if os.path.isfile(path) else ""
    return ""


def _protocol(name: str, package: "_Package", shared: bool) -> Protocol:
    module_name, _, attribute = name.partition(":")
    if not all(word.isidentifier() for word in (*module_name.split("."), attribute)):
        raise InputError(f'machines: "{clip(name, 80)}" must name a module and a protocol in it, as "team:REVIEW" does')
    try:
        module = package.load(module_name, shared)
    except NotTrusted:
        raise
    except (Exception, SystemExit) as error:
        raise InputError(f'machines: "{name}" cannot be imported: {package.explain(error)}') from error
    found = vars(module).get(attribute)
    if isinstance(found, Protocol):
        return found
    others = ", ".join(key for key, value in vars(module).items() if isinstance(value, Protocol)) or "none"
    fault = "is missing" if attribute not in vars(module) else f"is a {type(found).__name__}, not a Protocol"
    hint = "" if attribute in vars(module) else nearest(attribute, vars(module))
    raise InputError(f'machines: "{attribute}" in {module_name} {fault} (its protocols: {others}){hint}')


@contextmanager
def _package(folders: tuple[str, ...], trusted: Digests | None) -> Iterator["_Package"]:
    """The one that is loaded, while its files are as they were. If a new one fails, the old goes on working."""
    name = f"workspace_{digest(*folders)}"  # It is part of the stored names of actions, facts and effects.
    old = _PACKAGES.get(name)
    if old and old.is_current() and trusted in (None, old.files):
        old.trusted = trusted
        yield old
        return
    new = _Package(name, folders, trusted)
    old_modules = _install(name, new, {name: module_from_spec(ModuleSpec(name, None, is_package=True))})
    try:
        yield new
    except InputError:
        _install(name, old, old_modules)
        raise


def _install(name: str, package: "_Package | None", modules: dict[str, ModuleType]) -> dict[str, ModuleType]:
    """Returns the modules that it has replaced."""
    replaced = {each: sys.modules.pop(each) for each in list(sys.modules) if each.partition(".")[0] == name}
    sys.modules.update(modules)
    if name in _PACKAGES:
        sys.meta_path.remove(_PACKAGES.pop(name))
    if package:
        _PACKAGES[name] = package
        sys.meta_path.insert(0, package)
    return replaced


class _Package:
    """Finds and loads the modules of some folders."""

    def __init__(self, name: str, folders: tuple[str, ...], trusted: Digests | None) -> None:
        self.name, self.trusted = name, trusted
        self.files: dict[str, str] = {}  # All that were loaded, or that a function may import later.
        self._sources: dict[str, bytes] = {}
        self._folders, self._search = folders, list(folders)
        self._usual_path = set(sys.path)
        self._own: dict[str, bool] = {}  # By top-level name.

    def is_current(self) -> bool:
        return all(digest_of(path) == known for path, known in self.files.items())

    def load(self, module: str, shared: bool) -> ModuleType:
        top = module.partition(".")[0]
        own, usual = _find(top, self._search), _usual(top)
        if shared and usual and (not own or _places(own) == _places(usual)):
            return importlib.import_module(module)
        self._own[top] = not _is_reserved(top) and (bool(own and own.origin) or self._looks_own(top))
        before = set(sys.modules)
        try:
            loaded = importlib.import_module(f"{self.name}.{module}" if self._is_own(top) else module)
        finally:
            self._take_back_path()
        for name in sorted(set(sys.modules) - before):
            path = getattr(sys.modules.get(name), "__file__", None)
            if not (shared or name.startswith((self.name, "batonpass."))) and path and self._holds(path):
                raise ImportError(f"trust cannot cover {path}: load it with an import statement")
        return loaded

    def explain(self, error: BaseException) -> str:
        """The error, with the last line of the team's own code that led to it."""
        frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in self.files]
        where = f" ({frames[-1].filename}, line {frames[-1].lineno})" if frames else ""
        if isinstance(error, ModuleNotFoundError) and self._folders and not frames:
            where = f" in {' or '.join(self._folders)}, nor on Python's path"
        return clip(f"{type(error).__name__}: {error}".replace(f"{self.name}.", ""), 400) + where

    # What Python's import system calls

    def find_spec(self, name: str, path: Sequence[str] | None, target: object = None) -> ModuleSpec | None:
        parent = name.rpartition(".")[0]
        if parent.partition(".")[0] != self.name:
            return None
        spec = _find(name, self._search if parent == self.name else path or ())
        if spec is None:  # The next finder would accept a compiled file.
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        if spec.origin:
            spec.loader, spec.cached = self, None  # type: ignore[assignment]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        path = str(module.__file__)
        source = self._read(path)
        vars(module)["__builtins__"] = {**vars(builtins), "__import__": self._import}
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        self._cover(source, str(module.__package__))

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        self._take_back_path()
        if level or not self._is_own(top):
            return builtins.__import__(name, globals, locals, fromlist, level)
        module = builtins.__import__(f"{self.name}.{name}", globals, locals, fromlist)
        return module if fromlist else sys.modules[f"{self.name}.{top}"]

    # Which files are the folders' own

    def _is_own(self, top: str) -> bool:
        if top not in self._own:
            self._own[top] = not _is_reserved(top) and top != self.name and self._looks_own(top)
        return self._own[top]

    def _looks_own(self, top: str) -> bool:
        places = _places(_usual(top))
        if inside := [place for place in places if self._holds(place)]:  # By PYTHONPATH, or an editable install.
            self._search = list(dict.fromkeys([*self._search, *map(os.path.dirname, inside)]))
            return True
        own = _find(top, self._search)
        return bool(own and (not places or (own.origin and not any(map(_is_installed, places)))))

    def _holds(self, path: str) -> bool:
        return _is_under(path, self._folders) and not _is_installed(path)

    def _take_back_path(self) -> None:
        """A folder that a module adds to `sys.path` is searched for these modules only."""
        for entry in [entry for entry in sys.path if entry not in self._usual_path and self._holds(entry)]:
            sys.path.remove(entry)
            self._search.append(os.path.realpath(entry))

    def _read(self, path: str) -> bytes:
        source = self._sources.setdefault(path, Path(path).read_bytes())
        self.files[path] = hashlib.sha256(source).hexdigest()
        if self.trusted is not None and self.trusted.get(path) != self.files[path]:
            raise NotTrusted(path)
        return source

    def _cover(self, source: bytes, package: str) -> None:
        """An import inside a function runs long after `trust`, so its files are found now, without running them."""
        self._take_back_path()
        for imported in _imports(ast.parse(source)):
            if imported.startswith("."):
                with suppress(ImportError):
                    self._cover_module(resolve_name(imported, package))
            elif self._is_own(imported.partition(".")[0]):
                self._cover_module(f"{self.name}.{imported}")

    def _cover_module(self, module: str) -> None:
        name, folders = self.name, self._search
        for word in module.split(".")[1:]:
            if not (spec := _find(name := f"{name}.{word}", folders)):
                return
            if spec.origin and spec.origin not in self.files:
                self._cover(self._read(spec.origin), spec.parent or "")
            folders = spec.submodule_search_locations or []


def _imports(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        start = "." * node.level + (f"{node.module}." if node.module else "")
        yield from (start + alias.name for alias in node.names)
    elif not isinstance(node, ast.expr):
        never = node.body if isinstance(node, ast.If) and ast.unparse(node.test) in _NEVER_RUN else []
        yield from (name for child in ast.iter_child_nodes(node) if child not in never for name in _imports(child))


def _find(name: str, folders: Iterable[str]) -> ModuleSpec | None:
    """Source files only. As in Python, a folder without `__init__.py` counts last."""
    found = [spec for folder in folders if (spec := FileFinder(folder, (SourceFileLoader, [".py"])).find_spec(name))]
    return min(found, key=lambda spec: not spec.origin, default=None)


def _usual(top: str) -> ModuleSpec | None:
    """What a plain import would load. Nothing is run."""
    with suppress(ImportError, ValueError):
        return find_spec(top)
    return None


def _places(spec: ModuleSpec | None) -> list[str]:
    found = (spec.submodule_search_locations or [spec.origin or ""]) if spec else []
    return [os.path.realpath(place) for place in found if os.path.isabs(place)]


def _is_reserved(top: str) -> bool:
    return top == "batonpass" or top in sys.stdlib_module_names


def _is_installed(path: str) -> bool:
    return _is_under(path, _INSTALLED)


def _is_under(path: str, folders: Iterable[str]) -> bool:
    return any(Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder)) for folder in folders)
