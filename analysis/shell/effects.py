"""Collects what the parts of a command do, and gives the whole its class."""

from collections.abc import Iterable

from batonpass.analysis.paths import Place, is_config_or_database, is_disposable, is_outside
from batonpass.analysis.shell.model import SOMEWHERE, CallClass, Command, Hazard, Part, Risk
from batonpass.analysis.shell.quoting import unless_home
from batonpass.analysis.shell.unknown import filled, is_known, known_start
from batonpass.engine.patterns import regex

_NOT_A_FILE = regex(
    r"/dev/(null|zero|u?random|std(in|out|err)|tty|fd/[0-9]+)|/proc/self/fd/[0-9]+|(?i:nul:?|\0\$null\0)"
)
_DISK = regex(r"/dev/((s|h|v|xv)d[a-z*]|nvme\d|mmcblk\d|r?disk|md\d|dm-\d|mapper/)|(?i:\\+\.\\physicaldrive)")
_WILDCARD = regex(r"(?<!\[)[*?]|[*?](?!\])")  # `[*]` is a quoted one.
_EVERYTHING_IN = regex(r"(^|/)\*(\.\*)?$")


def is_file(word: str) -> bool:
    return word not in ("", "-") and not word.startswith(("\0<(", "\0>(")) and not _NOT_A_FILE.fullmatch(word)


def is_disk(word: str) -> bool:
    return _DISK.match(word) is not None


def has_wildcard(path: str) -> bool:
    return _WILDCARD.search(path) is not None


def _emptied_by(path: str) -> str:
    """Deleting `a/*` counts as deleting `a`."""
    folder = _EVERYTHING_IN.sub(r"\1", path)
    return folder.rstrip("/") or folder or "."


class Effects:
    """Takes paths as they are written, with the folder they are relative to."""

    def __init__(self, place: Place) -> None:
        self.place = place
        self.changes = 0  # Grows with all that is not a read, so a caller can tell whether one part was.
        self.waits = False
        self.speaks_for_user = False
        self.may_be_cut_short = False
        self.parts: list[Part] = []
        self.wrappers: list[str] = []
        self.variables: list[str] = []  # Those that add options to a program.
        self.runs = 0  # How often something with unknown effects was met.
        self.written: list[str] = []  # Since the last part was listed.
        self._kind = CallClass.READ
        self._reads: list[str] = []
        self._writes: dict[str, bool] = {}  # True while a path has only been appended to.
        self._bulk: list[str] = []
        self._risks: list[Risk] = []

    def locate(self, word: str, cwd: str, *, follow: bool = True) -> str | None:
        """None if it could be anywhere. `logs/$name` is at least bounded, by a glob."""
        word = unless_home(word)
        if not is_known(cwd) and not is_outside(word):
            return None
        if not is_known(word):
            folder, slash, _ = known_start(word).rpartition("/")
            if not slash or (folder not in self.place.temp and self._is_vital(self.place.locate(folder + slash, cwd))):
                return None
            word = filled(word, "?*")  # Not "*", which would read as "everything in the folder".
        return self.place.locate(word, cwd if is_known(cwd) else ".", follow=follow)

    def run(self) -> None:
        self.runs += 1
        self._raise_to(CallClass.RUN)

    def read(self, words: Iterable[str], cwd: str) -> None:
        self._reads += filter(None, (self.locate(word, cwd) for word in words if is_file(word)))

    def write(self, words: Iterable[str], cwd: str, *, append: bool = False, follow: bool = True) -> list[str | None]:
        paths: list[str | None] = []
        # A program that replaces the file itself treats `-` and `/dev/null` as ordinary names.
        for word in filter(is_file if follow else None, words):
            paths.append(path := self.locate(word, cwd, follow=follow))
            if is_disk(word) or is_disk(path or ""):
                self.risk(Hazard.DISK, [path], forbidden=True)
            if path is None:
                self.write_somewhere()
            elif path.startswith(("/dev/tcp/", "/dev/udp/")):
                self.run()
            else:
                self._writes[path] = append and self._writes.get(path, True)
                self.written.append(path)
                self._raise_to(CallClass.WRITE)
                if self.place.is_global_config(path):
                    self.risk(Hazard.GLOBAL, [path])
        return paths

    def write_somewhere(self) -> None:
        self.runs += 1
        self.written.append(SOMEWHERE)
        self._raise_to(CallClass.WRITE)

    def edit(self, words: Iterable[str], cwd: str, *, folders: bool = False, follow: bool = True) -> None:
        """A write that is wholesale when its target is a glob, or one of `folders`."""
        for path in self.write(words, cwd, follow=follow):
            if path is not None and (folders or has_wildcard(path)):
                self._bulk.append(path)
                if has_wildcard(path.partition("/")[0]) or self.place.holds_workspace(path):
                    self.risk(Hazard.BULK, [path])

    def delete(self, words: Iterable[str], cwd: str, *, recursive: bool = False) -> None:
        paths = self.write(words, cwd, follow=False)
        if paths:
            # "**" stands for what a search found, not for everything.
            wiped = [_emptied_by(path) for path in paths if path and "**" not in path]
            self.risk(Hazard.DELETE, paths, forbidden=recursive and any(map(self._is_vital, wiped)))

    def move_away(self, words: Iterable[str], cwd: str) -> None:
        for path in filter(None, self.write(words, cwd, follow=False)):
            if is_config_or_database(path) and not self.place.is_temp(path) and not is_disposable(path):
                self.risk(Hazard.MOVE, [path])
            elif path in (".", "*") or path.startswith("**"):
                self._bulk.append(path)
                self.risk(Hazard.BULK, [path])

    def risk(self, hazard: Hazard, paths: Iterable[str | None] = (), *, forbidden: bool = False) -> None:
        unique = dict.fromkeys(paths)
        self._risks.append(Risk(hazard, () if None in unique else tuple(filter(None, unique)), forbidden))
        self._raise_to(CallClass.FORBIDDEN if forbidden else CallClass.RISKY)

    def command(self, *, may_answer_no: bool = False, cannot_fail: bool = False) -> Command:
        return Command(
            kind=self._kind,
            parts=tuple(self.parts),
            reads=tuple(dict.fromkeys(self._reads)),
            writes=tuple(self._writes),
            appends=tuple(path for path, only_appended in self._writes.items() if only_appended),
            bulk=tuple(dict.fromkeys(self._bulk)),
            risks=tuple(dict.fromkeys(self._risks)),
            runs=self.runs > 0,
            waits=self.waits,
            may_answer_no=may_answer_no,
            cannot_fail=cannot_fail,
            may_be_cut_short=self.may_be_cut_short,
            speaks_for_user=self.speaks_for_user,
            wrappers=tuple(dict.fromkeys(self.wrappers)),
        )

    def _raise_to(self, kind: CallClass) -> None:
        self.changes += 1
        self._kind = max(self._kind, kind)

    def _is_vital(self, path: str) -> bool:
        return not has_wildcard(path) and self.place.is_vital(path)
