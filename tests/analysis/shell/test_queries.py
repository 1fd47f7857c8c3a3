"""The commands are only parsed here, never run."""

from pathlib import Path

import pytest

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, classify

ROWS = [line.split("\t") for line in Path(__file__).with_name("queries.tsv").read_text(encoding="utf-8").splitlines()]
MISSED = ["man ls", "nix flake show"]


def is_read(command):
    return classify(command, Place("/w")).kind is CallClass.READ


def test_a_query_is_a_read():
    assert [command for label, command in ROWS if label == "read" and not is_read(command)] == MISSED


def test_a_change_that_looks_like_a_query_is_no_read():
    assert [command for label, command in ROWS if label == "change" and is_read(command)] == []


@pytest.mark.parametrize(("command", "waits"), [("fly status", True), ("docker-compose logs", True), ("npm ls", False)])
def test_asking_for_a_state_is_waiting(command, waits):
    assert classify(command, Place("/w")).waits == waits
