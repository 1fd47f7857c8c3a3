"""When two states count as one.

The search only ever runs real states, so each path that it reports is real. What is forgotten here can hide one.

- Ids, md5s and the contents that the engine wrote keep only which of them are equal.
- A time is long past, past or still to come, and a time stamp in a text is blank.
- Counts stop at the highest small limit. Calls and idle contexts are counted only in the models that limit them.
- Of a task's writes and failures the order is kept, and not the numbers. A session's steps are not kept.
- What is only shown or logged is left out: the inbox, the wording of a question, which warnings were given,
  a check's counts, a run that can no longer close anything, and what the summary lists.
- In a protocol of the user's own, a count or a length stops above the numbers that its code compares it with.
"""

import math
import re
from collections.abc import Hashable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from attrs import AttrsInstance, asdict, evolve, fields, has

from batonpass.analysis.checks.model import Outcome
from batonpass.engine.codec import Record
from batonpass.engine.documents import Document, authored_key
from batonpass.engine.machine import Protocol
from batonpass.engine.store import Alarm
from batonpass.engine.text import md5
from batonpass.formats.package import Package
from batonpass.harness.guessing import Guesses
from batonpass.harness.verification.bounds import LONG_PAST_SECONDS, MOST_COUNTED
from batonpass.machines.handoff.boot.state import Boot
from batonpass.machines.handoff.state import Baton, Handoff
from batonpass.machines.ledger import state as ledger
from batonpass.machines.marathon.state import Evidence, History, Marathon, Seen
from batonpass.machines.records import Line, PendingCall, Session, line_key, session_key
from batonpass.machines.reset.records import FileHistory
from batonpass.machines.reset.state import Exclusion, Reset, Streak, task_key
from batonpass.machines.reset.trail import Trail
from batonpass.machines.session.leases import Lease
from batonpass.machines.supervision.state import Supervision
from batonpass.machines.supervision.steps import OVERDUE_SECONDS

Stored = Mapping[str, Record]

_NAME = re.compile(r"\b(?:(?:bt|lh)-[0-9a-f]{8}|[0-9a-f]{32}|(?<=~)[0-9a-f]{6})\b")
_STAMP = re.compile(r"\d{4}-\d\d-\d\d(?:[ T][\d:+]+)?|(?<=PROGRESS)-\d{6}|\d{8}-\d{6}|\b\d{10,}(?:\.\d+)?")
_LEFT_OUT = re.compile(
    r"workspace|inbox/|spent/|logbook/|remark/|flight/|written/|trail/|site/(?!outbox)|of/[^/]+/(?:said|heard)|excluded/.*/name/|document/.*PROGRESS"
)
_EARLIEST_TIME = 1e9  # A larger number is taken for a time.
_md5 = lru_cache(maxsize=4096)(md5)


class Shape(NamedTuple):
    """A text without its names and time stamps, and those names."""

    blank: str
    names: tuple[str, ...]


@lru_cache(maxsize=20_000)
def shape_of_text(text: str) -> Shape:
    return Shape(_STAMP.sub("", _NAME.sub("#", text)), tuple(_NAME.findall(text)))


def shape_of_record(key: str, record: Record, now: float, warned: set[str], own: Iterable[Guesses]) -> Shape | None:
    for guesses in own:
        if _belongs_to(guesses.protocol, key, value := record.load(object)):
            return shape_of_text(f"{key} {_bounded(value, '', guesses, now)!r}")
    if _LEFT_OUT.match(key):
        return None
    value = record.load(object)
    if isinstance(value, Session):
        return _shape_of_session(key, _session(value, now, warned))
    unnumbered = key.rpartition("/")[0] if isinstance(value, Exclusion) else key
    return shape_of_text(f"{unnumbered} {_reduced(value, now)!r}")


def fingerprint(shapes: Iterable[Shape], stored: Stored, files: Mapping[str, bytes], *, calls: bool) -> int:
    everything = sorted({*shapes, *_files(files, stored)})
    numbers: dict[str, int] = {}
    equalities = tuple(numbers.setdefault(name, len(numbers)) for shape in everything for name in shape.names)
    return hash((tuple(shape.blank for shape in everything), equalities, repr(list(_relations(stored, calls)))))


def shown_in_status(stored: Stored) -> Iterator[Hashable]:
    """What the shapes leave out, though the inbox or the leases in a status depend on it."""
    for key, record in stored.items():
        if key.startswith(("inbox/", "lease/", "flight/", "session/")):
            match value := record.load(object):
                case Session():
                    yield value.last_at, value.awake_since, *(each.text for each in value.dialogue.unanswered)
                case PendingCall():
                    yield key, value.at, value.asked
                case _:
                    yield value


def calls_used(key: str, stored: Stored) -> tuple[int, int]:
    """Of the allowance of that record's marathon or boot, and in its session's context."""
    owner = key.split("/")[1]
    line = stored.get(line_key(owner)) if key.startswith("marathon/") else None
    session = stored.get(session_key(line.load(Line).holder if line else owner))
    if session is None:
        return 0, 0
    calls = session.load(Session).context.calls
    return calls - stored[key].load(Marathon).calls_before, calls


# One record


def _reduced(value: Any, now: float) -> object:
    match value:
        case Line():
            return evolve(value, goal=value.goal[:1], language="")
        case Marathon():
            return _marathon(value)
        case Handoff():
            taken = value.last_taken and evolve(value.last_taken, due=0, attempts=0)
            package = value.package and _package(value.package)
            return evolve(value, package=package, baton=_baton(value.baton, now), last_taken=taken)
        case Boot():
            return evolve(value, calls_before=0, halt="", package=_package(value.package))
        case Reset():
            return evolve(
                value, episodes=0, excluded=min(value.excluded, 1), streaks=tuple(map(_streak, value.streaks))
            )
        case Exclusion():
            return value.failure
        case FileHistory():
            return [(old.change.call, old.failure, _counted(old.times), old.pardoned) for old in value.tried]
        case ledger.ItemRecord():
            return value.state, value.item, value.owners
        case ledger.Book():
            return evolve(value, revision=0)
        case ledger.File():
            return evolve(value, revision=0, read_backs=0)
        case ledger.Shown():
            return _is_long_past(value.at, now), value.content
        case Supervision():
            due = value.due and (value.due > now, now > value.due + OVERDUE_SECONDS)
            return evolve(value, since=_is_long_past(value.since, now), due=0), due
        case Alarm():
            return value.due > now
        case Document():
            return value.text and md5(value.text.encode())
        case int():
            return _counted(value)
    return value


def _session(session: Session, now: float, warned: set[str]) -> tuple[object, ...]:
    """Every event changes one, so it is reduced to plain tuples, which are quick to make and to look up."""
    context = _values(session.context, calls=0, batches=0, told=tuple(sorted(set(session.context.told) - warned)))
    return _values(
        session,
        language="",
        task=session.task or session.id,
        step=0,
        spoke_at=bool(session.line and session.spoke_at) and _is_long_past(session.spoke_at, now),
        last_at=bool(session.line) and _is_long_past(session.last_at, now),
        awake_since=0,
        progressed=session.progressed and session.unattended,
        messages=min(session.messages, 1),
        stopping=(session.stopping.state, _counted(session.stopping.refused)),
        context=context,
        dialogue=_values(
            session.dialogue,
            question=session.dialogue.question and session.dialogue.question.was_parked,
            parked=tuple(question.topic for question in session.dialogue.parked),
            earlier=repr([_values(question, text="", id="", subject="") for question in session.dialogue.waiting]),
        ),
    )


@lru_cache(maxsize=20_000)
def _shape_of_session(key: str, session: tuple[object, ...]) -> Shape:
    return shape_of_text(f"{key} {session}")


def _values(value: AttrsInstance, **instead: object) -> tuple[object, ...]:
    return tuple([instead[f.name] if f.name in instead else getattr(value, f.name) for f in fields(type(value))])


def _marathon(marathon: Marathon) -> Marathon:
    evidence, began = marathon.evidence, marathon.batch_began
    seen = tuple(filter(None, map(_seen, evidence.seen)))
    # Once a batch has written code, only a check closes it.
    may_read_back = bool(marathon.batches_left) and not evidence.wrote_code
    return evolve(
        marathon,
        calls_before=0,
        context_began="",
        idle_contexts=0,
        terms=evolve(marathon.terms, remarks=""),
        evidence=evolve(evidence, seen=seen, wrote_at=0, before_program=())
        if may_read_back
        else Evidence(seen, wrote_code=evidence.wrote_code),
        batch_began=evolve(began, files="") if began and may_read_back else None,
        history=History(breaches=marathon.history.breaches),
    )


def _seen(seen: Seen) -> Seen | None:
    """A fresh run decides about the batch, and a pass decides about the acceptance until the scope changes."""
    scope = seen.scope if seen.run.outcome is Outcome.PASSED else ""
    if not (seen.fresh or scope):
        return None
    run = evolve(seen.run, command="", counts=None)
    return evolve(seen, run=run, code=seen.code if seen.fresh else "", scope=scope, most_tests=0, fewest_failed=None)


def _package(package: Package) -> Package:
    return evolve(package, session="", reason="", goal="", locks="")


def _baton(baton: Baton | None, now: float) -> Baton | None:
    return baton and evolve(baton, due=1 if baton.due > now else -_is_long_past(baton.due, now))


def _streak(streak: Streak) -> Streak:
    return evolve(
        streak,
        episode=0,
        at=0,
        count=_counted(streak.count - streak.excused),
        excused=min(streak.excused, 1),
        calls=tuple(evolve(failing, at=0, times=_counted(failing.times)) for failing in streak.calls),
        number=min(streak.number, 1),
        unlisted=(),
        seen_in="",
        seen_step=0,
    )


# A record of the user's own protocol


def _belongs_to(protocol: Protocol, key: str, value: object) -> bool:
    is_a_value = any(isinstance(value, type(machine.blank)) for machine in protocol.machines)
    return is_a_value or any(kind.name == key.partition("/")[0] for kind in protocol.records)


def _bounded(value: Any, field: str, guesses: Guesses, now: float) -> object:
    match value:
        case bool():
            return value
        case int() | float() if value > _EARLIEST_TIME:
            return value > now, _is_long_past(value, now)
        case int() | float():
            return guesses.bounded(field, math.ceil(value))
        case tuple() | list():
            items = dict.fromkeys(repr(_bounded(item, field, guesses, now)) for item in value)
            return guesses.bounded(field, len(value)), list(items)
        case set() | frozenset():
            return sorted(repr(_bounded(item, field, guesses, now)) for item in value)
        case Mapping():
            return sorted(repr((name, _bounded(item, field, guesses, now))) for name, item in value.items())
        case _ if has(type(value)):
            parts = asdict(value, recurse=False)
            # Two counters may be compared with each other, so their distance is kept too.
            numbers = [(name, part) for name, part in parts.items() if type(part) in (int, float)]
            apart = [
                guesses.distance(one, other, math.ceil(a - b)) for (one, a), (other, b) in combinations(numbers, 2)
            ]
            return [_bounded(part, name, guesses, now) for name, part in parts.items()], apart
    return value


# Between records


def _relations(stored: Stored, calls: bool) -> Iterator[object]:
    """What is left of the numbers that mean something only beside another record's."""
    for key, record in stored.items():
        value = record.load(object) if key.startswith(("marathon/", "of/", "lease/", "trail/")) else None
        if calls and isinstance(value, Marathon | Boot):
            of_allowance, of_context = calls_used(key, stored)
            judged_again = isinstance(value, Marathon) and len(value.batches_left) > 1
            yield _counted(of_allowance), judged_again and _counted(of_context)
            yield isinstance(value, Marathon) and _counted(value.idle_contexts)
        elif isinstance(value, Lease):
            yield value.taken_at >= stored[session_key(value.session)].load(Session).awake_since
        elif isinstance(value, Trail):
            reset = stored.get(task_key(key.removeprefix("trail/")))
            yield from _order(value, reset.load(Reset).streaks if reset else ())


def _order(trail: Trail, streaks: tuple[Streak, ...]) -> Iterator[object]:
    failures = [at for streak in streaks for at in (streak.at, *(failing.at for failing in streak.calls))]
    yield from ((at > trail.news_at, at > trail.waited_at) for at in failures)
    untested = reversed(trail.since(min([*failures, trail.ran_at])))
    yield from dict.fromkeys((change.call, change.undoes, change.at > trail.ran_at) for change in untested)


def _files(files: Mapping[str, bytes], stored: Stored) -> Iterator[Shape]:
    for path, data in files.items():
        digest = _md5(data)
        if "PROGRESS" in path:
            yield shape_of_text(path)  # However many there are, the records have all that they say.
        elif authored_key(path, digest) in stored and "ledger" not in path:
            yield shape_of_text(f"{path} {digest} by the engine")
        elif not path.endswith(".edited"):  # A copy of what was replaced.
            yield shape_of_text(f"{path} {digest} {'' if 'handoff/' in path else data.decode()}")


def _counted(count: int) -> int:
    return min(count, MOST_COUNTED)


def _is_long_past(at: float, now: float) -> bool:
    return now - at >= LONG_PAST_SECONDS
