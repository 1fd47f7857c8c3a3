"""Programs that create, copy, move and delete files."""

import posixpath

from batonpass.analysis.shell.call import Invocation, Options, Output, read_options, table
from batonpass.analysis.shell.effects import is_file
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.quoting import unless_home
from batonpass.analysis.shell.unknown import filled, known_start
from batonpass.engine.patterns import regex
from batonpass.engine.values import frozen

_MODE_AS_OPTION = regex(r"-[rwxXst]+(,.*)?")


@frozen
class Writer:
    """It writes each of its operands."""

    valued: str = ""

    def __call__(self, call: Invocation) -> None:
        call.effects.write(read_options(call.literal_args, self.valued).operands, call.cwd)


def _remove(call: Invocation) -> None:
    args = call.args if call.name in ("rimraf", "trash") else call.literal_args  # These two expand globs themselves.
    options = read_options(args, "-n -s" if call.name == "shred" else "")
    recursive = options.has("-r -R --recursive") or call.name in ("rimraf", "trash", "trash-put")
    call.effects.delete(options.operands, call.cwd, recursive=recursive)
    if not options.operands:
        call.effects.run()


def _tee(call: Invocation) -> None:
    options = read_options(call.literal_args)
    call.effects.write(options.operands, call.cwd, append=options.has("-a --append"))
    call.outcome = Output(call.stdin.output, call.stdin.is_listing)


def _ends(call: Invocation, options: Options) -> tuple[list[str], list[str]]:
    """The sources of a copy or a move, and where they arrive."""
    folder = options.value("-t --target-directory")
    sources, target = (options.operands, folder) if folder else (options.operands[:-1], "".join(options.operands[-1:]))
    if not sources:
        call.effects.run()
    return sources, arrivals(call, sources, target, into=bool(folder), onto=options.has("-T --no-target-directory"))


def arrivals(call: Invocation, sources: list[str], target: str, *, into: bool = False, onto: bool = False) -> list[str]:
    if onto or not (into or len(sources) > 1 or "*" in "".join(sources).replace("[*]", "") or call.is_folder(target)):
        return [target] if sources else []
    return [posixpath.join(target, _last_name(source)) for source in sources]


def _last_name(path: str) -> str:
    name = posixpath.basename(path.replace("\\", "/").rstrip("/"))
    return name if name.count("\0") % 2 == 0 else "\0" + name  # The cut fell inside an unknown stretch.


def _copy(call: Invocation) -> None:
    options = read_options(call.literal_args, "-t -S --target-directory" + " -m -o -g" * (call.name == "install"))
    if call.name == "install" and options.has("-d --directory"):
        call.effects.write(options.operands, call.cwd)
        return
    sources, targets = _ends(call, options)
    call.effects.read(sources, call.cwd)
    # A plain `cp` writes through a link, unless what it copies is a link too.
    replaces = call.name == "install" or options.has("--remove-destination -s --symbolic-link -l --link -b --backup")
    call.effects.write(targets, call.cwd, follow=not replaces or targets == ["/dev/null"])
    if options.has("-a --archive -d -P --no-dereference -r -R --recursive"):
        call.effects.write(filter(is_file, targets), call.cwd, follow=False)
    call.effects.edit(
        [target for target in targets if posixpath.basename(target) in (".", "*")], call.cwd, folders=True
    )


def move(call: Invocation) -> None:
    options = read_options(call.literal_args, "-t -S --target-directory")
    sources, targets = _ends(call, options)
    if options.operands[-1:] == ["/dev/null"]:
        call.effects.delete(sources, call.cwd, recursive=True)
    else:
        call.effects.move_away(sources, call.cwd)
        call.effects.write(targets, call.cwd, follow=False)


def _link(call: Invocation) -> None:
    options = read_options(call.literal_args, "-t -S --target-directory")
    if len(options.operands) == 1 and not options.has("-t --target-directory"):
        options.operands.append(".")
    if options.has("-n -h --no-dereference"):
        options.given.append(("-T", ""))
    call.effects.write(_ends(call, options)[1], call.cwd, follow=False)


def _change_mode(call: Invocation) -> None:
    options = read_options(call.literal_args, "--reference --from")
    mode_is_option = options.has("--reference") or any(map(_MODE_AS_OPTION.fullmatch, call.args[:2]))
    mode_is_option &= "--" not in call.args[:1]
    targets = options.operands[not mode_is_option :]
    if options.has("-R --recursive"):
        call.effects.edit(targets, call.cwd, folders=True)
    elif not call.effects.write(targets, call.cwd, follow=not options.has("-h --no-dereference")):
        call.effects.run()


def _dd(call: Invocation) -> None:
    call.effects.read([arg[3:] for arg in call.args if arg.startswith("if=")], call.cwd)
    call.effects.write([arg[3:] for arg in call.args if arg.startswith("of=")], call.cwd)
    if any("=" not in known_start(arg) for arg in call.args):
        call.effects.run()


def _split(call: Invocation) -> None:
    options = read_options(call.literal_args, "-a -b -C -l -n -t")
    call.effects.write([(options.operands[1:] or ["x"])[0] + "?*"], call.cwd)
    if options.has("--filter"):
        call.effects.run()


def _sync(call: Invocation) -> None:
    valued = "-e -f --exclude --include --filter --rsh" if call.name == "rsync" else "-P -i -o -F"
    options = read_options([unless_home(arg) for arg in call.args], valued)
    *sources, target = options.operands or [""]
    call.effects.run()
    if not sources or (call.name == "rsync" and options.has("-n --dry-run")):
        return
    if options.has("--remove-source-files"):
        call.effects.move_away(sources, call.cwd)
    deletes = any(name.startswith("--del") for name, _ in options.given)
    if ":" in filled(target, "host")[2:]:  # On another machine.
        if deletes:
            call.effects.risk(Hazard.DATA)
        return
    contents = [source + "." if source.endswith("/") else source.rpartition(":")[2] for source in sources]
    targets = arrivals(call, contents, target, into=any(source.endswith("/") for source in sources))
    if deletes:
        call.effects.delete(targets, call.cwd)
    call.effects.write(targets, call.cwd, follow=call.name == "scp")
    call.effects.edit([path for path in targets if path.endswith("/.")], call.cwd, folders=True)


PROGRAMS = table(
    {
        "rm rmdir unlink shred rimraf trash trash-put": _remove,
        "mkdir mkfifo": Writer("-m --mode"),
        "touch": Writer("-d -r -t --date --reference"),
        "truncate fallocate": Writer("-s -r -l -o --size --reference --length"),
        "tee sponge": _tee,
        "cp install": _copy,
        "mv": move,
        "ln": _link,
        "chmod chown chgrp": _change_mode,
        "dd": _dd,
        "split": _split,
        "rsync scp": _sync,
    }
)
