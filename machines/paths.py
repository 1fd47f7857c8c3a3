"""Where a path lies, and what kind of file it names.

A *located* path is what `Place.locate` returns: relative to the workspace when inside it ("." for the root),
else absolute, always with forward slashes. It may be a glob. Everything else here takes located paths.
"""

import posixpath
import re
import unicodedata
from collections.abc import Callable, Iterable
from fnmatch import fnmatchcase
from functools import lru_cache

from attrs import frozen

_ABSOLUTE = re.compile(r"/|[A-Za-z]:(/|$)|~(/|$)")
_DRIVE = re.compile(r"[A-Za-z]:(/|$)")
_GIT_BASH_DRIVE = re.compile(r"/([A-Za-z])(/|$)")
_WILDCARD = re.compile(r"[*?]|\[[^/\[\]]+\]")
_BRACES = re.compile(r"\{([^{},]*,[^{}]*)\}")
_FILE_SUFFIX = re.compile(r".\.[A-Za-z]{2}\w*$")
_MAX_ALTERNATIVES = 64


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

    def locate(self, path: str, cwd: str = ".", *, follow: bool = True) -> str:
        """Without `follow`, a path that is itself a symlink names the link, as it does for `rm`."""
        full = self._spelled(path)
        if not is_outside(full):
            full = posixpath.join(self.absolute(self._spelled(cwd)), full)
        folder, name = posixpath.split(full)
        if follow or name in ("", ".", "..") or not folder:
            full = self._real(full)
        else:
            full = posixpath.join(self._real(folder), name)
        return _relative(full, self.root) or _relative(full, self._real(self.root)) or full

    def absolute(self, located: str) -> str:
        if is_outside(located):
            return located
        return self.root if located == "." else posixpath.join(self.root, located)

    def is_temp(self, located: str) -> bool:
        """In the system's temp folder, and neither in the workspace nor a folder that holds it."""
        if not is_outside(located) or self.holds_workspace(located):
            return False
        return any(_relative(located, temp) or _relative(located, self._real(temp)) for temp in self.temp)

    def holds_workspace(self, located: str) -> bool:
        """It is the workspace's root or a folder above it."""
        return located == "." or (is_outside(located) and covers(located, self._real(self.root)))

    def is_global_config(self, located: str) -> bool:
        """Settings of the user or of the system, as opposed to those of a project."""
        full = self.absolute(located)
        in_home = _relative(full, self._real(self.home or "~"))
        if in_home and within(_USER_CONFIG, in_home):
            return is_outside(located) or self.root == self.home
        return is_outside(located) and within(_SYSTEM_CONFIG, full.lower())

    def _spelled(self, path: str) -> str:
        path = path.replace("\\", "/").removeprefix("//?/")
        if self.home and (path == "~" or path.startswith("~/")):
            return self.home + path[1:]
        if _DRIVE.match(self.root) and (drive := _GIT_BASH_DRIVE.match(path)):
            return f"{drive[1]}:/{path[drive.end() :]}"
        return path

    def _real(self, full: str) -> str:
        # Symlinks come first: "link/.." is the folder above the link's target.
        if not full.startswith("~") and "\0" not in full:
            full = self.resolve(full).replace("\\", "/")
        if _DRIVE.match(full):
            return full[:2].upper() + posixpath.normpath("/" + full[2:].lstrip("/"))
        if full.startswith("~"):
            return "~" if (rest := posixpath.normpath(full[1:].lstrip("/"))) == "." else f"~/{rest}"
        if full.startswith("//") and not self.root.startswith("//"):
            full = "/" + full.lstrip("/")
        return posixpath.normpath(full)


def _relative(path: str, folder: str) -> str | None:
    prefix = folder.rstrip("/") + "/"
    start = (path + "/")[: len(prefix)]
    if start == prefix or (_DRIVE.match(prefix) and start.lower() == prefix.lower()):
        return path[len(prefix) :] or "."
    return None


def is_outside(path: str) -> bool:
    return _ABSOLUTE.match(path) is not None


def is_glob(path: str) -> bool:
    return _WILDCARD.search(path) is not None


# Patterns


def covers(pattern: str, path: str) -> bool:
    """All that `path` can name lies in `pattern`: a file, a folder or a glob. A bare `*.md` matches at any depth."""
    if is_outside(pattern.replace("\\", "/")) != is_outside(path):
        return False
    wanted = [("**", *names) if len(names) == 1 and "*" in names[0] else names for names in _spellings(pattern)]
    return all(any(_starts_with(names, prefix) for prefix in wanted) for names in _spellings(path))


def within(patterns: Iterable[str], path: str) -> bool:
    return any(covers(pattern, path) for pattern in patterns)


def overlap(a: str, b: str) -> bool:
    """Some file could lie in both. When two globs leave that in doubt, they overlap."""
    if is_outside(a) != is_outside(b):
        return False
    return covers(a, b) or covers(b, a) or any(_meet(x, y) for x in _spellings(a) for y in _spellings(b))


@lru_cache(maxsize=4096)
def _spellings(pattern: str) -> tuple[tuple[str, ...], ...]:
    """The names along a pattern, once for each choice in its `{a,b}` groups."""
    pending, done = [pattern.replace("\\", "/")], list[str]()
    while pending:
        text = pending.pop()
        group = _BRACES.search(text)
        if group and len(pending) + len(done) < _MAX_ALTERNATIVES:
            pending += [text[: group.start()] + choice + text[group.end() :] for choice in group[1].split(",")]
        else:
            done.append(text)
    return tuple(tuple(name for name in text.split("/") if name not in ("", ".")) for text in done)


def _starts_with(names: tuple[str, ...], prefix: tuple[str, ...]) -> bool:
    reached = {0}  # How many of `names` the pattern so far can have used up.
    for wanted in prefix:
        if wanted == "**":
            reached = set(range(min(reached), len(names) + 1))
        else:
            reached = {at + 1 for at in reached if at < len(names) and _name_covers(wanted, names[at])}
        if not reached:
            return False
    return True


def _name_covers(wanted: str, name: str) -> bool:
    if wanted in (name, "*"):  # Equality first: "[id]" is also a real folder name.
        return True
    if name == "**" or not is_glob(wanted) or ("*" in name and ("?" in wanted or "[" in wanted)):
        return False
    return fnmatchcase(name, wanted)


def _meet(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    a, b = _with_contents(a, b), _with_contents(b, a)
    pending, seen = [(0, 0)], set[tuple[int, int]]()
    while pending:
        i, j = at = pending.pop()
        if at in seen or i > len(a) or j > len(b):
            continue
        seen.add(at)
        if "**" in a[i : i + 1] + b[j : j + 1]:
            pending += [(i + 1, j), (i, j + 1)]
        elif i < len(a) and j < len(b) and _names_meet(a[i], b[j]):
            pending.append((i + 1, j + 1))
    return (len(a), len(b)) in seen


def _with_contents(names: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    # Any name may be a folder, but "**/*.pyc" should not be found inside "settings.json".
    return names if names and "**" in other and _FILE_SUFFIX.search(names[-1]) else (*names, "**")


def _names_meet(a: str, b: str) -> bool:
    if not (is_glob(a) and is_glob(b)):
        return _name_covers(a, b) or _name_covers(b, a)
    x, y = _WILDCARD.split(a), _WILDCARD.split(b)
    return (x[0].startswith(y[0]) or y[0].startswith(x[0])) and (x[-1].endswith(y[-1]) or y[-1].endswith(x[-1]))


# Kinds of file


def _any_of(globs: str) -> re.Pattern[str]:
    return re.compile("|".join(re.escape(glob).replace(r"\*", ".*") for glob in globs.split()), re.IGNORECASE)


_MANIFESTS = {
    lockfile: tuple(manifests.split())
    for manifests, lockfiles in {
        "package.json": "package-lock.json npm-shrinkwrap.json yarn.lock pnpm-lock.yaml bun.lock bun.lockb",
        "pyproject.toml": "uv.lock poetry.lock pdm.lock pylock.toml",
        "pixi.toml pyproject.toml": "pixi.lock",
        "deno.json deno.jsonc": "deno.lock",
        "build.gradle build.gradle.kts": "gradle.lockfile",
        "Pipfile": "Pipfile.lock",
        "Cargo.toml": "Cargo.lock",
        "go.mod": "go.sum",
        "go.work": "go.work.sum",
        "Gemfile": "Gemfile.lock",
        "Podfile": "Podfile.lock",
        "Package.swift": "Package.resolved",
        "composer.json": "composer.lock",
        "flake.nix": "flake.lock",
        "mix.exs": "mix.lock",
        "pubspec.yaml": "pubspec.lock",
    }.items()
    for lockfile in lockfiles.split()
}
_CACHES = _any_of("""
    __pycache__ *.pyc *.pyo *.py[co] *.py[cod] .pytest_cache .mypy_cache .ruff_cache .hypothesis .import_linter_cache
    .pytype .cache .parcel-cache .sass-cache .turbo .eslintcache .stylelintcache *.tsbuildinfo .gradle
    .ipynb_checkpoints .coverage .DS_Store
""")
_BUILD_FOLDERS = _any_of("""
    node_modules *.egg-info .eggs .tox .nox htmlcov .nyc_output .next .nuxt .svelte-kit _build CMakeFiles cmake-build-*
""")
_BUILD_FOLDERS_OUTSIDE_SOURCE = _any_of("build dist target out obj coverage tmp temp .tmp")
_SOURCE_FOLDERS = _any_of("src lib app pkg internal cmd scripts tools test tests .git")
_TEMP_FILES = _any_of("*.tmp *.temp *.swp *.swo *~ *.bak *.orig *.rej *.o *.class .coverage.* nohup.out Thumbs.db")
_CONFIG = _any_of("""
    .env .env.* *.env .*rc .*rc.json .*rc.js .editorconfig .gitconfig .gitignore .gitattributes .gitmodules
    *.toml *.yaml *.yml *.ini *.cfg *.conf *.config *.config.* *.properties *.plist *.tfvars *.tfstate
    config config.* settings.* *config*.json *settings*.json package.json composer.json deno.json .mcp.json
    go.mod pom.xml Gemfile Pipfile requirements*.txt Dockerfile
""")
_DATABASES = _any_of("*.db *.db3 *.db-wal *.sqlite *.sqlite3 *.sqlite-wal *.duckdb *.mdb *.accdb *.rdb *.mdf *.ibd")
_CODE = _any_of("""
    *.py *.pyi *.pyx *.ipynb *.js *.jsx *.mjs *.cjs *.ts *.tsx *.mts *.vue *.svelte *.html *.css *.scss *.less
    *.c *.h *.cc *.cpp *.cxx *.hpp *.m *.mm *.rs *.go *.zig *.java *.kt *.kts *.scala *.groovy *.gradle *.clj
    *.cs *.fs *.csproj *.swift *.dart *.rb *.php *.pl *.lua *.r *.jl *.ex *.exs *.erl *.hs *.ml *.sql *.proto *.tf
    *.sh *.bash *.zsh *.fish *.ps1 *.psm1 *.bat *.cmd *.vbs *.json *.jsonc *.xml *.nix *.cmake *.mk
    Makefile CMakeLists.txt Justfile Rakefile Jenkinsfile Dockerfile.*
""")
_HOOK_SETTINGS = ("**/.claude/settings*.json", "**/.mcp.json", "**/.codex", "**/.gemini/settings.json")
_USER_CONFIG = (
    ".{bashrc,bash_profile,bash_login,bash_aliases,profile,zshrc,zshenv,zprofile,zlogin,cshrc,pam_environment}",
    ".{gitconfig,git-credentials,npmrc,yarnrc,pypirc,condarc,netrc,gemrc,curlrc,wgetrc,vimrc,inputrc,tmux.conf}",
    ".{config,ssh,gnupg,aws,kube,docker,pip,claude.json,codex,cargo/config*,m2/settings.xml}",
    ".{claude,gemini}/settings*.json",
    "Library/{LaunchAgents,Preferences}",
    "Documents/*PowerShell/*rofile.ps1",
)
_SYSTEM_CONFIG = ("/{etc,private/etc,usr/local/etc,boot,proc/sys,sys,var/spool/cron,library/launch*}", "/?:/windows")


def manifests_of(path: str) -> tuple[str, ...]:
    """For a lockfile, the manifests beside it that it may follow."""
    folder, name = posixpath.split(path)
    return tuple(posixpath.join(folder, manifest) for manifest in _MANIFESTS.get(name, ()))


def is_cache(path: str) -> bool:
    """Bytecode, or what a tool keeps for its own next run."""
    return any(_CACHES.fullmatch(name) for name in path.split("/"))


def is_disposable(path: str) -> bool:
    """A temp file, or in a build or cache folder. For the system's temp folder, see `Place.is_temp`."""
    names = path.split("/")
    if is_cache(path) or _TEMP_FILES.fullmatch(names[-1]):
        return True
    if is_outside(path):
        return False
    in_source = False  # "src/build" is more likely a package than a product.
    for name in names:
        if _BUILD_FOLDERS.fullmatch(name) or (not in_source and _BUILD_FOLDERS_OUTSIDE_SOURCE.fullmatch(name)):
            return True
        in_source = in_source or _SOURCE_FOLDERS.fullmatch(name) is not None
    return False


def is_config_or_database(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_CONFIG.fullmatch(name) or _DATABASES.fullmatch(name))


def is_code_or_config(path: str) -> bool:
    name = posixpath.basename(path)
    return bool(_CODE.fullmatch(name) or _CONFIG.fullmatch(name)) or name in _MANIFESTS


def is_hook_settings(path: str) -> bool:
    """A file that tells an agent's host which hooks and servers to run, in the workspace or in the user's home."""
    return within(_HOOK_SETTINGS, "./" + path)


_UNSAFE_IN_NAME = re.compile(r'[\s<>:"/\\|?*]+')
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com[0-9¹²³]|lpt[0-9¹²³])(\.|$)", re.IGNORECASE)
_MAX_NAME_BYTES = 200  # Of the 255 that file systems allow; callers add a prefix and a suffix.


def safe_name(text: str, limit: int = 80) -> str:
    """One file name of at most `limit` characters that every system accepts."""
    visible = "".join(c if c.isprintable() else " " for c in unicodedata.normalize("NFC", text.strip()[: limit * 4]))
    name = _UNSAFE_IN_NAME.sub("_", visible)[:limit].encode()[:_MAX_NAME_BYTES].decode(errors="ignore").strip(".")
    return (f"_{name}"[:limit].rstrip(".") if _WINDOWS_DEVICE.match(name) else name) or "_"
