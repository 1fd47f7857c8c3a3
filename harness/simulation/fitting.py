"""Fits a workload to recorded sessions, and compares it with sessions that were left out."""

import os
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from random import Random
from statistics import fmean, median
from typing import Any, NamedTuple

from attrs import asdict, evolve, frozen

from batonpass.engine.errors import InputError
from batonpass.formats.terminal import counted
from batonpass.harness.simulation.measuring import Measured, measure
from batonpass.harness.simulation.workload import (
    BUILT_IN,
    BUILT_IN_SOURCE,
    COMPACTS_AT,
    PERCENTILES,
    Workload,
    calls_in_batch,
)
from batonpass.runtime.home import PathName

FEWEST_SESSIONS = 5
FEWEST_TO_LEAVE_OUT = 30  # With fewer, the third that is left out says nothing.
MOST_WRONG_ATTEMPTS = 6
DRAWN_TASKS = 3000
PROBLEMS_NAMED = 3
GROWTH, WINDOW, PACE = "context growth", "the usable window", "the time of a call"


class Match(NamedTuple):
    """One figure, of tasks drawn from a fit and of recorded ones that it has not seen."""

    what: str
    modelled: float
    recorded: float


@frozen
class Fit:
    workload: Workload = BUILT_IN
    source: str = BUILT_IN_SOURCE
    borrowed: tuple[str, ...] = ()  # What the recordings do not show, and the built-in fit gives.
    left_out: int = 0  # Sessions, for the matches. The workload itself is fitted to all.
    matches: tuple[Match, ...] = ()
    problems: tuple[str, ...] = ()  # What could not be read.

    def as_dict(self) -> dict[str, Any]:
        return {**asdict(self), "matches": [each._asdict() for each in self.matches]}


def fit(paths: PathName | Iterable[PathName], progress: Callable[[int, int], object] = lambda done, total: None) -> Fit:
    """Measure the recordings in these files, folders and stores, for `simulate(fit=...)`."""
    sessions, problems = measure([paths] if isinstance(paths, str | os.PathLike) else paths, progress)
    if len(sessions) < FEWEST_SESSIONS:
        unread = f" {len(problems)} could not be read: {'; '.join(problems[:PROBLEMS_NAMED])}" if problems else ""
        raise InputError(
            f"a fit needs at least {FEWEST_SESSIONS} recorded sessions in which the agent changed a file, "
            f"and these have {len(sessions)}.{unread}"
        )
    workload, borrowed = fitted(sessions)
    whole = Fit(workload, counted(len(sessions), "recorded session"), borrowed, problems=tuple(problems))
    if len(sessions) < FEWEST_TO_LEAVE_OUT:
        return whole
    Random(0).shuffle(sessions)
    left_out, kept = sessions[: len(sessions) // 3], sessions[len(sessions) // 3 :]
    return evolve(whole, left_out=len(left_out), matches=matches(fitted(kept)[0], left_out))


def fitted(sessions: Sequence[Measured]) -> tuple[Workload, tuple[str, ...]]:
    """And what had to be borrowed."""
    batches = [batch for session in sessions for batch in session.batches]
    lengths = sorted(batch.calls for batch in batches)
    attempts = sum(batch.wrong_attempts + 1 for batch in batches)
    others = max(sum(lengths) - 2 * attempts, 1)
    edits = min(max(sum(session.edits for session in sessions) - attempts, 0) / others, 1)
    failures = min(sum(session.failures for session in sessions) / others, 1 - edits)
    workload = evolve(
        BUILT_IN,
        batches=_histogram(len(session.batches) - 1 for session in sessions),
        batch_calls=tuple(lengths[round(each / 100 * (len(lengths) - 1))] for each in PERCENTILES),
        wrong_attempts=_histogram(min(batch.wrong_attempts, MOST_WRONG_ATTEMPTS) for batch in batches),
        edits=round(edits, 3),
        failures=round(failures, 3),
    )
    optional: dict[str, dict[str, Any]] = {
        GROWTH: _growth(sessions),
        WINDOW: _window(sessions),
        PACE: _pace(sessions),
    }
    for found in optional.values():
        workload = evolve(workload, **found)
    # Where no context was compacted, the window is at least what was seen in it.
    largest = max((tokens for each in sessions for context in each.contexts for _, tokens in context), default=0)
    least = max(2 * workload.first_tokens, 0 if optional[WINDOW] else round(largest / COMPACTS_AT))
    borrowed = tuple(name for name, found in optional.items() if not found)
    return evolve(workload, window=max(workload.window, least)), borrowed


def _histogram(values: Iterable[int]) -> tuple[int, ...]:
    counts = Counter(values)
    return tuple(counts[value] for value in range(max(counts) + 1))


def _growth(sessions: Sequence[Measured]) -> dict[str, int]:
    contexts = [context for session in sessions for context in session.contexts if context]
    firsts = [session.contexts[0][0][1] for session in sessions if session.contexts[0]]
    calls = sum(context[-1][0] - context[0][0] for context in contexts)
    grown = sum(max(tokens for _, tokens in context) - context[0][1] for context in contexts)
    return {"first_tokens": round(median(firsts)), "tokens_per_call": round(grown / calls)} if calls and firsts else {}


def _window(sessions: Sequence[Measured]) -> dict[str, int]:
    """Few clients record it, so it is taken from the size at which they compact."""
    sizes = [context[-1][1] for session in sessions for context in session.contexts[:-1] if context]
    return {"window": round(median(sizes) / COMPACTS_AT)} if sizes else {}


def _pace(sessions: Sequence[Measured]) -> dict[str, float]:
    gaps = [gap for session in sessions for gap in session.gaps]
    return {"seconds_per_call": round(fmean(gaps), 1)} if any(gaps) else {}


class _Shape(NamedTuple):
    batch_calls: Sequence[int]
    wrong_attempts: int
    compactions: int
    tokens: int


def matches(workload: Workload, sessions: Sequence[Measured]) -> tuple[Match, ...]:
    random = Random(0)
    modelled = _figures([_drawn(workload, random) for _ in range(DRAWN_TASKS)])
    recorded = _figures(list(map(_recorded, sessions)))
    return tuple(Match(what, round(modelled[what], 2), round(value, 2)) for what, value in recorded.items())


def _recorded(session: Measured) -> _Shape:
    calls, wrong = zip(*((batch.calls, batch.wrong_attempts) for batch in session.batches), strict=True)
    return _Shape(calls, sum(wrong), len(session.contexts) - 1, session.tokens)


def _drawn(workload: Workload, random: Random) -> _Shape:
    """As the diligent agent does it without a policy."""
    batches = workload.draw(random)
    calls = [calls_in_batch(lead_in, wrong) for lead_in, wrong in batches]
    size, tokens, compactions = workload.first_tokens, 0, 0
    for _ in range(sum(calls)):
        tokens, size = tokens + size, size + workload.tokens_per_call
        if size >= workload.window * COMPACTS_AT:
            size, compactions = workload.first_tokens, compactions + 1
    return _Shape(calls, sum(wrong for _, wrong in batches), compactions, tokens)


def _figures(tasks: Sequence[_Shape]) -> dict[str, float]:
    calls, longest = [sum(task.batch_calls) for task in tasks], [max(task.batch_calls) for task in tasks]
    figures = {
        "Calls in a task, median": median(calls),
        "Calls in a task, mean": fmean(calls),
        "Tasks of over 100 calls, %": 100 * fmean(each > 100 for each in calls),
        **{
            f"Tasks with a batch of over {limit} calls, %": 100 * fmean(each > limit for each in longest)
            for limit in (25, 60, 200)
        },
        "Wrong attempts in a task, mean": fmean(task.wrong_attempts for task in tasks),
    }
    if read := [task for task in tasks if task.tokens]:
        figures["Tasks with a compaction, %"] = 100 * fmean(task.compactions > 0 for task in read)
        figures["Million tokens for a task, mean"] = fmean(task.tokens for task in read) / 1e6
    return figures
