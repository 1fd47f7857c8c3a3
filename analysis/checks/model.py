"""A check, and what came of one run of it."""

from enum import StrEnum

from batonpass.engine.values import frozen


class Kind(StrEnum):
    TEST = "test"
    LINT = "lint"  # Type checkers too, and tasks such as `make check`.
    BUILD = "build"
    PROGRAM = "program"  # One of the workspace's own.
    OTHER = "other"  # A command that is a check only because a card names it. Its `tool` is the whole command.


@frozen
class Check:
    """The same for all spellings of one check."""

    kind: Kind
    tool: str  # Such as "pytest", "go test", "npm lint" or a script's path.
    cwd: str = "."
    paths: tuple[str, ...] = ()  # Its operands. Without any, it takes all that it finds.
    options: tuple[str, ...] = ()  # Those that may leave something out.
    extras: tuple[str, ...] = ()  # Those that ask for more, such as `-race`.
    imports: tuple[str, ...] = ()  # It is the workspace's program only if one of these modules is the workspace's.

    def covers(self, other: "Check") -> bool:
        """It checks all that `other` does."""
        if (self.tool, self.cwd) != (other.tool, other.cwd) or not set(self.extras) >= set(other.extras):
            return False
        if self.options or self.kind is Kind.PROGRAM:
            return (self.options, self.paths) == (other.options, other.paths)
        return not self.paths or (bool(other.paths) and all(map(self._reaches, other.paths)))

    def _reaches(self, path: str) -> bool:
        if self.tool.startswith("go "):  # A package's folder does not include those below it.
            return any(path == own or (own.endswith("...") and f"{path}/".startswith(own[:-3])) for own in self.paths)
        return any(path == own or path.startswith((f"{own}/", f"{own}::")) for own in self.paths)


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOTHING = "nothing"  # It did not complain, but no test ran.
    UNKNOWN = "unknown"


class Doubt(StrEnum):
    """Why an outcome is unknown."""

    STATUS = "status"  # The host did not tell how the command ended.
    FILTER = "filter"  # A filter or a redirection may have hidden a failure.
    SUMMARY = "summary"  # The status is not the check's own, and the output has no closing summary.
    MIXED = "mixed"  # Another part of the command could have printed the summary.


@frozen
class Counts:
    """Of tests; for a linter or a compiler, `failed` is its errors."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0


@frozen
class Run:
    check: Check
    command: str  # For people.
    outcome: Outcome
    counts: Counts | None = None  # Only where they are those of the whole run.
    doubt: Doubt | None = None
    fault_found: bool = False  # It failed because of what it checked; not because it could not start, say.
    overtaken: bool = False  # A later part of the command changed files.
