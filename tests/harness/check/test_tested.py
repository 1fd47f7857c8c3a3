"""A rule is "passed" only if the run could have broken it."""

import pytest

from batonpass.harness.reports import RuleResult
from support.recordings import Run

TEST_FIRST = {"deny": {"command": "git commit"}, "since": {"write": "src/**"}, "until": {"passed": "pytest"}}
SIGN_OFF = {"deny": {"stop": True}, "since": {"write": "src/**"}, "until": {"passed": "pytest"}}


def checked_work():
    return Run().write("src/a.py").shell("pytest", output="1 passed in 1s")


def test_a_run_that_only_looks_passes_nothing():
    assert Run().shell("ls").stop().check().rules_that(RuleResult.PASSED) == []


@pytest.mark.parametrize(
    ("rule", "untested", "tested"),
    [
        ("reset.repeated-failure", Run().shell("python a.py").write("a.py"), Run().fail().write("a.py")),
        ("marathon.scope", Run().marathon().shell("ls"), Run().marathon().write("src/a.py")),
        ("marathon.high-risk", Run().marathon().shell("ls"), Run().marathon().shell("make")),
        (
            "ledger.early-stop",
            Run().stop(),
            Run().act("longhorizon_open", title="Key", kind="waiting", next="Ask").stop(),
        ),
    ],
)
def test_built_in_rules(rule, untested, tested):
    assert (untested.check().rules[rule], tested.check().rules[rule]) == ("not exercised", "passed")


@pytest.mark.parametrize(
    ("gate", "run", "outcome"),
    [
        (TEST_FIRST, checked_work().shell("git status"), "not exercised"),
        (TEST_FIRST, Run().shell("git commit -m x"), "not exercised"),
        (TEST_FIRST, checked_work().shell("git commit -m x"), "passed"),
        (SIGN_OFF, checked_work(), "not exercised"),
        (SIGN_OFF, Run().stop(), "not exercised"),
        (SIGN_OFF, checked_work().stop(), "passed"),
        ({"deny": {"command": "git push"}, "until": {"passed": "pytest"}}, checked_work().shell("git push"), "passed"),
        ({"deny": {"write": "docs/**"}}, Run().shell("cat docs/a.md"), "not exercised"),
        ({"deny": {"write": "docs/**"}}, Run().write("src/a.py"), "passed"),
        ({"deny": {"command": "git push"}}, Run().shell("make"), "not exercised"),
        ({"deny": {"command": "git push"}}, Run().shell("git commit -m x"), "passed"),
    ],
)
def test_a_policys_own_gates(gate, run, outcome):
    assert run.check(policy={"gate": {"own": gate}}).rules["gate.own"] == outcome
