"""Programs that rewrite files where they are: patches, one-liners and formatters."""

import posixpath

from batonpass.analysis.shell import services
from batonpass.analysis.shell.call import Invocation, names, read_options, table
from batonpass.analysis.shell.patches import patch_changes
from batonpass.analysis.shell.unknown import is_known
from batonpass.engine.values import frozen


def apply_changes(
    call: Invocation, patch: str | None, cwd: str, strip: int | None = None, *, reverse: bool = False
) -> None:
    changes = patch_changes(patch or "", strip)
    if not changes:
        call.effects.write_somewhere()
    for change in changes:
        if change.action == ("add" if reverse else "delete"):
            call.effects.delete([change.path], cwd)
        elif change.moved_to:
            call.effects.move_away([change.path], cwd)
            call.effects.write([change.moved_to], cwd)
        else:
            call.effects.write([change.path], cwd)


def strip_count(value: str) -> int | None:
    return int(value[:4]) if value.isdecimal() else None


def _apply_patch(call: Invocation) -> None:
    apply_changes(call, call.args[0] if call.args else call.stdin.output, call.cwd)


def _patch(call: Invocation) -> None:
    options = read_options(call.args, "-p -i -d -o -r -F -z --strip --input --directory --output")
    cwd = call.folder(options.value("-d --directory", "."))
    if options.has("--dry-run"):
        return
    if named := options.values("-o --output") or options.operands[:1]:
        call.effects.write(named, cwd)
    else:
        text = None if options.has("-i --input") else call.stdin.output
        apply_changes(call, text, cwd, strip_count(options.value("-p --strip")), reverse=options.has("-R --reverse"))


def _one_liner(call: Invocation) -> None:
    options = read_options(call.args, "-e -E -I -r", glued="-i -M -m -F -x", in_order=True)
    services.judge(call)
    if options.has("-i"):
        call.effects.edit(options.operands[not options.has("-e -E") :], call.cwd, follow=False)


def _rename(call: Invocation) -> None:
    options = read_options(call.args, "-e")
    if not options.has("-n --no-act --dry-run"):
        call.effects.write_somewhere()
        is_expression = "".join(options.operands[:1]).startswith(("s/", "y/", "s|", "s#"))
        call.effects.move_away(options.operands[0 if options.has("-e") else 1 if is_expression else 2 :], call.cwd)


@frozen
class Formatter:
    """It rewrites the files and folders that it is given."""

    only_with: str = ""  # If any are listed, it needs one of these options or subcommands to write.
    subcommands: str = ""
    valued: str = ""
    default: tuple[str, ...] = ()  # What it rewrites if it is given nothing.

    def __call__(self, call: Invocation) -> None:
        options = read_options(call.args, f"{_FORMATTER_VALUED} {self.valued}")
        call.effects.run()
        targets = [word for word in options.operands if word not in names(self.subcommands) and not word.isdigit()]
        asked = not self.only_with or not names(self.only_with).isdisjoint(call.args)
        if asked and not options.has(_ONLY_PRINTS) and ("-c", "") not in options.given:
            for target in targets or self.default:
                is_folder = call.is_folder(target) or (is_known(target) and not posixpath.splitext(target)[1])
                call.effects.edit([target], call.cwd, folders=is_folder)


_ONLY_PRINTS = "--check --check-only --diff --dry-run -h --help --stdin-filename --stdin-file-path"
_FORMATTER_VALUED = """
    -t --line-length --max-line-length --target-version --config --exclude --extend-exclude --select --extend-select
    --ignore --ignore-path --profile --ext --rule --format --output-format --parser --tab-width --print-width --style
    --edition --log-level --cache-location --max-warnings
"""


PROGRAMS = table(
    {
        "apply_patch applypatch": _apply_patch,
        "patch": _patch,
        "perl ruby": _one_liner,
        "rename": _rename,
        "black isort rustfmt dos2unix unix2dos": Formatter(),
        "ruff": Formatter("format --fix --fix-only", subcommands="format check", default=(".",)),
        "biome": Formatter("--write --fix", subcommands="format check lint", default=(".",)),
        "prettier gofmt goimports": Formatter("-w --write"),
        "eslint stylelint": Formatter("--fix", valued="-c"),
        "autopep8 autoflake yapf clang-format": Formatter("-i -ir -ri --in-place"),
    }
)
