"""Every sample is the output of a real tool; the scripts beside them say how it was made."""

import json
from pathlib import Path

import pytest

from batonpass.analysis.checks.model import Outcome
from batonpass.analysis.checks.results import read_results
from batonpass.analysis.commands import parse
from batonpass.analysis.paths import Place

PLACE = Place("/project")
SAMPLES = [
    pytest.param(run, id=f"{path.stem}: {run['command']}: {run['name']}")
    for path in sorted((Path(__file__).parent / "samples").glob("*.json"))
    for run in json.loads(path.read_text(encoding="utf-8"))["runs"]
]


def read(command, status, output):
    return read_results(parse(command, PLACE), status, output, PLACE)


def outcome_of(command, status, output):
    outcomes = {run.outcome for run in read(command, status, output)}
    return next(
        (each for each in (Outcome.FAILED, Outcome.UNKNOWN, Outcome.NOTHING, Outcome.PASSED) if each in outcomes), None
    )
