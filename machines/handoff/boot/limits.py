"""What a successor may do once it works, above all when nobody watches it."""

import posixpath

from batonpass.analysis import commands
from batonpass.analysis.paths import is_code_or_config
from batonpass.engine.events import Refused
from batonpass.engine.patterns import regex
from batonpass.engine.text import Text, listed
from batonpass.engine.values import evolve
from batonpass.engine.workspace import ABSENT
from batonpass.machines import coupling
from batonpass.machines.coupling import MarathonState
from batonpass.machines.events import Call
from batonpass.machines.facts import Digest
from batonpass.machines.handoff.boot import messages
from batonpass.machines.handoff.boot.state import Boot
from batonpass.machines.handoff.boot.steps import is_check
from batonpass.machines.handoff.state import BootSettings, Changes
from batonpass.machines.session import leases
from batonpass.machines.session.disposable import is_tidying
from batonpass.machines.turn import Turn

_LIMITS = {"boot.call-limit", "boot.evidence-limit", "boot.no-code-change"}
_SCRIPT = regex(r"[\w-]+\.(?:py|sh|bash|zsh|ps1|bat|[cm]?js|ts|rb|pl|php|R|awk|sql)")
_LOADED_BY_TOOLS = regex(r"(?:__\w+__|conftest|setup|(?:site|user)customize|config|settings|\w+file)\.\w+")
_SCRIPT_FOLDERS = ("scripts", "script", "tools", "bin", "tmp", ".tmp", "temp", "scratch", ".batonpass")


def _one_off_scripts(boot: Boot, call: Call, turn: Turn) -> list[str]:
    """The prompt orders a script for bulk work. It is a new file, apart from the project's code or in the package."""

    def is_one(path: str) -> bool:
        folder, name = posixpath.split(path)
        apart = path == name or folder.partition("/")[0] in _SCRIPT_FOLDERS
        placed = apart or any(path in step for step in boot.package.next)
        script = _SCRIPT.fullmatch(name) and not _LOADED_BY_TOOLS.fullmatch(name)
        return bool(script) and placed and turn.facts[Digest(path)] == ABSENT

    paths = turn.changed_paths(call) if call.changes and _is_unsupervised(turn) else []
    return [path for path in paths if path in boot.scripts or is_one(path)]


def _is_first_step(boot: Boot, call: Call, turn: Turn) -> bool:
    step, command = "".join(boot.package.next[:1]), call.command
    programs = [" ".join(part.words) for part in command.parts]
    named = (*command.writes, *command.reads, *programs)
    runs_it = any(commands.invokes(call, spelling, turn.place) for spelling in commands.spellings(step))
    return not step or runs_it or any(name and name != "." and name in step for name in named)


def _is_work(boot: Boot, call: Call, turn: Turn) -> bool:
    scripts = _one_off_scripts(boot, call, turn)
    prepares = bool(scripts) and scripts == turn.changed_paths(call) and not call.command.runs
    return not (call.reads_only or prepares or is_check(boot, call, turn))


def begins_elsewhere(boot: Boot, call: Call, turn: Turn) -> Text | None:
    # A marathon's first step is a whole batch, which may begin anywhere.
    if boot.begun or coupling.in_marathon(turn) or not _is_work(boot, call, turn) or _is_first_step(boot, call, turn):
        return None
    return messages.NOT_FIRST_STEP.of(step=boot.package.next[0])


def redoes(boot: Boot, call: Call, turn: Turn) -> Text | None:
    for item in boot.package.do_not_redo if call.command.parts else ():
        if any(commands.includes(call, command, turn.place) for command in commands.spellings(item)):
            return messages.REDO.of(item=item)
    return None


def _is_unsupervised(turn: Turn) -> bool:
    return turn.session.unattended and not coupling.past_planning(turn)


def calls_spent(boot: Boot, _: Call, turn: Turn) -> Text | None:
    most = turn.settings(BootSettings).calls
    spent = _is_unsupervised(turn) and not turn.subagent and turn.context.calls - boot.calls_before >= most
    return messages.CALL_LIMIT.of(most=most) if spent else None


def _is_counted_read(boot: Boot, call: Call, turn: Turn) -> bool:
    limited = turn.settings(BootSettings).reads and _is_unsupervised(turn) and not turn.subagent
    return bool(limited) and call.reads_only and call.command.reads != (boot.path,)


def reads_spent(boot: Boot, call: Call, turn: Turn) -> Text | None:
    most = turn.settings(BootSettings).reads
    return messages.READ_LIMIT.of(most=most) if _is_counted_read(boot, call, turn) and boot.reads >= most else None


def _is_unjudged_risk(call: Call, turn: Turn) -> bool:
    """Where the marathon is in use, its rules judge risky calls."""
    risky = any(risk.forbidden or not is_tidying(risk, turn) for risk in call.command.risks)
    return risky and not coupling.uses(turn, MarathonState)


def changes_too_much(boot: Boot, call: Call, turn: Turn) -> Text | None:
    if not (call.changes and _is_unsupervised(turn)):
        return None
    if _is_unjudged_risk(call, turn):
        return messages.TOO_RISKY
    scripts = _one_off_scripts(boot, call, turn)
    paths = [path for path in turn.changed_paths(call) if path not in scripts]
    no_code = turn.settings(BootSettings).changes is Changes.NO_CODE
    if no_code and (code := [path for path in paths if is_code_or_config(path) or path in call.command.bulk]):
        return messages.NO_CODE.of(paths=listed(code))
    outside = [path for path in paths if not turn.place.within(leases.line_domains(turn) or (".",), path)]
    return messages.OUTSIDE_DOMAINS.of(paths=listed(outside)) if outside else None


def note_call(boot: Boot, call: Call, turn: Turn) -> Boot:
    begun = boot.begun or _is_work(boot, call, turn) or _is_first_step(boot, call, turn)
    reads = boot.reads + _is_counted_read(boot, call, turn)
    scripts = tuple(dict.fromkeys((*boot.scripts, *_one_off_scripts(boot, call, turn))))
    noted = evolve(boot, begun=begun, reads=reads, scripts=scripts)
    return boot if noted == boot else noted


def hit_a_limit(_: Boot, refused: Refused, __: Turn) -> bool:
    return bool(refused.rules & _LIMITS)


def let_it_stop(_: Boot, __: object, turn: Turn) -> None:
    turn.let_stop()


def has_only_the_package(_: Boot, __: object, turn: Turn) -> bool:
    """No human and no marathon will tell a new context what it is for."""
    return _is_unsupervised(turn)


def count_afresh(boot: Boot, _: object, turn: Turn) -> Boot:
    return evolve(boot, calls_before=turn.context.calls, reads=0)
