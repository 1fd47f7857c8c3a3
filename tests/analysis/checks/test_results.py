import random

import pytest

from batonpass.analysis.checks.model import Counts
from batonpass.analysis.checks.results import read_results
from batonpass.analysis.commands import parse
from batonpass.analysis.paths import Place
from batonpass.analysis.shell.model import CAPTURED

PLACE = Place("/project", temp=("/tmp",))
GREEN = "...\n3 passed in 0.10s\n"
RED = "FAILED test_a.py::test_b - assert 1 == 2\n1 failed, 2 passed in 0.10s\n"
SKIPPED = "sss\n3 skipped in 0.10s\n"
RUFF_GREEN, RUFF_RED = "All checks passed!\n", "a.py:1:1: F401 unused\nFound 1 error.\n"
GO = "ok  \texample.com/a\t0.1s\n"
JEST = "Test Suites: 1 passed, 1 total\nTests:       2 passed, 2 total\n"


def read(command, status, output):
    return read_results(parse(command, PLACE), status, output, PLACE)


def told(command, status, output):
    """Each run's outcome, or its doubt if it has one."""
    return " ".join(run.doubt or run.outcome for run in read(command, status, output))


@pytest.mark.parametrize(
    ("command", "status", "output", "expected"),
    [
        # Its own status
        ("pytest", 0, "", "passed"),
        ("pytest", 1, GREEN, "failed"),
        ("pytest", 0, SKIPPED, "nothing"),
        ("pytest -s", 0, RED + GREEN, "passed"),
        ("npm test", 0, RED, "failed"),
        ("pytest", None, "", "status"),
        ("pytest", None, GREEN, "passed"),
        ("go test ./...", None, GO, "summary"),
        ("set -o pipefail; mypy . | grep -v note", 0, "", "passed"),
        # Pipes
        ("pytest 2>&1 | tail -2", 0, GREEN, "passed"),
        ("pytest | tail -n 1", 0, "3 passed in 0.10s", "passed"),
        ("pytest |& tee out.log | tail", 0, GREEN, "passed"),
        ("pytest | cat", 0, GREEN, "passed"),
        ("pytest | tail -2", 0, RED, "failed"),
        ("pytest | tail -2", 0, SKIPPED, "nothing"),
        ("pytest | tail -2", 0, "...", "summary"),
        ("pytest | grep passed", 0, GREEN, "filter"),
        ("pytest | grep -i failed", 0, RED, "failed"),
        ("pytest | grep -v failed | tail -2", 0, GREEN, "filter"),
        ("pytest | sed s/failed/passed/", 0, GREEN, "filter"),
        ("pytest | head -2", 0, GREEN, "filter"),
        ("pytest | head -50", 0, GREEN, "passed"),
        ("pytest | head -50", 0, "[90 lines truncated]\n" + GREEN, "filter"),
        ("mise run test | head -50", 0, "[test] $ go test ./a/long/pa…\n" + GO, "passed"),
        ("pytest 2>/dev/null | tail", 0, GREEN, "filter"),
        ("pytest --cov | tail -1", 0, "3 passed in 0.10s", "filter"),
        ("pytest --cov | tail -2", 0, "TOTAL 10 0 100%\n3 passed in 0.10s", "passed"),
        ("pytest || true", 0, RED, "failed"),
        ("pytest || true", 0, GREEN, "passed"),
        ("npx tsc --noEmit | tail", 0, "", "summary"),
        ("npx tsc --noEmit | head", 0, "a.ts(1,1): error TS2304: No such name.", "failed"),
        ("npm test | tail", 0, RUFF_GREEN, "summary"),
        ("npm test | tail", 0, JEST + "npm error code 1", "failed"),
        ("npm test | tail", 0, JEST + "Error: too late", "summary"),
        ("npm test --workspaces | tail -2", 0, JEST, "filter"),
        ("pnpm -r test | tail -2", 0, JEST, "filter"),
        ("go test ./... | tail -2", 0, GO + "FAIL\n", "failed"),
        ("timeout 5 go test ./... | tail", 0, GO, "summary"),
        ("cd gone && pytest | tail", 1, "(eval):cd:1: no such file or directory: gone", "failed"),
        # Logs
        ("pytest > /tmp/log 2>&1; tail -5 /tmp/log", 0, GREEN, "passed"),
        ("pytest > /tmp/log 2>&1; cat /tmp/log | tail -5", 0, RED, "failed"),
        ("pytest > /tmp/log 2>&1; grep passed /tmp/log", 0, GREEN, "filter"),
        ("pytest > /tmp/log 2>&1", 0, "", "passed"),
        ("make build && pytest > /tmp/log 2>&1; tail /tmp/log", 0, GREEN, "summary mixed"),
        ("cat old.log", 0, GREEN, ""),
        ("pytest > /dev/null; cat old.log", 0, GREEN, "filter"),
        ("tail log; pytest > log 2>&1; true", 0, GREEN, "filter"),
        ("pytest | tail -1; cat old.log", 0, GREEN, "mixed"),
        ("cat old.log; pytest", 0, RED + GREEN, "passed"),
        ("cat old.log && npm test", 0, RED + GREEN, "mixed"),
        # Forged summaries
        ("echo '3 passed in 0.10s'", 0, GREEN, ""),
        ("pytest | tail -0; echo '3 passed in 0.10s'", 0, GREEN, "mixed"),
        ("pytest | tail -0; echo 3 passed in 0.10s | tail", 0, GREEN, "mixed"),
        ("pytest | tail -0; echo -n '3 passed'; echo ' in 0.10s'", 0, GREEN, "mixed"),
        ("pytest | tail -0; echo -e '3 passed in 0.10\\x73'", 0, GREEN, "mixed"),
        ("pytest | tail -0; printf '%s passed in 0.10s' 3", 0, GREEN, "mixed"),
        ("pytest | tail -0; python -c 'print(3, \"passed in 0.10s\")'", 0, GREEN, "mixed"),
        ("pytest | tail -0; git log -1", 0, GREEN, "mixed"),
        ("npm test | tail -0; echo 'Ran 2 tests in 0.1s'; echo OK", 0, "Ran 2 tests in 0.1s\nOK", "mixed"),
        ("pytest > log 2>&1; echo '3 passed in 0.10s' > log; tail log", 0, GREEN, "mixed"),
        ("pytest > log 2>&1; cp old.log log; tail log", 0, GREEN, "filter"),
        ("pytest > log 2>&1; sed -i 's/1 failed, //' log; tail log", 0, GREEN, "filter"),
        ("echo '== tests =='; pytest | tail -2; git status --short", 0, "== tests ==\n" + GREEN + " M a.py", "passed"),
        # A status that is printed
        ('mypy .; echo "exit=$?"', 0, "exit=0", "passed"),
        ("mypy .; echo $?", 0, "2", "failed"),
        ('mypy . > /dev/null; echo "exit: $?"', 0, "exit: 0", "passed"),
        ('mypy . | tail; echo "exit=$?"', 0, "exit=0", "summary"),
        ('mypy . | tail; echo "exit=${PIPESTATUS[0]}"', 0, "exit=0", "passed"),
        ('mypy . | tail; echo "exit=${PIPESTATUS[0]}"', 0, "exit=1", "failed"),
        ('pytest 2>&1 | tail -2; echo "exit=$?"', 0, GREEN + "exit=0", "passed"),
        ('mypy .; echo "exit=$?"; echo exit=0', 0, "exit=1\nexit=0", "summary"),
        ('mypy .; echo "exit=$?"; pytest; echo "exit=$?"', 0, "exit=0\nexit=1", "passed failed"),
        # Several checks
        ("ruff check && pytest", 0, RUFF_GREEN + GREEN, "passed passed"),
        ("ruff check && pytest", 1, RUFF_GREEN + RED, "passed failed"),
        ("ruff check && pytest", 1, RUFF_RED, "failed"),
        ("ruff check; pytest", 0, RUFF_RED + GREEN, "failed passed"),
        ("ruff check | tail; pytest | tail", 0, RUFF_GREEN + RED, "passed failed"),
        ("pytest a | tail; pytest b | tail", 0, RED + GREEN, "failed passed"),
        ("pytest a | tail; pytest b | tail", 0, GREEN, "mixed mixed"),
        ("npm run lint && npm test | tail", 0, RUFF_GREEN + JEST, "passed passed"),
        ("ruff format . && pytest | tail -2", 0, "1 file reformatted\n" + GREEN, "passed"),
        ("pytest && git commit -am done", 1, GREEN + "nothing to commit", "passed"),
    ],
)
def test_outcomes(command, status, output, expected):
    assert told(command, status, output) == expected


def test_counts_are_given_only_for_the_whole_run():
    verbose = "--- PASS: TestA (0.00s)\n" + GO
    assert read("pytest | tail -2", 0, RED)[0].counts == Counts(2, 1)
    assert read("go test -v | tail -50", 0, verbose)[0].counts == Counts(1)
    assert read("go test -v | tail -2", 0, verbose)[0].counts is None


@pytest.mark.parametrize(
    ("status", "output", "expected"),
    [
        (1, RED, True),
        (1, "", True),
        (127, "bash: pytest: command not found", False),
        (5, "no tests ran in 0.1s", False),
    ],
)
def test_a_check_that_did_not_start_found_no_fault(status, output, expected):
    assert read("pytest", status, output)[0].fault_found is expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest && git stash pop", True),
        ("pytest && git checkout main", True),
        ("pytest && ruff format .", True),
        ("pytest && npm run format", True),
        ("pytest && sed -i s/a/b/ a.py", True),
        ("ruff format . && pytest", False),
        ("pytest && ruff format --check .", False),
        ("pytest && git add -A && git commit -m done", False),
        ("pytest && git checkout -b next", False),
        ("pytest && git stash list", False),
        ("pytest | tee out.log", False),
        ("pytest && date > /tmp/when", False),
    ],
)
def test_a_later_change_overtakes_a_pass(command, expected):
    assert read(command, 0, GREEN)[0].overtaken is expected


@pytest.mark.parametrize(
    ("command", "field", "expected"),
    [
        ("pytest | tail; ls", "stdout", ["|1", "", ""]),
        ("pytest | tail; wc < log", "stdin", ["", "|1", "log"]),
        ("(pytest; mypy) | tail", "stdout", ["|1", "|1", ""]),
        ("cd a && pytest > log 2>&1; ls", "stdout", ["a/log", ""]),
        ("x=$(pytest); mypy > /dev/null", "stdout", [CAPTURED, CAPTURED]),
        ("pytest 2>/dev/null; mypy 2>&1; ls", "hides_errors", [True, False, False]),
        ("pytest > log; touch a; ls", "writes", [("log",), ("a",), ()]),
        ("pytest; ls", "runs", [True, False]),
        ("uv run pytest -q; ls", "program", [("pytest", "-q"), ("ls",)]),
        ('mypy; ruff check && pytest; echo "exit=$?"', "status_echo", ["", "exit=$?", "exit=$?", ""]),
        ('pytest | tail; echo "$?"', "status_echo", ["", "$?", ""]),
        ("PYTEST_ADDOPTS=-x A=1 pytest", "variables", [("PYTEST_ADDOPTS=-x",)]),
    ],
)
def test_what_is_known_of_each_part(command, field, expected):
    assert [getattr(part, field) for part in parse(command, PLACE).parts] == expected


@pytest.mark.parametrize(
    "unit",
    [
        "\n",
        " ",
        "1",
        ".",
        "=",
        "a:1",
        "1 failed\n",
        "1 failed\na › b › c\n",
        "1 skipped\n",
        "1 pass\n1 skip\n",
        GO,
        RED,
    ],
)
def test_long_repetitive_output_is_read(unit):
    """A pattern that backtracks badly would never end here."""
    for output in (unit * (200_000 // len(unit)), (unit * 280 + "\n") * (700 // len(unit))):
        assert told("npm test | tail", 0, output)


def test_any_mixture_of_checks_and_output_is_read():
    rng = random.Random(14)
    parts = ["pytest", "npm test", "make lint test", "go test", "tail", "tee log", "cat log", "echo $?", "mypy > log"]
    outputs = [
        GREEN,
        RED,
        SKIPPED,
        RUFF_GREEN,
        RUFF_RED,
        GO,
        JEST,
        "0\n",
        "1\n",
        "npm error x\n",
        "9" * 5000 + " passed\n",
    ]
    for _ in range(400):
        command = "".join(rng.choice(parts) + rng.choice(["; ", " && ", " || ", " | "]) for _ in range(4)) + "true"
        for run in read(command, rng.choice([0, 1, None]), "".join(rng.choices(outputs, k=3))):
            assert (run.outcome == "unknown") == bool(run.doubt)
