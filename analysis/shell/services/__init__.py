"""Finds what cannot be undone outside the workspace's files: publishing, deploying, dropping data and the like.

`wording` picks the words that say what a command is to do, `verbs` knows what such words mean for any program,
and `tools` lists where a program differs. `databases` reads statements, and `requests` reads HTTP calls.
`queries` knows the commands that only ask, and `selects` such statements.
"""

from collections.abc import Sequence

from batonpass.analysis.shell.call import Invocation, names
from batonpass.analysis.shell.model import Hazard
from batonpass.analysis.shell.services import databases, queries, requests
from batonpass.analysis.shell.services.tools import INTERPRETERS, SCRIPT, UNKNOWN, tool_named
from batonpass.analysis.shell.services.verbs import task_hazard
from batonpass.analysis.shell.services.wording import Wording, file_stem
from batonpass.engine.patterns import regex

_WORKS_ON_FILES = regex(r"(build|lint|test|check|fmt|format|grep)$")  # So `release` is a folder.
_INLINE_CODE = names("-c -e -p --eval --print --check --test -l -r -command")


def judge(call: Invocation) -> None:
    """Unless it is a query, the call has unknown effects, and its words may name a hazard."""
    is_script = "/" in call.words[0].replace("\\", "/") and "bin/" not in call.words[0]
    if not is_script and queries.is_query(call.name, call.args):
        call.effects.waits |= queries.polls(call.args)
        return
    call.effects.run()
    if hazard := _hazard(call, call.name, call.args, is_script=is_script):
        call.effects.risk(hazard)


def _hazard(call: Invocation, program: str, args: Sequence[str], *, is_script: bool) -> Hazard | None:
    if program in INTERPRETERS:
        script, *rest = _script_of(program, args) or [""]
        return _hazard(call, script, rest, is_script=True) if script and script not in INTERPRETERS else None
    name = file_stem(program)
    wording = Wording.of(args)
    if wording.only_looks:
        return None
    if requests.is_sent_by(name, wording):
        return requests.hazard_of(name, args)
    tool = tool_named(name.lower())
    if databases.is_queried_by(name, wording) and databases.drops_data(name, args, call):
        return Hazard.DATA
    hazard = tool.hazard_of(wording) if tool else _of_unlisted(name, wording, is_script or name != program)
    return None if hazard and requests.aims_at_this_machine(args) else hazard


def _of_unlisted(name: str, wording: Wording, is_script: bool) -> Hazard | None:
    if wording.starts_by_looking:
        return None
    if is_script:
        return task_hazard(name) or SCRIPT.hazard_of(wording)
    return task_hazard(name) or (None if _WORKS_ON_FILES.search(name) else UNKNOWN.hazard_of(wording))


def _script_of(interpreter: str, args: Sequence[str]) -> Sequence[str]:
    """The script or module that it runs, with its arguments."""
    for at, arg in enumerate(args):
        if arg == "-m":
            return [module.rpartition(".")[2] for module in args[at + 1 : at + 2]] + list(args[at + 2 :])
        if arg.lower() in _INLINE_CODE and not (arg == "-e" and interpreter.endswith("sh")):
            break
        if not arg.startswith("-"):
            return args[at:]
    return ()
