"""Whether a batch may close: something that could have failed has passed, and what it promised is there."""

import posixpath
import re

from batonpass.analysis.checks.model import Kind, Outcome
from batonpass.analysis.paths import is_code_or_config, is_document_or_data, is_outside, is_run_output, is_source_code
from batonpass.engine.text import Text, joined, listed
from batonpass.engine.workspace import ABSENT
from batonpass.machines.facts import missing
from batonpass.machines.marathon import messages, passes, survey, touched
from batonpass.machines.marathon.actions import BatchDone
from batonpass.machines.marathon.state import Marathon, Seen
from batonpass.machines.session.disposable import tracked
from batonpass.machines.turn import Turn

_SEPARATORS = re.compile(r"^\[|\]$|[\s,;、，；：（）()「」『』【】《》`'\"“”]+|(?<=[!-~])[。和与及]")
_MAKING = {"a", "new", "add", "create", "write", "新增", "新建", "添加", "创建"}
_PLACE_IN_FILE = re.compile(r"(?<=\w\w):\w.*|::.*|#.*|[.:]$")


def lacks_evidence(marathon: Marathon, report: BatchDone, turn: Turn) -> Text | None:
    given = {"done": report.done.strip(), "evidence": report.evidence.strip(), "artifacts": report.artifacts}
    faults = [messages.BLANK_FIELD.of(field=name) for name, value in given.items() if not value]
    if absent := [path for path in missing(turn, report.artifacts) if not was_removed(turn.place.locate(path), turn)]:
        faults.append(messages.MISSING.of(paths=listed(absent)))
    if promised := [path for path in _undelivered(marathon, report, turn) if path not in absent]:
        faults.append(messages.UNDELIVERED.of(paths=listed(promised)))
    if isinstance(basis := basis_of(marathon, report, turn), Text):
        faults.append(basis)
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
        named = passes.passes_of(check, marathon, holds, turn)
        if isinstance(named, Text):
            return messages.CHECK_NOT_PASSED.of(check=check, cause=named)
        return list(dict.fromkeys((*named, *(each for each in passed if each.run.check.kind is not Kind.PROGRAM))))
    if passed:
        return passed
    own = [each for each in seen if _is_own(each, report, turn)]
    why = passes.still_running(turn) or (passes.cause(own[-1], holds) if own else "")
    if _changed_code(marathon, turn):
        return joined([messages.CODE_UNCHECKED, why], " ")
    unread = _unread(marathon, report, turn)
    return joined([messages.UNREAD.of(paths=listed(unread)), why], " ") if unread else []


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
    overlap, written = turn.place.overlap, marathon.evidence.written
    artifacts = [path for path in map(turn.place.locate, report.artifacts) if not was_removed(path, turn)]
    own = [path for path in artifacts if any(overlap(path, name) for name in (*written, *_changed(turn)))]
    wanted = own or [path for path in written if is_document_or_data(path) and not missing(turn, (path,))] or artifacts
    return [path for path in wanted if not any(overlap(path, read) for read in marathon.evidence.read)]


def _undelivered(marathon: Marathon, report: BatchDone, turn: Turn) -> list[str]:
    """The paths in the batch's deliverable that do not exist. In prose, only a path with a folder is surely one."""
    words = [_PLACE_IN_FILE.sub("", word) for word in _SEPARATORS.split(marathon.batches_left[0].deliverable) if word]
    files = [word for word in words if is_code_or_config(word) or is_document_or_data(word)]
    files = [word for word in files if "." in word[1:] or word.endswith("file")]
    # "rounding.py with half_up()" and "add rounding.py" promise that file. "Node.js support" does not.
    first = next((word for word in words if word.lower() not in _MAKING), "")
    leading = [first] if is_source_code(first) and not first.endswith(".js") else []
    only_paths = all(word in files or word in ("and", "+", "&") for word in words)
    folders = [word for word in words if word.endswith("/") or ("/" in word and len(words) == 1)]
    paths = [word for word in dict.fromkeys((*files, *folders)) if not re.search(r"[<>{}…]|://|\.\.\.", word)]
    paths = [word for word in paths if "/" in word or only_paths or word in leading]
    paths = [word for word in paths if word[0].isascii() or len(words) == 1]  # Chinese runs on into a path.
    paths = [word for word in paths if "/" not in word or survey.in_scope(marathon, turn.place.locate(word), turn)]
    absent = [word for word in missing(turn, tuple(paths)) if not was_removed(turn.place.locate(word), turn)]
    absent = [word for word in absent if "/" in word or missing(turn, (f"**/{word}",))]
    known = (*map(turn.place.locate, report.artifacts), *(_changed(turn) if absent else ()))
    # It may be given from a folder further down, or be a folder whose files were all moved away.
    return [word for word in absent if not any(f"/{word.strip('/')}/" in f"/{path}/" for path in known)]
