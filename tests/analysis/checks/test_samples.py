"""Every sample is the output of a real tool; the scripts beside them say how it was made."""

import json
from pathlib import Path

import pytest

from batonpass.analysis.checks.model import Counts, Outcome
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


def listed(sample, names):
    """A name is the start of the sample's id."""
    return sample.id.startswith(tuple(line.strip() for line in names.split("\n") if line.strip()))


def without(names, truth=None):
    return [each for each in SAMPLES if not listed(each, names) and truth in (None, truth_of(*each.values))]


def truth_of(run):
    return "failed" if run["exit"] else run["outcome"]


def tails(run):
    """The outcome behind `tail`, by its length. Beyond 40 lines only some lengths are tried."""
    lines = run["output"].splitlines(keepends=True)
    lengths = {*range(1, min(len(lines), 40) + 1), len(lines) // 2 + 1, len(lines) + 10}
    return {n: outcome_of(f"{run['command']} 2>&1 | tail -{n}", 0, "".join(lines[-n:])) for n in sorted(lengths)}


def piped(run):
    return outcome_of(f"{run['command']} 2>&1 | tee /tmp/log", 0, run["output"])


NO_CHECK = """
    black: black .:
    cargo-fmt: cargo fmt:
    flake8: flake8 --exit-zero
    npm: npm nope
    pnpm: pnpm nope
    prettier: prettier --write
    ruff: ruff format:
    yarn: yarn nope
"""
# They pass as builds.
BUILDS = """
    cargo-test: cargo test --no-run
    gradle: gradle build -x test
"""

# Known limits. No test ran, but status and output are those of a pass.
EMPTY_UNSEEN = """
    dotnet-test: dotnet test: not a test project
    go-test: go test ./...: all skipped, which the output does not show
    go-test: go test -bench
    gradle: gradle test: all skipped, which the output does not show
    minitest: rake test: rake, no tests
    node: node --test --test-name-pattern=nope
    playwright: playwright test -g nope --pass-with-no-tests
"""
# The summary is green, and only the status tells of the failure.
FAILURE_UNSEEN = """
    bun: bun test --coverage: coverage too low
    npm: npm test --silent: silent step fails
    rspec: rspec: tests pass, exit hook fails
"""
# The summary is green, and a tail of up to this many lines cuts off the only sign of the failure.
CUT_OFF = {
    "gradle: gradle test: one fails, told to exit 0": 4,
    "minitest: ruby -Itest test/calc_test.rb: tests pass, a hook raises": 8,
    "npm: npm run test: silent step fails": 10,
    "npm: npm test: silent step fails": 9,
    "pytest: pytest -q: exit called": 1,
    "pytest: pytest: interrupted": 1,
}
# They complain and exit 0. Behind a pipe, the complaint counts.
LENIENT = """
    pylint: pylint --fail-under
    rubocop: rubocop --fail-level
    staticcheck: staticcheck -fail none
"""
# Behind a pipe these are unknown: there is no summary, or it does not settle the matter.
UNSETTLED = """
    clang: clang -Wall -c main.c: warnings only
    cmake-build: cmake --build build: clean
    cmake-build: cmake --build build: up to date
    cmake-build: cmake --build build: warnings only
    cmake-build: CLICOLOR_FORCE=1 cmake --build build: colour, clean
    flake8: flake8 --count --statistics: clean
    gcc: gcc -Wall -c main.c: warnings only
    go-test: go test -json ./...: json, passes
    javac: javac -Xlint:all
    maven: mvn -q test: quiet, passes
    mocha: mocha: import error
    mocha: mocha: late error
    node: node --test --test-reporter=dot: pass
    npm: npm run test: silent step fails
    npm: npm test: silent step fails
    oxlint: oxlint -D correctness -f unix
    oxlint: oxlint --deny-warnings
    php-lint: php -l a.php: clean
    php-lint: php -l a.php: warnings only
    phpunit: phpunit --fail-on-risky
    prettier: prettier -l .: errors
    prettier: prettier --check --write
    pyright: pyright --warnings
    pytest: pytest -qq: pass
    pytest: pytest: crash
    tsc: tsc -b --verbose
    turbo: turbo run test --output-logs=errors-only: workspaces pass
    unittest: python -m unittest: scary words
    vitest: vitest run --reporter=tap-flat: pass
"""
# Counts are those of the summary, which leaves out errors outside a test, or skipped tests; or there is none.
COUNTED_OTHERWISE = """
    dotnet-test: dotnet test --tl:on
    go-test: go test -json
    jest: jest: import error
    jest: jest -i: first file cannot load
    mocha: mocha -R tap
    playwright: playwright test: teardown error
    rspec: rspec: load error
    rspec: rspec: tests pass, a hook raises
    vitest: vitest run: first file cannot load
    vitest: vitest run: unhandled error
"""


@pytest.mark.parametrize("run", without(NO_CHECK + BUILDS + EMPTY_UNSEEN))
def test_with_its_own_status(run):
    outcome = outcome_of(run["command"], run["exit"], run["output"])
    assert outcome == truth_of(run) or (outcome is None and run["outcome"] == "nothing")


@pytest.mark.parametrize("run", [s for s in without(COUNTED_OTHERWISE) if s.values[0].get("passed") is not None])
def test_counts(run):
    counts = next((each.counts for each in read(run["command"], run["exit"], run["output"])[::-1]), None)
    if counts or run["passed"]:
        assert counts == Counts(run["passed"], run["failed"], run["skipped"])


@pytest.mark.parametrize("run", without(NO_CHECK + FAILURE_UNSEEN + LENIENT + UNSETTLED))
def test_behind_a_pipe_that_cuts_nothing(run):
    if run["outcome"] != "nothing" and run["output"].strip():
        assert piped(run) == run["outcome"]


@pytest.mark.parametrize("run", without(NO_CHECK + FAILURE_UNSEEN, "failed"))
def test_no_tail_turns_a_failure_into_a_pass(run, request):
    hidden_up_to = CUT_OFF.get(request.node.callspec.id, 0)
    assert not [length for length, outcome in tails(run).items() if outcome == "passed" and length > hidden_up_to]


@pytest.mark.parametrize("run", without(BUILDS + EMPTY_UNSEEN, "nothing"))
def test_an_empty_run_is_no_pass_behind_a_pipe(run):
    assert piped(run) != "passed"


@pytest.mark.parametrize(
    "names", [NO_CHECK, BUILDS, EMPTY_UNSEEN, FAILURE_UNSEEN, LENIENT, UNSETTLED, COUNTED_OTHERWISE]
)
def test_each_listed_name_is_of_a_sample(names):
    assert [name for name in names.strip().split("\n") if not any(listed(each, name) for each in SAMPLES)] == []
