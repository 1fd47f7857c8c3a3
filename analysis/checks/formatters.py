"""Which files a formatter or a fixing linter can change."""

import re

from batonpass.analysis.checks.spelling import checks_of, only_formats, program_name, unwrapped
from batonpass.analysis.paths import Place
from batonpass.analysis.shell.model import Command
from batonpass.engine.patterns import regex

ANY_ENDING = ("",)
PYTHON_BLOCK = regex(rb"(```|~~~)[ {]*py", re.I)

_SCRIPTS = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue .svelte .astro .html .htm"
_STYLES = ".css .scss .sass .less .pcss"
_WEB = f"{_SCRIPTS} {_STYLES} .json .jsonc .json5 .graphql .gql"
_ENDINGS = {
    name: tuple(endings.split())
    for names, endings in {
        "ruff black isort autopep8 autoflake yapf": ".py .pyi .ipynb",
        "gofmt goimports": ".go",
        "rustfmt": ".rs",
        "biome": _WEB,
        "stylelint": f"{_STYLES} {_SCRIPTS}",
        # These two with their usual plugins.
        "eslint": f"{_WEB} .md .mdx .yaml .yml",
        "prettier": f"{_WEB} .md .mdx .markdown .yaml .yml .hbs .handlebars .webmanifest rc .php .xml .toml .sol",
    }.items()
    for name in names.split()
}
_SKIP_IGNORED = ("ruff", "black", "prettier")
_OTHER_IGNORES = regex(r"--(no-respect-gitignore|ignore-path|exclude)\b")


def formatted_endings(command: Command, path: str, place: Place) -> tuple[str, ...] | None:
    """The endings of the files that can change under a bulk path, if only formatters and fixing linters write it."""
    endings: list[str] = []
    for part in command.parts:
        if path in part.writes:
            name = program_name(unwrapped(part.program or ("",))[0])
            if not (name in _ENDINGS or name == "clang-format" or only_formats(part) or checks_of(part, place)):
                return None
            takes_others = any(word.startswith(("--include", "--ext=", "--plugin")) for word in part.program)
            endings += ANY_ENDING if takes_others or "--ext" in part.program else _ENDINGS.get(name, ANY_ENDING)
    return ANY_ENDING if "" in endings else tuple(dict.fromkeys(endings)) or None


def skips_ignored(command: Command, path: str) -> bool:
    """Its formatters leave alone what git ignores. They need not, in a folder that they are given by name."""
    return path == "." and all(
        name in _SKIP_IGNORED and not any(map(_OTHER_IGNORES.match, args)) for name, *args in _writers(command, path)
    )


def formats_python_blocks(command: Command, path: str) -> bool:
    """Beside the files with its endings, `ruff format` changes Markdown that holds a `PYTHON_BLOCK`."""
    return any(name == "ruff" and "format" in args for name, *args in _writers(command, path))


def _writers(command: Command, path: str) -> list[list[str]]:
    programs = (unwrapped(part.program or ("",)) for part in command.parts if path in part.writes)
    return [[program_name(name), *args] for name, *args in programs]
