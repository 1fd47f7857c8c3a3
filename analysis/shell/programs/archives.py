"""Programs that pack, unpack and download."""

import posixpath

from batonpass.analysis.shell import services
from batonpass.analysis.shell.call import Invocation, read_options, table
from batonpass.engine.patterns import regex

_SUFFIXES = {"gzip": ".gz", "gunzip": ".gz", "bzip2": ".bz2", "bunzip2": ".bz2", "xz": ".xz", "unxz": ".xz"}
_AROUND_PATH = regex(r"^\w+://[^/]*|[?#].*")


def _unpack_into(call: Invocation, folder: str) -> None:
    call.effects.write_somewhere()
    if call.folder(folder) != ".":  # "Somewhere in the workspace" says nothing.
        call.effects.write([folder], call.cwd)


def _tar(call: Invocation) -> None:
    args = list(call.args)
    if args and not args[0].startswith("-"):  # In `tar cfz a.tgz`, the values follow all the letters.
        values = iter(args[1:])
        args = [word for key in args[0] for word in (f"-{key}", *([next(values, "")] if key in "fCTX" else []))]
        args += values
    options = read_options(args, "-f -C -T -X -I --file --directory --exclude --files-from")
    archive = options.values("-f --file")
    if options.has("-I -F -g --use-compress-program --to-command --checkpoint-action --index-file"):
        call.effects.run()
    if options.has("--remove-files"):
        call.effects.delete(options.operands, call.folder(options.value("-C --directory", ".")))
    if options.has("-c -r -u -A --create --append --update --delete --concatenate"):
        call.effects.write(archive, call.cwd)
    elif options.has("-t -d -O --list --diff --compare --to-stdout"):
        call.effects.read(archive, call.cwd)
    else:
        _unpack_into(call, options.value("-C --directory", "."))


def _unzip(call: Invocation) -> None:
    options = read_options(call.args, "-d -P")
    if options.has("-l -t -p -c -v -z -Z"):
        call.effects.read(options.operands[:1], call.cwd)
    else:
        _unpack_into(call, options.value("-d", "."))


def _zip(call: Invocation) -> None:
    options = read_options(call.args, "-P -x -i")
    if not call.effects.write(options.operands[:1], call.cwd):
        call.effects.run()
    if options.has("-m --move"):
        call.effects.delete(options.operands[1:], call.cwd)


def _compress(call: Invocation) -> None:
    options = read_options(call.args, "-S -T")
    files, suffix = options.operands, options.value("-S", _SUFFIXES[call.name])
    if options.has("-c -l -t --stdout --to-stdout --list --test"):
        call.effects.read(files, call.cwd)
        return
    if options.has("--files --files0"):
        call.effects.write_somewhere()
    unpacks = "un" in call.name or options.has("-d --decompress")
    call.effects.write(
        [file.removesuffix(suffix) if unpacks else file + suffix for file in files], call.cwd, follow=False
    )
    if not options.has("-k --keep"):
        call.effects.move_away(files, call.cwd)


def _file_names(urls: list[str], folder: str) -> list[str]:
    paths = (_AROUND_PATH.sub("", url) for url in urls)
    return [posixpath.join(folder, posixpath.basename(path) or "index.html") for path in paths]


def _curl(call: Invocation) -> None:
    logs = "-D -c --dump-header --cookie-jar --trace --trace-ascii --stderr"
    sends = "-X -d -F -T --request --data --data-raw --data-binary --data-urlencode --form --json --upload-file"
    others = "-H -u -A -e -b -m -w -x -r -C -K --header --user --max-time --connect-timeout --retry --write-out"
    options = read_options(call.args, f"-o --output {logs} {sends} {others} --output-dir")
    folder = options.value("--output-dir")
    files = [posixpath.join(folder, file) for file in options.values("-o --output")] + options.values(logs)
    if options.has("-O --remote-name --remote-name-all"):
        files += _file_names(options.operands, folder)
    services.judge(call)
    if not call.effects.write(files, call.cwd) and not options.has(sends):
        call.effects.waits = True


def _wget(call: Invocation) -> None:
    outputs = "-O --output-document"
    logins = " ".join(f"--{service}user --{service}password" for service in ("", "http-", "ftp-", "proxy-"))
    valued = f"{outputs} {logins} -o -a -P -T -t -U -i --directory-prefix --timeout --tries --header"
    options = read_options(call.args, valued)
    services.judge(call)
    call.effects.write(options.values("-o -a"), call.cwd)
    if options.has("-r -m -i --recursive --mirror"):
        _unpack_into(call, options.value("-P --directory-prefix", "."))
    elif not options.has("--spider"):
        named = options.values(outputs) or _file_names(options.operands, options.value("-P --directory-prefix"))
        call.effects.write(named, call.cwd)


PROGRAMS = table(
    {"tar bsdtar": _tar, "unzip": _unzip, "zip": _zip, " ".join(_SUFFIXES): _compress, "curl": _curl, "wget": _wget}
)
