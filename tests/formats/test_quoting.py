"""A value that looks like the structure around it comes back as it was, in whichever field it stands."""

import pytest
from attrs import evolve

from batonpass.formats.package import Check, parse_package, render_package
from batonpass.formats.progress import Excluded, parse_progress, render_progress
from batonpass.formats.quoting import as_string


@pytest.mark.parametrize(
    "value", ["a | b", "a · b", "①a ②b", "a  ← b", "=a", "a, reason: b", "a → Expected: b", '5" disk', "a `b", "C:\nx"]
)
def test_in_a_package(package, language, value):
    texts = dict.fromkeys(("line", "time", "session", "reason", "goal", "head", "remote", "locks", "rollback"), value)
    lists = dict.fromkeys(("artifacts", "unfinished", "next", "decisions", "do_not_redo"), (value, value))
    package = evolve(package, **texts, **lists, check=Check(value, value), domains=(value,))
    assert parse_package(render_package(package, language), "a") == package


@pytest.mark.parametrize("value", ["x", "a tried at b", "a, reason: b", "未知时间", "an unknown time"])
def test_in_an_excluded_entry(progress, language, value):
    progress = evolve(progress, excluded=(Excluded(value, value, value),))
    assert parse_progress(render_progress(progress, language), "a") == progress


@pytest.mark.parametrize(
    ("value", "written"),
    [("订单: a\n", r'"订单: a\n"'), ("a\u202eb", r'"a\u202eb"'), ("C:\new: x", r'"C\u003a\new: x"')],
)
def test_a_string_stays_legible_and_cannot_pass_for_a_windows_path(value, written):
    assert as_string(value) == written
