"""Keeps the last run of each check, and what was written and read back since."""

import re
import shlex
from itertools import takewhile

from batonpass.analysis import commands
from batonpass.analysis.checks.model import Check, Doubt, Kind, Outcome, Run
from batonpass.analysis.checks.spelling import checks_of, only_formats
from batonpass.analysis.checks.tools import TOOLS
from batonpass.analysis.paths import is_document_or_data, is_run_output
from batonpass.analysis.secrets import MASK
from batonpass.engine.values import evolve
from batonpass.machines.coupling import Ran, SharedHandoffSettings
from batonpass.machines.events import Call
from batonpass.machines.marathon import fileless, passes, survey, touched
from batonpass.machines.marathon.state import Evidence, Marathon, MarathonSettings, Seen
from batonpass.machines.turn import Turn

MAX_SEEN = 40
MAX_PATHS = 50
UNCOUNTED = 10**9
_SHOWS_NO_CONTENT = {"ls", "ll", "stat", "du", "file", "tree", "find", "realpath", "readlink", "git", "rm", "chmod"}


def note_write(marathon: Marathon, call: Call, turn: Turn) -> Marathon:
    """When it is allowed. A formatter may change nothing, which only its result tells."""
    if all(map(is_run_output, touched.written_by(call, turn))) or (_only_formats(call) and turn.book.on_disk):
        return marathon
    return evolve(marathon, evidence=marathon.evidence.afresh(turn.session.step))


def _only_formats(call: Call) -> bool:
    parts = call.command.parts
    swaps_files = any(part.words[:2] == ("git", "stash") for part in parts)
    return call.command.runs and not swaps_files and all(only_formats(part) for part in parts if part.writes)


def note_program(marathon: Marathon, call: Call, turn: Turn) -> Marathon:
    """A script that rewrites code is no check of it."""
    kinds = {check.kind for part in call.command.parts for check in checks_of(part, turn.place)}
    if call.changes or kinds != {Kind.PROGRAM}:
        return marathon
    return evolve(
        marathon, evidence=evolve(marathon.evidence, before_program=(call.id, survey.digests(marathon, turn).code))
    )


def note_result(marathon: Marathon, ran: Ran, turn: Turn) -> Marathon:
    call, fresh, formatted_nothing = ran.call, ran.began >= marathon.evidence.wrote_at, False
    shown = _read_by(call, turn)
    evidence = fileless.note_result(marathon, ran, turn, shows_content=bool(shown))
    if not turn.book.on_disk and (call.tool == "shell" or call.verifies):
        marathon = evolve(marathon, history=evolve(marathon.history, can_run=True))
    if (ran.result.ok or call.tool == "shell") and (written := touched.written_by(call, turn)):
        formatted_nothing = touched.after_write(call, turn) is False and _only_formats(call)
        if (work := [path for path in written if not is_run_output(path)]) and not formatted_nothing:
            evidence = _after_write(marathon, work, turn)
    if ran.result.passed and (not evidence.wrote_code or cannot_run(marathon, turn)):
        read = [path for path in shown if any(turn.place.overlap(top, path) for top in marathon.scope)]
        evidence = evolve(evidence, read=_latest(evidence.read, read))
    for run in (*_as_named(marathon, ran, turn), *fileless.as_named(named_commands(marathon), ran, turn), *ran.checks):
        if run.doubt and _matters(marathon, run, turn) and turn.first_time("doubt", run.doubt):
            turn.tell_agent(passes.why_not(run))
        if (
            evidence.before_program[:1] == (call.id,)
            and evidence.before_program[1] != survey.digests(marathon, turn).code
        ):
            run = evolve(run, overtaken=True)
        elif formatted_nothing:
            run = evolve(run, overtaken=False)
        seen = Seen(run, fresh and not run.overtaken, acts=call.tool == "other" and fileless.acts_elsewhere(call))
        if seen.fresh and run.outcome is not Outcome.UNKNOWN:
            now = survey.digests(marathon, turn)
            seen = evolve(seen, code=now.code, scope=now.files, repeatable=_repeatable(ran, turn))
        if turn.settings(MarathonSettings).renew_calls and _improves(run, evidence.seen):
            marathon = evolve(marathon, calls_before=turn.context.calls)
        evidence = evolve(evidence, seen=with_run(evidence.seen, seen))
    if evidence.before_program[:1] == (call.id,):  # A later call may have the same id.
        evidence = evolve(evidence, before_program=())
    return marathon if evidence == marathon.evidence else evolve(marathon, evidence=evidence)


def cannot_run(marathon: Marathon, turn: Turn) -> bool:
    """For all that is known, the agent has no way to run its code."""
    return not (turn.book.on_disk or marathon.history.can_run)


def call_failed(_: Marathon, ran: Ran, __: Turn) -> bool:
    return ran.failed


def _after_write(marathon: Marathon, paths: list[str], turn: Turn) -> Evidence:
    evidence, overlap = marathon.evidence.afresh(turn.session.step), turn.place.overlap
    if any(overlap(top, path) for top in marathon.scope for path in paths):
        evidence = evolve(evidence, seen=tuple(evolve(each, scope="") for each in evidence.seen))
    return evolve(
        evidence,
        wrote_code=evidence.wrote_code or not all(map(is_document_or_data, filter(_names_a_file, paths))),
        written=_latest(evidence.written, paths),
        read=tuple(read for read in evidence.read if not any(overlap(read, path) for path in paths)),
    )


def _names_a_file(path: str) -> bool:
    """`mkdir docs` and `cp a.md docs` write no code. Where a name says nothing, the comparison of contents decides."""
    return "." in path.rpartition("/")[2][1:] or path.endswith("file")


def _latest(known: tuple[str, ...], more: list[str]) -> tuple[str, ...]:
    return (*(path for path in known if path not in more), *dict.fromkeys(more))[-MAX_PATHS:]


def _read_by(call: Call, turn: Turn) -> list[str]:
    if call.tool != "shell":
        return list(call.reads)
    paths = []
    for part in call.command.parts:
        name, *args = part.program or ("",)
        named = [turn.place.locate(arg, part.cwd) for arg in args if not arg.startswith("-")]
        if name not in _SHOWS_NO_CONTENT:
            paths += [path for path in (*named, part.stdin) if part.runs or path in call.reads]
        elif args[:1] in (["diff"], ["show"]) and not any(arg.startswith(("--stat", "--name")) for arg in args):
            paths += [path for path in named[1:] if "." in path or "/" in path] or ["."]
    return [path for path in paths if path and path[0] != "|"]


def named_commands(marathon: Marathon) -> list[str]:
    checks = (batch.check for batch in marathon.batches_left[:1])
    return [command for command in (*checks, *(item.command for item in marathon.contract.acceptance)) if command]


def _as_named(marathon: Marathon, ran: Ran, turn: Turn) -> list[Run]:
    """The runs of commands such as `grep -q done notes.md`, which are checks only because the card says so."""
    earlier = (each.run.check.tool for each in marathon.evidence.seen if each.run.check.kind is Kind.OTHER)
    runs, call = [], ran.call
    for command in dict.fromkeys((*named_commands(marathon), *earlier) if call.command.parts else ()):
        if ran.result.interrupted or not commands.includes(call, command, turn.place, anywhere=True):
            continue
        if command in named_commands(marathon) and passes.known_checks(command, turn):
            continue
        run = Run(Check(Kind.OTHER, command), command, Outcome.UNKNOWN, doubt=Doubt.SUMMARY)
        if not ran.result.ok:
            run = Run(run.check, command, Outcome.FAILED, fault_found=commands.is_exactly(call, command, turn.place))
        elif not ran.result.status_known:
            run = evolve(run, doubt=Doubt.STATUS)
        elif any(inner.outcome is Outcome.NOTHING for inner in ran.checks):
            run = Run(run.check, command, Outcome.NOTHING)
        elif commands.proves(call, command, turn.place, anywhere=True):
            run = Run(run.check, command, Outcome.PASSED, ran.checks[0].counts if len(ran.checks) == 1 else None)
        runs.append(run)
    return runs


def _matters(marathon: Marathon, run: Run, turn: Turn) -> bool:
    wanted = [check for command in named_commands(marathon) for check in passes.wanted_by(command, turn)]
    return any(run.check.covers(check) for check in wanted)


def _repeatable(ran: Ran, turn: Turn) -> str:
    """As it was typed, since its variables and its `cd` belong to it."""
    call, limit = ran.call, turn.settings(SharedHandoffSettings).check_seconds
    label, _, committing = re.split(r"(\s*(?:&&|;)\s*git (?=add|commit|status)|\Z)", call.label, maxsplit=1)
    parts = list(takewhile(lambda part: not (committing and part.words[:1] == ("git",)), call.command.parts))
    if call.changes or ran.seconds is None or ran.seconds > limit or MASK in label or "\n" in label:
        return ""
    all_pass = all(run.outcome is Outcome.PASSED and run.check.kind is not Kind.PROGRAM for run in ran.checks)
    running = [part for part in parts if part.runs and part.words[:1] not in (("source",), (".",))]
    if not (all_pass and 0 < len(running) == len(ran.checks)):
        return ""
    typed = [(part.cwd, part.words) for part in parts]
    for text in (label, f"cd {shlex.quote(parts[0].cwd)} && {label}"):
        if [(part.cwd, part.words) for part in commands.named(text, turn.place).parts] == typed:
            return text
    return ""


def _failures(run: Run) -> int | None:
    """A run that did not get as far as counting is the worst."""
    if run.outcome is Outcome.FAILED:
        return (run.counts and run.counts.failed) or UNCOUNTED
    return 0 if run.outcome is Outcome.PASSED else None


def _improves(run: Run, known: tuple[Seen, ...]) -> bool:
    """On the best so far, so that breaking and mending in turn renews nothing."""
    before = next((old for old in known if old.run.check == run.check and not old.run.doubt), None)
    if before is None or (failures := _failures(run)) is None:
        return False
    more_pass = run.counts is not None and 0 < before.most_tests < run.counts.passed
    return more_pass or (before.fewest_failed is not None and failures < before.fewest_failed)


def with_run(known: tuple[Seen, ...], new: Seen) -> tuple[Seen, ...]:
    run = new.run
    kept = [old for old in known if not _replaces(run, old)]
    before = next((old for old in known if old.run.check == run.check and not old.run.doubt), Seen(run))
    if run.counts and run.check.kind is not Kind.PROGRAM and (run.counts.passed or run.check.kind is Kind.TEST):
        before = evolve(before, most_tests=max(before.most_tests, run.counts.passed + run.counts.failed))
    no_worse = not (run.counts and before.run.counts) or run.counts.failed <= before.run.counts.failed
    waiver = before.waiver if run.outcome is Outcome.FAILED and no_worse else ""
    if len(kept) >= MAX_SEEN:
        # A failure and a whole run are worth more than one of many narrowed runs that passed.
        kept.remove(
            min(kept, key=lambda old: (old.run.fault_found, not (old.run.check.options or old.run.check.paths)))
        )
    fewest = min((number for number in (before.fewest_failed, _failures(run)) if number is not None), default=None)
    return (*kept, evolve(new, most_tests=before.most_tests, waiver=waiver, fewest_failed=fewest))


def _replaces(run: Run, old: Seen) -> bool:
    new, check = run.check, old.run.check
    if new == check:
        return bool(old.run.doubt) or not run.doubt
    if run.outcome is not Outcome.PASSED or old.run.outcome is Outcome.PASSED:
        return False
    if new.kind is Kind.PROGRAM:
        return new.tool == check.tool
    # After a fix, `make test` answers for the `pytest` that failed before it.
    behind_it = check.tool in TOOLS and new.tool not in TOOLS and not (old.fresh or new.options or new.paths)
    shows_work = run.counts is not None or bool(check.paths or check.options)
    return new.covers(check) or (behind_it and shows_work and (new.kind, new.cwd) == (check.kind, check.cwd))
