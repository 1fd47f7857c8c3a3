"""What the real mypy says of an application's calls, and what `if decision:` means."""

import importlib.util
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import attrs
import pytest

from batonpass import Decision, Engine, InputError, Verdict
from batonpass.formats import wire
from batonpass.hosts.frameworks import Guard, ToolCall
from batonpass.runtime import keywords

ROOT = Path(__file__).parents[2]
RIGHT = [
    'call("c", "shell", command="ls", cwd="src", id="e1")',
    'call("c", "read", path="a")',
    'call("c", "search", query="a")',
    'call("c", "write", path="a", content="")',
    'call("c", "edit", path="a", new="b")',
    'call("c", "edit", path="a", new="b", old=None, lines=[1, 2])',
    'call("c", kind="delete", path="a")',
    'call("c", "other", name="refund", input={"amount": 1})',
    'call("c", "shell", **fields)',
    'any_call("c", kind, **fields)',
    'start("clear", "old")',
    'user("Hi", "host", asked="Which?", at="2026-01-01T00:00:00Z")',
    'result("c", exit_code=1, status_known=False)',
    'stop("Done", id="e2")',
]
WRONG = [
    'call("c", "shel", comand="ls")',
    'call("c", "shel", command="ls")',
    'call("c", "shell", comand="ls")',
    'call("c", "shell", command=["ls"])',
    'call("c", "shell", command="ls", path="a")',
    'call("c", "write", path="a")',
    'call("c", kind, command="ls")',
    'start("resumed")',
    'user("Hi", "person")',
    'user("Hi", orgin="host")',
    'result("c", exitcode=1)',
    'say("Hi", status_known=False)',
    "end(id=1)",
]
OPENING = """\
from typing import Any, assert_type
from batonpass import Decision, Engine
async def main(engine: Engine, kind: str, fields: dict[str, Any]) -> None:
"""
FORMS = {"sync": 'engine.session("s")', "async": 'await engine.async_session("s")'}


@pytest.fixture(scope="module")
def faulted(tmp_path_factory):
    """The lines of one program to which mypy objects."""
    if importlib.util.find_spec("mypy") is None:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("mypy is not installed")
    lines = OPENING.splitlines()
    lines += [f"    assert_type({form}.{use}, Decision)" for form in FORMS.values() for use in RIGHT]
    lines += [f"    {form}.{use}" for form in FORMS.values() for use in WRONG]
    program = tmp_path_factory.mktemp("types") / "program.py"
    program.write_text("\n".join(lines))
    command = [sys.executable, "-m", "mypy", "--follow-imports=silent", "--config-file=", "--strict", program.name]
    environment = os.environ | {"MYPYPATH": str(ROOT / ".links")}
    done = subprocess.run(command, cwd=program.parent, env=environment, capture_output=True, text=True)
    assert done.returncode == 1, done.stdout + done.stderr
    return [lines[int(number) - 1].strip() for number in re.findall(r"(?m)^program.py:(\d+): error", done.stdout)]


def test_mypy_objects_to_each_mistake_and_to_nothing_else(faulted):
    assert set(faulted) == {f"{form}.{use}" for form in FORMS.values() for use in WRONG}


@pytest.mark.parametrize("kind", wire.CALL_KINDS.values())
def test_the_typed_keywords_of_a_call_are_those_of_its_event(kind):
    typed = getattr(keywords, kind.__name__)
    fields = {**attrs.fields_dict(wire.Common), **attrs.fields_dict(wire.ToolCall), **attrs.fields_dict(kind)}
    del fields["call"], fields["kind"]
    assert set(typed.__annotations__) == set(fields)
    assert typed.__required_keys__ == {name for name, field in fields.items() if field.default is attrs.NOTHING}


@pytest.mark.parametrize("typed", [keywords.Source, keywords.Origin])
def test_the_typed_choices_are_those_of_the_event(typed):
    literal, choices = get_args(typed)
    assert set(get_args(literal)) == set(choices)


def test_a_call_of_any_kind_is_still_checked_as_it_runs():
    session = Engine(None, store="memory").session("s")
    assert session.any_call("c", "shell", command="ls").allowed
    with pytest.raises(InputError, match='unknown keyword "path"'):
        session.any_call("c", "shell", command="ls", path="a")


def test_only_a_decision_that_allows_is_true():
    assert [bool(Decision(verdict)) for verdict in (Verdict.ALLOW, Verdict.ASK, Verdict.DENY)] == [True, False, False]


def test_only_a_ruling_that_runs_the_call_is_true_and_a_refusal_is_decided_once(folder):
    folder.agent("s").marathon()
    guard = Guard(folder.engine, "s", tools={"look": "read", "deploy": "risky", "wipe": "forbidden"})
    calls = [ToolCall(name, name, {}) for name in ("look", "deploy", "wipe")]
    assert [bool(guard.check(call)) for call in calls] == [True, False, False]
    decided = len(list(folder.engine.journal()))
    assert not any(map(guard.check, calls[1:])) and len(list(folder.engine.journal())) == decided
