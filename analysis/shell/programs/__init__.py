"""What each program does with its arguments. A program that no table lists is judged by its verbs."""

from batonpass.analysis.shell import services
from batonpass.analysis.shell.call import Invocation, Program, names
from batonpass.analysis.shell.programs import (
    archives,
    editors,
    find,
    git,
    own,
    readers,
    remote,
    system,
    text,
    windows,
    wrappers,
    writers,
)
from batonpass.analysis.shell.services.queries import describes_itself
from batonpass.analysis.shell.unknown import is_known
from batonpass.engine.patterns import regex

_TABLES = (archives, editors, find, git, own, readers, remote, system, text, windows, wrappers, writers)
PROGRAMS: dict[str, Program] = {name: program for module in _TABLES for name, program in module.PROGRAMS.items()}

_SYSTEM_FOLDER = regex(r"(/usr(/local)?|/opt/homebrew)?/s?bin|[a-z]:/(windows|program files).*")
_TOOL_FOLDERS = names("bin .bin scripts")
_VERSIONED = regex(r"(python|pypy|pip|perl|ruby|php|mkfs)(?:[\d.]+|\.\w+)")


def judge(call: Invocation) -> None:
    folder, _, name = call.name.replace("\\", "/").rpartition("/")
    name = name.removesuffix(".exe")
    call.name = versioned[1] if (versioned := _VERSIONED.fullmatch(name)) else name
    if folder and not _SYSTEM_FOLDER.fullmatch(folder) and call.name != "batonpass":
        # "bin/test" is the project's own script, but ".venv/bin/black" still rewrites files.
        call.effects.run()
        if is_known(folder) and folder.rpartition("/")[2] not in _TOOL_FOLDERS:
            services.judge(call)
            return
    if describes_itself(call.name, call.args):
        call.outcome.cannot_fail = True
        return
    (windows.spelling_of(call) or PROGRAMS.get(call.name, services.judge))(call)
