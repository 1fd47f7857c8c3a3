"""Which files a formatter or a fixing linter can change."""

from batonpass.analysis.checks.spelling import checks_of, only_formats, program_name, unwrapped
from batonpass.analysis.paths import Place
from batonpass.analysis.shell.model import Command

ANY_ENDING = ("",)
_ENDINGS = {
    **dict.fromkeys(("ruff", "black", "isort"), (".py", ".pyi", ".ipynb")),
    **dict.fromkeys(("gofmt", "goimports"), (".go",)),
}


def formatted_endings(command: Command, path: str, place: Place) -> tuple[str, ...] | None:
    """The endings of the files that can change under a bulk path, if only formatters and fixing linters write it."""
    writers = [part for part in command.parts if path in part.writes]
    if not (writers and all(only_formats(part) or checks_of(part, place) for part in writers)):
        return None
    names = (program_name(unwrapped(part.program)[0]) for part in writers)
    endings = tuple(dict.fromkeys(ending for name in names for ending in _ENDINGS.get(name, ANY_ENDING)))
    return ANY_ENDING if "" in endings else endings
