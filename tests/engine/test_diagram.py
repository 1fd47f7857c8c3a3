"""Diagrams, drawn from the tables."""

import pytest

from batonpass.engine.diagram import mermaid
from batonpass.machines.registry import Registry

(MARATHON,) = Registry().named("marathon")


def arrows(text):
    return dict(line.strip().split(": ", 1) for line in text.splitlines() if ": " in line)


@pytest.mark.parametrize(
    ("arrow", "label"),
    [
        ("idle --> exploring", "trigger"),
        ("exploring --> planned", "plan card"),
        ("planned --> running", "the user confirms"),
        ("running --> running", "batch done [next batch]"),
        ("running --> compacted", "batch done [mini-compact]"),
        ("compacted --> handed_off", "batch done [handoff]<br>context spent [handoff]"),
        ("verifying --> done", "the gates pass"),
    ],
)
def test_the_marathon_reads_like_its_protocol(arrow, label):
    assert arrows(mermaid(MARATHON))[arrow] == label


def test_minor_ways_are_drawn_only_on_request():
    assert "planned --> paused" not in arrows(mermaid(MARATHON))
    assert arrows(mermaid(MARATHON, everything=True))["planned --> paused"] == "the user confirms [locked out]"


def test_a_row_from_many_states_is_drawn_once():
    text = mermaid(MARATHON)
    (source,) = [arrow.split()[0] for arrow, label in arrows(text).items() if label == "pause"]
    assert f'state "any of running, compacted, verifying, paused, asking" as {source}' in text
