"""Gates, workflows and classes as a policy file states them: mistakes, limits, the schema and printing."""

import json
import tomllib
from pathlib import Path

import jsonschema
import pytest
from click.testing import CliRunner

from batonpass import InputError
from batonpass.cli import batonpass
from batonpass.runtime.policies import load_policy

ROOT = Path(__file__).parents[2]
POLICY = '''# [gate.comment]
[gate.protected]
deny = { write = ["migrations/**", ".env"] }
message = """Generated.
deny = [x]"""

[gate."big-refund"]
ask = [
    { command = "git push" },
    { tool = "refund", if = "input.amount > 100" },
]

[workflow.tdd]
start = "red"
final = ["red"]

[workflow.tdd.states.red]
on = [{ failed = "pytest", to = "in-review" }]

[workflow.tdd.states.in-review]
question = "Good?"

[[workflow.tdd.states.in-review.on]]
confirmed = true
to = "red"

[[workflow.tdd.states.in-review.on]]
class = "write"
to = 'red'

[tools]
"mcp__forge__*" = "risky"
save = { class = "write", paths = ["path"] }

[commands]
risky = ["./ship.sh"]

[rules]
"gate.protected" = "warn"
'''


def load(tmp_path, text):
    (tmp_path / "batonpass.toml").write_text(text, encoding="utf-8", newline="")
    return load_policy(tmp_path / "batonpass.toml").policy


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("old", "new", "line", "says"),
    [
        ("{ write", "{ writes", 3, 'did you mean "write"'),
        ("deny = { w", "denny = { w", 3, 'did you mean "deny"'),
        ("[gate.protected]", "[gates.protected]", 2, 'did you mean "gate"'),
        ("deny = { write = [", "ask = { tool = 'a' }\ndeny = { write = [", 2, "exactly one of deny, ask and warn"),
        ('{ write = ["migrations/**", ".env"] }', '"migrations/**"', 3, "must be an object"),
        ('{ write = ["migrations/**", ".env"] }', "{}", 3, "matches nothing"),
        ('["migrations/**", ".env"]', '"!docs"', 3, "only exceptions"),
        ("{ write", "{ stop = true, write", 3, "write a list of patterns"),
        ('command = "git push"', 'passed = "pytest"', 9, "belongs under until"),
        ('"git push"', '"git add . && git push"', 9, "several commands"),
        ('"git push"', '"cd prod && git push"', 9, "a folder or a variable"),
        ("deny = { w", "write = 'a'\ndeny = { w", 3, "goes inside a pattern"),
        ("deny = { w", "mode = 'warn'\ndeny = { w", 3, "goes under [rules]"),
        ("input.amount > 100", "amount > 100", 10, 'did you mean "input.amount"'),
        ("input.amount > 100", "input.a.matches('(')", 10, "no regular expression"),
        ("if =", "iff =", 10, 'did you mean "if"'),
        ("input.amount > 100", "input.amount >", 10, "not valid CEL"),
        ("input.amount > 100", "inptu.amount > 100", 10, 'did you mean "input"'),
        ("input.amount > 100", "input.a.startswith('x')", 10, 'did you mean "startsWith"'),
        ("input.amount > 100", "input.a.all(x, x.all(y, y.all(z, z)))", 10, "the limit is 2"),
        ("input.amount > 100", "true && " * 200 + "true", 10, "limit of 1,000 characters"),
        ('start = "red"', 'start = "read"', 14, 'did you mean "red"'),
        ('start = "red"\n', "", 13, "start is missing"),
        ('final = ["red"]', 'final = ["done"]', 15, 'unknown state "done"'),
        ('to = "in-review"', 'to = "red"', 20, "in-review is unreachable"),
        ("failed =", "faild =", 18, 'did you mean "failed"'),
        ('question = "Good?"', "", 24, "needs a question"),
        ('class = "write"\n', 'class = "writing"\n', 28, "one of read, run, write"),
        ("to = 'red'", "to = 'rad'", 29, 'did you mean "red"'),
        ('= "risky"', '= "scary"', 32, "one of read, run, write"),
        ("paths =", "path =", 33, 'did you mean "paths"'),
        ("risky = [", "riskey = [", 36, 'did you mean "risky"'),
        ('"gate.protected" =', '"gate.protect" =', 39, 'did you mean "gate.protected"'),
        ("[tools]", "[check.tools]", 31, "[tools] is a table of its own"),
    ],
)
def test_a_mistake_names_its_line_and_what_was_meant(tmp_path, ending, old, new, line, says):
    text = POLICY.replace(old, new, 1)
    if "gates." in new:
        text = text.partition("[rules]")[0]
    with pytest.raises(InputError) as error:
        load(tmp_path, text.replace("\n", ending))
    assert f"batonpass.toml: line {line}: " in str(error.value) and says in str(error.value)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("".join(f"gate.g{n}.deny.tool = 'a'\n" for n in range(501)), "the limit is 500"),
        ('[workflow.marathon]\nstart = "a"\nstates.a = {}', "name of another machine"),
        ('[workflow.w]\nstart = "a"\nstates.a.deny.stop = true', "no state in which work may rest"),
        ('[gate."a b"]\ndeny.tool = "a"', "needs a name"),
        ('[gate]\ndeny = { write = "a" }', "a gate without a name"),
        ("gate = 3", "gate must be an object"),
    ],
)
def test_limits_and_names(tmp_path, text, says):
    with pytest.raises(InputError, match=says):
        load(tmp_path, text)


def run(tmp_path, *words):
    result = CliRunner().invoke(batonpass, [*words, "--policy", str(tmp_path / "batonpass.toml")])
    assert result.exit_code == 0, result.output
    return result.stdout


def test_what_is_printed_reads_back_as_the_same_rules(tmp_path):
    first = load(tmp_path, POLICY)
    printed = json.loads(run(tmp_path, "policy", "--format", "json"))
    again = load(tmp_path, run(tmp_path, "policy"))
    assert (again.own_rules, again.tools, again.commands) == (first.own_rules, first.tools, first.commands)
    assert printed["gate"]["big-refund"]["ask"][1] == {"tool": ["refund"], "if": "input.amount > 100"}
    assert printed["rules"]["workflow.tdd"] == "enforce"


def test_the_shipped_schema_takes_what_batonpass_takes(tmp_path):
    schema = json.loads((ROOT / "docs/reference/batonpass.schema.json").read_text(encoding="utf-8"))
    load(tmp_path, POLICY)
    files = [path.read_text(encoding="utf-8") for path in ROOT.glob("examples/**/*.toml")]
    for text in (POLICY, run(tmp_path, "policy"), *files):
        jsonschema.validate(tomllib.loads(text), schema)
    for old, new in [("failed =", "faild ="), ('= "risky"', '= "scary"'), ('= "warn"', '= "loud"')]:
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(tomllib.loads(POLICY.replace(old, new)), schema)


def test_a_state_whose_name_mermaid_cannot_read_is_drawn_under_another(tmp_path):
    load(tmp_path, POLICY)
    drawn = run(tmp_path, "diagram", "tdd")
    assert 'state "in-review" as state_2' in drawn and "red --> state_2: failed pytest" in drawn
    assert "armed" in run(tmp_path, "diagram", "protected") == run(tmp_path, "diagram", "gate.protected")
