"""The PowerShell and cmd spellings. Their simple commands are close enough to bash's for its parser."""

import base64
import re
from itertools import dropwhile

from batonpass.analysis.shell import services
from batonpass.analysis.shell.call import Invocation, Program, names, table
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.programs.system import configure
from batonpass.analysis.shell.programs.writers import arrivals
from batonpass.analysis.shell.unknown import as_written, known_start, unknown
from batonpass.engine.patterns import regex
from batonpass.engine.values import evolve, frozen

_HOME = regex(r"^(\0\$env\0:(userprofile|home)|%userprofile%|\0\$home\0)", re.IGNORECASE)
_TEMP = regex(r"^(\0\$env\0:te?mp|%te?mp%)", re.IGNORECASE)
_PROFILE = regex(r"^\0\$profile\0$", re.IGNORECASE)
_CMD_VARIABLE = regex(r"%\w+%")
_CMD_SWITCH = regex(r"/[A-Za-z?](:\S*)?|/-[Yy]")
_REGISTRY = regex(r"(hk(lm|cu|cr|ey_)|registry::)", re.IGNORECASE)
_VALUED = names("""
    -path -literalpath -filepath -destination -newname -name -value -itemtype -type -encoding -filter -include -exclude
    -erroraction -ea -inputobject -pattern -totalcount -tail -depth -target
""")
_POWERSHELL_ONLY = names("-recurse -force -path -literalpath -destination -erroraction -whatif")
_ALIASES = {"rm": "del", "rmdir": "del", "mv": "move", "cp": "copy", "mkdir": "md", "ls": "dir"}


@frozen
class _Arguments:
    named: dict[str, str]
    paths: list[str]

    @classmethod
    def of(cls, call: Invocation) -> "_Arguments":
        named: dict[str, str] = {}
        positional: list[str] = []
        rest = iter(call.args)
        for arg in rest:
            if arg.startswith("-") or _CMD_SWITCH.fullmatch(arg):
                name = arg.lower().partition(":")[0]
                named[name] = next(rest, "") if name in _VALUED else ""
            else:
                positional.append(arg)
        given = [named[name] for name in ("-path", "-literalpath", "-filepath") if name in named] + positional
        given += [named[name] for name in ("-destination",) if name in named]
        return cls(named, [_path(call, path) for listed in given for path in listed.split(",") if path])

    @property
    def recursive(self) -> bool:
        return any(name == "/s" or (name[1:] and "-recurse".startswith(name)) for name in self.named)


def _path(call: Invocation, word: str) -> str:
    temp = "".join(call.effects.place.temp[:1])
    word = _TEMP.sub(lambda _: temp, _HOME.sub("~", _PROFILE.sub("~/Documents/PowerShell/profile.ps1", word)))
    return _CMD_VARIABLE.sub(lambda variable: unknown(variable[0]), word).replace("\\", "/")


def spelling_of(call: Invocation) -> Program | None:
    """For what a table of names cannot catch: `rm -Recurse`, `rmdir /s` and calls into .NET."""
    if call.name in _ALIASES and any(arg.lower() in _POWERSHELL_ONLY or arg in ("/s", "/S") for arg in call.args):
        return PROGRAMS[_ALIASES[call.name]]
    if call.name.startswith("[") and "::setenvironmentvariable" in "".join(call.words[:4]).lower():
        return configure
    return None


def _remove(call: Invocation) -> None:
    arguments = _Arguments.of(call)
    paths = arguments.paths or call.input_words()
    if "-whatif" in arguments.named:
        call.effects.run()
    elif any(map(_REGISTRY.match, paths)):
        call.effects.risk(Hazard.GLOBAL)
    else:
        call.effects.delete(paths, call.cwd, recursive=arguments.recursive)


def _copy_or_move(call: Invocation) -> None:
    *sources, target = _Arguments.of(call).paths or ["."]
    sources = sources or call.input_words()
    if call.name.startswith("m"):
        call.effects.move_away(sources, call.cwd)
    call.effects.write(arrivals(call, sources, target), call.cwd, follow=not call.name.startswith("m"))


def _rename(call: Invocation) -> None:
    arguments = _Arguments.of(call)
    source = (arguments.paths or call.input_words() or [""])[0]
    folder, slash, _ = source.rpartition("/")
    call.effects.move_away([source], call.cwd)
    call.effects.write([folder + slash + arguments.named.get("-newname", "".join(arguments.paths[1:2]))], call.cwd)


def _write(call: Invocation) -> None:
    arguments = _Arguments.of(call)
    path = "/".join(filter(None, [*arguments.paths[:1], arguments.named.get("-name", "")])) or unknown("")
    if _REGISTRY.match(path):
        call.effects.risk(Hazard.GLOBAL)
    else:
        call.effects.write([path], call.cwd, append=call.name == "add-content" or "-append" in arguments.named)


def _read(call: Invocation) -> None:
    # In bash, brackets are a syntax error; in PowerShell they and script blocks hold code.
    if any(known_start(arg).startswith(("{", "(", "@")) for arg in call.args):
        _script_block(call)
    elif call.name in ("get-content", "gc"):
        call.effects.read(_Arguments.of(call).paths, call.cwd)
    call.outcome.may_answer_no = call.name == "findstr"


def _script_block(call: Invocation) -> None:
    call.effects.run()
    call.launches([word for word in dropwhile(lambda arg: arg != "{", call.args) if word not in ("{", "}")])


def _registry(call: Invocation) -> None:
    changes = "".join(call.args[:1]).lower() in names("add delete import restore copy")
    if changes or (call.name != "reg" and any(map(_REGISTRY.match, call.args))):
        call.effects.risk(Hazard.GLOBAL)
    call.effects.run()


def _format_disk(call: Invocation) -> None:
    if call.name != "format" or any(re.fullmatch(r"[A-Za-z]:/?", arg) for arg in call.args):
        call.effects.risk(Hazard.DISK, forbidden=True)
    call.effects.run()


def _robocopy(call: Invocation) -> None:
    switches, paths = {arg.lower() for arg in call.args}, _Arguments.of(call).paths
    call.effects.run()
    call.effects.edit(paths[1:2], call.cwd, folders=True)
    if switches & {"/mir", "/purge"}:
        call.effects.delete(paths[1:2], call.cwd)


def _powershell(call: Invocation) -> None:
    for at, arg in enumerate(word.lower() for word in call.args):
        if arg in ("-e", "-ec", "-enc", "-encodedcommand"):
            call.effects.run()
            return call.interprets(_decoded("".join(call.args[at + 1 : at + 2])))
        if arg in ("-c", "-command", "/c", "/k", "//c"):
            return call.interprets(" ".join(call.args[at + 1 :]))
        if arg == "-file":
            return services.judge(evolve(call, words=["pwsh", *call.args[at + 1 :]], name="pwsh"))
    call.effects.run()
    if call.name != "cmd" and call.args and not call.args[0].startswith("-"):
        call.interprets(" ".join(call.args))
    return None


def _decoded(text: str) -> str:
    try:
        return base64.b64decode(as_written(text)).decode("utf-16-le").replace("\0", "")
    except ValueError:
        return ""


PROGRAMS = table(
    {
        "remove-item ri del erase rd": _remove,
        "move-item mi move copy-item cpi copy xcopy": _copy_or_move,
        "rename-item rni ren": _rename,
        "set-content add-content clear-content out-file tee-object new-item ni md": _write,
        """get-content gc get-childitem gci dir get-item get-location get-command get-date get-filehash get-process
        test-path resolve-path select-string sls findstr select-object sort-object measure-object format-table
        format-list out-string out-null write-output write-host convertto-json convertfrom-json""": _read,
        "foreach-object foreach % where-object invoke-command": _script_block,
        "setx set-executionpolicy": configure,
        "reg set-itemproperty new-itemproperty remove-itemproperty": _registry,
        "format format-volume clear-disk initialize-disk remove-partition diskpart": _format_disk,
        "robocopy": _robocopy,
        "powershell pwsh cmd": _powershell,
    }
)
