"""Turns a path as a call spells it into a located one."""

import posixpath
import unicodedata
from collections.abc import Callable, Iterable

from batonpass.analysis.paths.clients import HOOK_SETTINGS
from batonpass.analysis.paths.notes import is_note
from batonpass.analysis.paths.patterns import covers, is_outside, overlap, within
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen

_DRIVE = regex(r"[A-Za-z]:(/|$)")
_DRIVE_ROOT = regex(r"[A-Za-z]:/?|/mnt/[a-z]")
_GIT_BASH_DRIVE = regex(r"(?:/mnt|/cygdrive)?/([A-Za-z])(/|$)")  # Also WSL's and Cygwin's.
_DEVICE_PREFIX = regex(r"(?i)^//[?.]/(?=[a-z]:)|(?<=^//)[?.]/UNC/")
# Windows drops these from the end of a name.
_IGNORED_ENDING = regex(r"(?i)(?<=[^/. ])(?:[. ]+(?=/|$)|::\$DATA$)")
_USER_CONFIG = (
    ".{bashrc,bash_profile,bash_login,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,cshrc,pam_environment}",
    ".{gitconfig,git-credentials,npmrc,yarnrc,pypirc,condarc,netrc,gemrc,curlrc,wgetrc,vimrc,inputrc,tmux.conf}",
    ".{config,ssh,gnupg,aws,kube,docker,pip,claude.json,cargo/config*,m2/settings.xml}",
    *HOOK_SETTINGS,
    "Library/{LaunchAgents,Preferences}",
    "Documents/*PowerShell/*rofile.ps1",
)
_SYSTEM_CONFIG = ("/{etc,private/etc,usr/local/etc,boot,proc/sys,sys,var/spool/cron,library/launch*}", "/?:/windows")


def _unchanged(path: str) -> str:
    return path


def _never(_: str) -> bool:
    return False


@frozen
class Place:
    """The folders that give paths their meaning. All are absolute, with forward slashes ("C:/x" on Windows)."""

    root: str
    home: str = ""  # When it is unknown, paths under it keep their "~".
    temp: tuple[str, ...] = ("/tmp", "/var/tmp")
    resolve: Callable[[str], str] = _unchanged  # Follows symlinks.
    is_folder: Callable[[str], bool] = _never  # Tells `cp a b` from `cp a b/`, and a folder from a branch.
    ignores_case: bool = False  # Taken for granted on a Windows drive.

    def locate(self, path: str, cwd: str = ".", *, follow: bool = True) -> str:
        """Without `follow`, a path that is itself a symlink names the link, as it does for `rm`."""
        full = self._spelled(path)
        if not is_outside(full):
            start = self.root if cwd == "." else self.absolute(self._spelled(cwd))
            full = start + full if start[-1:] in ("", "/") else f"{start}/{full}"
        folder, name = ("", "") if follow else posixpath.split(full)
        if name in ("", ".", "..") or not folder:
            full = self._real(full)
        else:
            full = posixpath.join(self._real(folder), name)
            if self._ignores_case and self.fold(on_disk := self._real(full)) == self.fold(full):
                full = on_disk
        inside = self._relative(full, self.root) or self._relative(full, self._real(self.root))
        # A folder named "~" must not be taken for the home folder.
        return f"./{inside}" if inside and is_outside(inside) else inside or full

    @property
    def _ignores_case(self) -> bool:
        return self.ignores_case or self.root[1:2] == ":"

    def fold(self, located: str) -> str:
        """The same for all spellings of one name."""
        if not self._ignores_case:
            return located
        return unicodedata.normalize("NFC", located).lower()  # macOS also takes "é" for "e" with an accent.

    def covers(self, pattern: str, located: str) -> bool:
        return covers(self.fold(pattern), self.fold(located))

    def within(self, patterns: Iterable[str], located: str) -> bool:
        return any(self.covers(pattern, located) for pattern in patterns)

    def overlap(self, one: str, other: str) -> bool:
        return overlap(self.fold(one), self.fold(other))

    def absolute(self, located: str) -> str:
        if is_outside(located):
            return located
        return self.root if located == "." else posixpath.join(self.root, located.removeprefix("./"))

    def is_temp(self, located: str) -> bool:
        """In the system's temp folder, and neither in the workspace nor a folder that holds it."""
        if not is_outside(located) or self.holds_workspace(located):
            return False
        return any(self._relative(located, temp) or self._relative(located, self._real(temp)) for temp in self.temp)

    def holds_workspace(self, located: str) -> bool:
        """It is the workspace's root or a folder above it."""
        return located == "." or (is_outside(located) and self.covers(located, self._real(self.root)))

    def is_vital(self, located: str) -> bool:
        """It is, or holds, the workspace, the user's home or a whole drive."""
        holds_home = located == "~" or self.covers(located, self.home or "/home")
        return holds_home or self.holds_workspace(located) or _DRIVE_ROOT.fullmatch(located) is not None

    def is_global_config(self, located: str) -> bool:
        """Settings of the user or of the system, as opposed to those of a project."""
        in_home = self.in_home(located)
        if in_home and self.within(_USER_CONFIG, in_home) and not is_client_note(located, self):
            return is_outside(located) or self.root == self.home
        return is_outside(located) and within(_SYSTEM_CONFIG, located.lower())

    def in_home(self, located: str) -> str | None:
        """Its path from the user's home, if it lies there."""
        return self._relative(self.absolute(located), self._real(self.home or "~"))

    def _spelled(self, path: str) -> str:
        path = path.replace("\\", "/")
        if path.startswith("//"):
            path = _DEVICE_PREFIX.sub("", path)
        if self.home and (path == "~" or path.startswith("~/")):
            return self.home + path[1:]
        if self.root[1:2] != ":":
            return path
        path = _IGNORED_ENDING.sub("", path)
        if drive := _GIT_BASH_DRIVE.match(path):
            return f"{drive[1]}:/{path[drive.end() :]}"
        if f"{path}/".startswith("/tmp/") and self.temp:  # Git Bash's name for the user's temp folder.
            return self.temp[0] + path.removeprefix("/tmp")
        if path[:2].upper() == self.root[:2].upper() and not _DRIVE.match(path):
            return path[2:]  # "C:a" is in the drive's current folder.
        return path

    def _real(self, full: str) -> str:
        # Symlinks come first: "link/.." is the folder above the link's target.
        if not full.startswith("~") and "\0" not in full:
            full = self.resolve(full).replace("\\", "/")
        if full[1:2] == ":" and _DRIVE.match(full):
            return full[:2].upper() + posixpath.normpath("/" + full[2:].lstrip("/"))
        if full.startswith("~"):
            return "~" if (rest := posixpath.normpath(full[1:].lstrip("/"))) == "." else f"~/{rest}"
        if full.startswith("//") and not self.root.startswith("//"):
            full = "/" + full.lstrip("/")
        return posixpath.normpath(full)

    def _relative(self, path: str, folder: str) -> str | None:
        prefix = folder.rstrip("/") + "/"
        start = (path + "/")[: len(prefix)]
        return (path[len(prefix) :] or ".") if start == prefix or self.fold(start) == self.fold(prefix) else None


def is_client_note(path: str, place: Place) -> bool:
    """A plan or a memory that an agent's client keeps in the user's home. `path` is located."""
    return is_note(place.fold(place.in_home(path) or "."))
