"""What a call is about. The result of one call stands for all others on its subject."""

from collections.abc import Callable

from batonpass.engine.text import digest
from batonpass.machines.events import Call
from batonpass.machines.shell.model import Part

MAX_PARTS = 8


def subject_of(call: Call) -> str:
    """An edit that was refused is made good by any edit of that file; a command, by any spelling of it."""
    if call.edit:
        return file_subject(call.command.writes[0])
    return " ".join(map(_mark, call.command.parts[-MAX_PARTS:])) or call.key


def file_subject(path: str) -> str:
    return digest("file", path)


def proven_by(call: Call) -> Callable[[str], bool]:
    """Whether the call's success is a subject's, as that of `ruff check && pytest` is `pytest`'s."""
    own, proven = subject_of(call), {_mark(part) for part in call.command.parts if part.proven}
    return lambda subject: subject == own or proven.issuperset(subject.split())


def _mark(part: Part) -> str:
    return digest(part.cwd, *part.words)[:8]
