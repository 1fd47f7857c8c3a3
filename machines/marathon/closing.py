"""Whether a batch may close: something that could have failed has passed, and what it promised is there."""

import posixpath
from collections.abc import Iterable

from batonpass.analysis.checks.model import Check, Kind, Outcome
from batonpass.analysis.paths import is_document_or_data, is_outside, is_run_output
from batonpass.engine.text import Text, joined, listed
from batonpass.engine.workspace import ABSENT
from batonpass.machines.facts import missing
from batonpass.machines.marathon import deliverables, evidence, fileless, messages, passes, survey, touched
from batonpass.machines.marathon.actions import BatchDone
from batonpass.machines.marathon.state import Marathon, Seen
from batonpass.machines.session.disposable import tracked
from batonpass.machines.turn import Turn

CANNOT_RUN = Text(
    "If you have no tool that can run anything, read back {paths}: the user is then told that the code never ran.",
    "如果你没有任何能运行程序的工具，请读回 {paths}：届时会告知用户这些代码从未运行过。",
)


def lacks_evidence(marathon: Marathon, report: BatchDone, turn: Turn) -> Text | None:
    given: dict[str, object] = {"done": report.done.strip(), "evidence": report.evidence.strip()}
    given["artifacts"] = bool(report.artifacts) or makes_no_file(marathon, report, turn)
    faults = [messages.BLANK_FIELD.of(field=name) for name, value in given.items() if not value]
    if absent := [path for path in missing(turn, report.artifacts) if not was_removed(turn.place.locate(path), turn)]:
        faults.append(messages.MISSING.of(paths=listed(absent)))
    undelivered = not_there(deliverables.promised(marathon, turn), report.artifacts, turn)
    if promised := [path for path in undelivered if path not in absent]:
        faults.append(messages.UNDELIVERED.of(paths=listed(promised)))
    if isinstance(basis := basis_of(marathon, report, turn), Text):
        faults.append(basis)
    if faults and report.artifacts and marathon.evidence.calls and _has_no_file(marathon, turn):
        faults.append(fileless.LEAVE_EMPTY)
    unexplained = [each.run.command for each in failing(marathon, turn) if not each.waiver]
    if unexplained and not report.failing.strip():
        faults.append(messages.STILL_FAILING.of(commands=listed(dict.fromkeys(unexplained))))
    return messages.NO_EVIDENCE.of(faults=joined(faults, " ")) if faults else None


def basis_of(marathon: Marathon, report: BatchDone, turn: Turn) -> list[Seen] | Text:
    """The runs on which the batch closes, or why it cannot. There are none where its artifacts were read back."""
    holds, seen = _holds(marathon, turn), marathon.evidence.seen
    passed = [
        each for each in seen if each.run.outcome is Outcome.PASSED and holds(each) and _is_own(each, report, turn)
    ]
    if check := marathon.batches_left[0].check:
        named = passes_of(check, marathon, holds, turn)
        if isinstance(named, Text):
            return messages.CHECK_NOT_PASSED.of(check=check, cause=named)
        return list(dict.fromkeys((*named, *(each for each in passed if each.run.check.kind is not Kind.PROGRAM))))
    if passed:
        return passed
    own = [each for each in seen if _is_own(each, report, turn)]
    why = passes.still_running(marathon, turn) or (passes.cause(own[-1], holds) if own else "")
    if makes_no_file(marathon, report, turn):
        succeeded = [Seen(each.run) for each in marathon.evidence.calls if each.succeeded]
        return succeeded[-1:] or joined([fileless.NOTHING_SEEN, why], " ")
    if _changed_code(marathon, turn):
        if not evidence.cannot_run(marathon, turn):
            return joined([messages.CODE_UNCHECKED, why], " ")
        # What it deleted cannot be read.
        unread = _not_read_back(_own_artifacts(marathon, report, turn) or marathon.evidence.written, marathon, turn)
        return joined([messages.CODE_UNCHECKED, CANNOT_RUN.of(paths=listed(unread))], " ") if unread else []
    unread = _unread(marathon, report, turn)
    return joined([messages.UNREAD.of(paths=listed(unread)), why], " ") if unread else []


def passes_of(command: str, marathon: Marathon, holds: passes.Holds, turn: Turn) -> list[Seen] | Text:
    """Also where the command names a tool that sounds like a program, such as `check_order`."""
    found = passes.passes_of(command, marathon, holds, turn)
    last = next(
        (each for each in reversed(marathon.evidence.seen) if each.run.check == Check(Kind.OTHER, command)), None
    )
    return passes.cause(last, holds) if found == messages.NEVER_RAN and passes.known_checks(command, turn) else found


def makes_no_file(marathon: Marathon, report: BatchDone, turn: Turn) -> bool:
    return not report.artifacts and _has_no_file(marathon, turn)


def _has_no_file(marathon: Marathon, turn: Turn) -> bool:
    return fileless.may_be(marathon, turn) and (
        survey.changed(turn) is None or survey.digests(marathon, turn) == survey.at_batch_start(marathon)
    )


def failing(marathon: Marathon, turn: Turn) -> list[Seen]:
    """The checks that have found a fault in the files as they are now. A few lines of inline code are only a probe."""
    holds = _holds(marathon, turn)
    failed = (each for each in marathon.evidence.seen if each.run.fault_found and holds(each))
    return [
        each for each in failed if not (each.run.check.tool.endswith((" -c", " -e")) or is_outside(each.run.check.cwd))
    ]


def was_removed(path: str, turn: Turn) -> bool:
    touch = touched.touch_of(path, turn)
    return (touch is not None and touch.seen == ABSENT != touch.before) or _changed(turn).get(path) == ABSENT


def changed_nothing(marathon: Marathon, report: BatchDone, turn: Turn) -> bool:
    at_start, changed = survey.taken(turn), survey.changed(turn)
    if not turn.book.on_disk:
        return not marathon.evidence.written
    if (
        at_start is None
        or changed is None
        or survey.digests(marathon, turn).files != survey.at_batch_start(marathon).files
    ):
        return False
    if any(
        touch.seen != touch.before and not is_run_output(touch.path)
        for touch in touched.of_batch(marathon.number, turn)
    ):
        return False
    # A script may have written a file that git ignores, which no comparison sees.
    listed_files = [*changed, *(at_start.files or ())]
    paths = (path for path in map(turn.place.locate, report.artifacts) if at_start.commit or is_outside(path))
    return all(any(turn.place.overlap(path, name) for name in listed_files) or tracked(path, turn) for path in paths)


def _holds(marathon: Marathon, turn: Turn) -> passes.Holds:
    return lambda seen: seen.fresh and seen.code in ("", survey.digests(marathon, turn).code)


def _changed(turn: Turn) -> dict[str, str]:
    return survey.changed(turn) or {}


def _changed_code(marathon: Marathon, turn: Turn) -> bool:
    return marathon.evidence.wrote_code or survey.digests(marathon, turn).code != survey.at_batch_start(marathon).code


def _is_own(seen: Seen, report: BatchDone, turn: Turn) -> bool:
    """It checks this workspace. `python -m cowsay` does not."""
    check = seen.run.check
    paths = (*report.artifacts, *(_changed(turn) if check.imports else ()))
    names = {name for path in paths for name in posixpath.splitext(path)[0].split("/")}
    return not is_outside(check.cwd) and not (check.imports and names.isdisjoint(check.imports))


def _unread(marathon: Marathon, report: BatchDone, turn: Turn) -> list[str]:
    """Of the artifacts that the marathon changed; if it changed none of them, of what the batch wrote."""
    own, written = _own_artifacts(marathon, report, turn), marathon.evidence.written
    artifacts = [path for path in map(turn.place.locate, report.artifacts) if not was_removed(path, turn)]
    wanted = own or [path for path in written if is_document_or_data(path) and not missing(turn, (path,))] or artifacts
    return _not_read_back(wanted, marathon, turn)


def _own_artifacts(marathon: Marathon, report: BatchDone, turn: Turn) -> list[str]:
    artifacts = (path for path in map(turn.place.locate, report.artifacts) if not was_removed(path, turn))
    changed = (*marathon.evidence.written, *_changed(turn))
    return [path for path in artifacts if any(turn.place.overlap(path, name) for name in changed)]


def _not_read_back(paths: Iterable[str], marathon: Marathon, turn: Turn) -> list[str]:
    return [path for path in paths if not any(turn.place.overlap(path, read) for read in marathon.evidence.read)]


def not_there(promised: tuple[str, ...], artifacts: tuple[str, ...], turn: Turn) -> list[str]:
    """Those of a deliverable's paths that are known not to exist."""
    absent = [word for word in missing(turn, promised) if not was_removed(turn.place.locate(word), turn)]
    absent = [word for word in absent if "/" in word or missing(turn, (f"**/{word}",))]
    known = (*map(turn.place.locate, artifacts), *(_changed(turn) if absent else ()))
    # It may be given from a folder further down, or be a folder whose files were all moved away.
    return [word for word in absent if not any(f"/{word.strip('/')}/" in f"/{path}/" for path in known)]
