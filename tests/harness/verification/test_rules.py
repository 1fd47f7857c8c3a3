"""The search on a policy's gates and workflows."""

import json
import tomllib

import pytest
from click.testing import CliRunner

from batonpass import Engine
from batonpass.cli import batonpass
from batonpass.harness.verification import as_text, verify

TDD = """
[workflow.tdd]
start = "red"
final = ["red"]
states.red = { deny = { write = "src/**" }, on = [{ failed = "pytest", to = "green" }] }
states.green = { deny = [{ write = "tests/**" }, { stop = true }], on = [{ passed = "pytest", to = "review" }] }
states.review.deny = { command = "git commit" }
states.review.question = "Is this change good?"
states.review.on = [{ confirmed = true, to = "red" }, { write = "src/**", to = "green" }]
"""


def gate(name, **keys):
    return f"[gate.{name}]\n" + "".join(f"{key} = {value}\n" for key, value in keys.items())


def there_and_back(way, name="w", limits="deny = { stop = true }"):
    """A write leads to the state `open`, and only `way` leads back."""
    return f"""[workflow.{name}]
start = "shut"
states.shut.on = [{{ write = "{name}/**", to = "open" }}]
states.open = {{ {limits}, on = [{{ {way}, to = "shut" }}] }}
"""


def waits(name, denied, until):
    return gate(
        name, deny=f'{{ command = "{denied}" }}', since='{ write = "src/**" }', until=f'{{ passed = "{until}" }}'
    )


def search(text, *only):
    policy = tomllib.loads(text)
    own = [f"{kind}.{name}" for kind in ("gate", "workflow") for name in policy.get(kind, ())]
    return verify(policy, only=only or own, processes=1)


REFUND = 'tool = "refund", if = "input.amount > 50"'
SOUND = {
    "test first": TDD,
    "a path for ever": gate("g", deny='{ write = "src/**" }'),
    "a check for ever": gate("g", deny='{ command = "pytest" }'),
    "a large count": gate("g", deny='{ command = "make deploy" }', after=100_000),
    "a yes lifts it": gate("g", deny="{ stop = true }", question='"Done?"', until="{ confirmed = true }"),
    "a stop needs a yes": gate("g", ask="{ stop = true }"),
    "a way that needs a yes": there_and_back('command = "git push"') + gate("g", ask='{ command = "git push" }'),
    "a way that is only warned of": there_and_back('command = "ship"')
    + gate("g", deny='{ command = "ship" }')
    + '[rules]\n"gate.g" = "warn"',
    "a part of the way is barred": there_and_back('write = "docs/**"') + gate("g", deny='{ write = "**/*.py" }'),
    "only an exception is left": there_and_back('write = "**/*.md"')
    + gate("g", deny='{ write = ["**", "!docs/**", "!w/**"] }'),
    "a window between two conditions": there_and_back(REFUND)
    + gate("g", deny='{ tool = "refund", if = "input.amount > 100 || input.customer == \'x\'" }'),
    "gates in a row": waits("a", "git commit", "make test") + waits("b", "make test", "make lint"),
    "gates that take turns": gate("a", deny='{ tool = "x" }', since='{ tool = "on" }', until='{ tool = "off" }')
    + gate("b", deny='{ tool = "y" }', since='{ tool = "off" }', until='{ tool = "on" }'),
    "a failed linter": there_and_back('command = "ship"').replace('write = "w/**"', 'failed = "ruff check"'),
    "an end that refuses all": """[workflow.w]
start = "open"
final = ["closed"]
states.open.on = [{ tool = "close", to = "closed" }]
states.closed.deny = { tool = "*" }
""",
    "a stop is the way": there_and_back("stop = true", limits='deny = { command = "ship" }').replace(
        'start = "shut"', 'start = "shut"\nfinal = ["shut"]'
    ),
}
# With what the message must say, and the moves after the opening.
TRAPS = {
    "its own way out": (
        TDD.replace('write = "tests/**"', 'command = "pytest"'),
        "workflow.tdd is in the state “green”. Refused: run `pytest` (by workflow.tdd)",
        ["run `pytest`, which fails"],
    ),
    "a trap further on": (
        TDD.replace('write = "tests/**"', 'command = "pytest"').replace('final = ["red"]', 'final = ["review"]'),
        "come to where workflow.tdd is in the state “green”",
        [],
    ),
    "a gate bars a workflow": (
        there_and_back('command = "ship"') + gate("g", deny='{ command = "ship" }'),
        "“open”. Refused: run `ship` (by gate.g)",
        ["write w/file.py"],
    ),
    "by a wider condition": (
        there_and_back(REFUND) + gate("g", deny='{ tool = "refund", if = "input.amount > 10" }'),
        "(by gate.g)",
        ["write w/file.py"],
    ),
    "by a class": (
        there_and_back('command = "ship"') + '[commands]\nforbidden = ["ship"]',
        "(by engine.declared-tool)",
        ["write w/file.py"],
    ),
    "two gates wait for each other": (
        waits("a", "make test", "make lint") + waits("b", "make lint", "make test"),
        "disarm gate.a",
        ["write src/file.py"],
    ),
    "three in a ring": (
        waits("a", "make x", "make y") + waits("b", "make y", "make z") + waits("c", "make z", "make x"),
        "gate.c is in the state “armed”",
        ["write src/file.py"],
    ),
    "each arms the other": (
        gate("a", deny="{ stop = true }", since='{ tool = "x" }', until='{ tool = "y" }')
        + gate("b", deny="{ stop = true }", since='{ tool = "y" }', until='{ tool = "x" }'),
        "stop with the work at rest",
        ["call x"],
    ),
    "no stop for ever": (gate("g", deny="{ stop = true }"), "Refused: stop (by gate.g)", []),
    "a count runs out": (
        gate("g", deny='{ command = "ship" }', after=5000) + there_and_back('command = "ship"'),
        "(by gate.g)",
        [*["run `ship`"] * 4, "write w/file.py"],
    ),
    "the marathon's check is barred on the way": (
        gate("g", deny='{ command = "pytest" }', since='{ write = "src/**" }'),
        "finish a marathon",
        ["marathon_plan", "user “yes”", "write src/file.py"],
    ),
    "the marathon forbids the way out": (
        gate("g", deny='{ command = "pytest" }', until='{ command = "git push --force origin main" }'),
        "finish a marathon",
        [],
    ),
}


@pytest.mark.parametrize("name", SOUND)
def test_a_sound_policy_passes(name):
    report = search(SOUND[name])
    assert report.ok and not report.not_searched, as_text(report)
    assert any(each.model.endswith("+ marathon") for each in report.searches)


@pytest.mark.parametrize("name", TRAPS)
def test_a_trap_gives_the_shortest_way_into_it(name):
    policy, words, moves = TRAPS[name]
    report = search(policy)
    found = report.counterexample
    assert found and found.invariant == 9 and words in found.message, as_text(report)
    assert sorted(found.moves[1:]) == sorted(f"a: {move}" for move in moves)


def test_every_way_of_a_workflow_is_taken():
    report = search(TDD)
    assert (report.untaken, [each.model for each in report.searches]) == ((), ["tdd", "tdd + marathon"])


def test_a_counterexample_leads_an_engine_to_the_state_that_it_names():
    found = search(TRAPS["its own way out"][0]).counterexample
    engine = Engine(None, store="memory", policy=found.policy)
    assert [engine.send(event) for event in found.events][-1].states["tdd"] == "green"


@pytest.mark.parametrize(
    "policy",
    [
        there_and_back('tool = "t", if = "input.x * input.x == 1369"'),
        there_and_back('tool = "t"') + gate("g", deny='{ tool = "t", if = "input.x * input.x != 1369" }'),
    ],
)
def test_a_condition_without_an_input_is_not_searched_and_no_dead_end(policy):
    report = search(policy)
    assert report.ok and "These were not searched:\n  workflow.w: no call was found for tool `t`" in as_text(report)


def test_a_policy_that_allows_no_check_is_told_so():
    report = search(gate("g", deny='{ class = "run" }'))
    assert report.ok and "The marathon" in report.not_searched[0]


def test_one_pair_is_found_among_many_rules():
    crowd = "".join(waits(f"g{number}", "ship", f"make t{number}") for number in range(12))
    report = search(
        crowd + there_and_back('command = "ship"', limits='deny = [{ stop = true }, { command = "make t7" }]'), "w"
    )
    assert "gate.g7 is in the state “armed”" in report.counterexample.message
    assert "small groups" in report.not_searched[0]


@pytest.mark.parametrize("name", ["protected", "gate.protected", "tdd", "workflow.tdd"])
def test_only_takes_a_name_or_a_rule(name, tmp_path):
    (path := tmp_path / "policy.toml").write_text(TDD + gate("protected", deny='{ write = ".env" }'))
    result = CliRunner().invoke(batonpass, ["verify", "--policy", str(path), "--only", name, "--format", "json"])
    model = "tdd" if "tdd" in name else "gate.protected"
    assert [each["model"] for each in json.loads(result.stdout)["searches"]] == [model, f"{model} + marathon"]


def test_the_built_in_models_do_not_meet_the_policys_rules():
    policy = TDD + '[rules]\n"workflow.tdd" = "enforce"\n[commands]\nforbidden = ["pytest"]'
    assert search(policy, "marathon: a constraint").ok


def test_the_shipped_models_take_the_rows_that_serve_such_rules():
    report = verify(only=["policy: a gate is dropped", "policy: a rule's question"], processes=1)
    assert report.ok and all(each.crashes for each in report.searches), as_text(report)
    assert not [row for row in report.untaken if row.startswith("policy,") or "RuleMovedOn" in row]
