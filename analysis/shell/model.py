"""What is known about a shell command once it is parsed, and how large one may be before it is refused."""

from enum import IntEnum, StrEnum

from batonpass.engine.errors import InputError
from batonpass.engine.values import frozen


class CallClass(IntEnum):
    """Ordered from harmless to worst."""

    READ = 0
    RUN = 1
    WRITE = 2
    RISKY = 3
    FORBIDDEN = 4


class Hazard(StrEnum):
    DELETE = "delete"
    REVERT = "revert"  # Throws away uncommitted changes to paths.
    MOVE = "move"  # Of a config or database file.
    GIT = "git"  # Pushes, or rewrites or drops history.
    GLOBAL = "global"  # Global config or the system environment.
    BULK = "bulk"  # Edits many files at the workspace root.
    DISK = "disk"
    PUBLISH = "publish"  # A package, an image or a release.
    DEPLOY = "deploy"
    MERGE = "merge"  # Of a pull request.
    DATA = "data"  # Drops or overwrites data.
    DESTROY = "destroy"  # Of infrastructure.
    REMOTE = "remote"  # Any other change on a remote service.
    GUARD = "guard"  # A module that the policy loads.
    WORKTREE = "worktree"  # Deletes the folder of another worktree of the repository.
    STRAY = "stray"  # Changes the main checkout from a worktree.
    DECLARED = "declared"  # An application says so of its own tool.


@frozen
class Risk:
    hazard: Hazard
    paths: tuple[str, ...] = ()  # Empty when they cannot all be known.
    forbidden: bool = False


CAPTURED = "$"  # As a part's output: the shell takes it, as in `$(…)`.
SOMEWHERE = ""  # As a path that a part writes: it cannot be known.


@frozen
class Part:
    """One simple command, without wrappers (`env`, `sudo`, `timeout`), quotes and redirections."""

    words: tuple[str, ...]
    cwd: str = "."
    proven: bool = True  # If the whole command succeeded, so did this part.
    launched: tuple[str, ...] = ()  # The command that it starts, if it is one such as `uv run` or `npx`.
    runs: bool = False  # Its effects are unknown.
    writes: tuple[str, ...] = ()
    stdin: str = ""  # A file, or "|" and the number of a pipe. Empty for the call's own.
    stdout: str = ""  # The same, or CAPTURED.
    hides_errors: bool = False  # Its standard error goes to a file of its own, or nowhere.
    status_echo: str = ""  # If the next command prints its status: that text, with "$?" in it.
    variables: tuple[str, ...] = ()  # Those set for it that add options, such as `PYTEST_ADDOPTS=-x`.
    is_check: bool = False  # The policy says so.

    @property
    def program(self) -> tuple[str, ...]:
        """The words of what really runs."""
        return self.launched or self.words


@frozen
class Command:
    """Paths are in the form that `Place.locate` gives, and may be globs."""

    kind: CallClass
    parts: tuple[Part, ...] = ()  # `cd` is folded into `cwd`.
    reads: tuple[str, ...] = ()  # Files that its reading parts name.
    writes: tuple[str, ...] = ()  # Known paths that it changes, the deleted and moved ones included.
    appends: tuple[str, ...] = ()  # Those of `writes` that it only appends to.
    bulk: tuple[str, ...] = ()  # Folders or globs whose files it edits wholesale.
    risks: tuple[Risk, ...] = ()
    runs: bool = False  # Some part has unknown effects.
    waits: bool = False  # It sleeps, or polls something outside.
    may_answer_no: bool = False  # Exit status 1 is an answer, as from `grep`, `diff` or `test`.
    cannot_fail: bool = False  # Its status is 0 whatever it finds, as that of `pytest || true`.
    may_be_cut_short: bool = False  # `timeout` may end a part of it, or one goes on in the background.
    speaks_for_user: bool = False  # It runs one of batonpass's commands that only the user may.
    wrappers: tuple[str, ...] = ()  # The names of those that its parts are without, such as `sudo`.


MAX_CHARACTERS = 1_000_000
MAX_TOKENS = 10_000  # Words and operators. Plain text in quotes or in a heredoc is free.
MAX_DEPTH = 32
MAX_WORK = 2_000_000  # Characters of words, once variables, loops and nested scripts are expanded.


def too_large(what: str) -> InputError:
    return InputError(f"command: {what}; put the script in a file and run that")


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise too_large(f"nested more than {MAX_DEPTH} levels deep")
