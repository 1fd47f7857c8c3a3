"""What a line may be called, and how it is named when nobody did."""

import pytest

from batonpass.formats import prompt
from batonpass.machines.session import lines


@pytest.mark.parametrize("name", ["x", "X-ray 2", "导入", "n" * 48])
def test_a_good_name(name):
    assert lines.name_fault(name) is None


@pytest.mark.parametrize("name", ["", "n" * 49, " padded", "two\nlines", "a·b", 'a"b', "a`b", "「a」"])
def test_a_bad_name(name):
    assert "1 to 48 characters" in lines.name_fault(name).en


@pytest.mark.parametrize(
    ("goal", "name"),
    [
        ("Make the importer handle every record", "Make_the_importer_handle"),
        ("Bump v1.2 (re-run)", "Bump_v1.2_re-run"),
        ("-Export to OSX-", "Export_to_OSX"),
        ("+++", "main"),
    ],
)
def test_a_name_from_a_goal(goal, name):
    assert lines.name_from(goal) == name


@pytest.mark.parametrize(
    ("name", "typed"), [("v1.2/re-run_a", "v1.2/re-run_a"), ("n" * 24, "n" * 24), ("n" * 25, f'"{"n" * 25}"')]
)
def test_only_a_name_that_could_be_a_sentence_is_quoted(name, typed):
    assert lines.resume_phrase(name).en == f"resume line {typed}"


def test_a_prompt_is_known_behind_blank_lines():
    text = prompt.fingerprint("importer", "bt-1", "/work/importer.md", "abc").en
    assert prompt.read_prompt("\n" * 20 + text) == ("importer", "bt-1", "abc")


@pytest.mark.parametrize(("per_batch", "limit"), [(False, "8 tool calls. "), (True, "8 tool calls per batch. ")])
def test_a_prompt_names_the_limit_that_holds(per_batch, limit):
    assert f"Make at most {limit}Script" in prompt.orders(8, per_batch=per_batch).en
