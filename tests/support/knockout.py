"""The pytest plugin of benchmarks/rule_knockout.py: for each rule, find a test that fails when it is off."""

import inspect
from contextlib import contextmanager
from unittest import mock

import pytest
from _pytest.runner import runtestprotocol

from batonpass.engine.chart import Chart
from batonpass.engine.turn import Turn
from batonpass.engine.verdicts import Mode


@contextmanager
def switched_off(rule):
    """Whatever the policy says. A fixed rule also loses the gates that heed no mode."""
    mode, gates_for = Turn.mode, Chart.gates_for

    def other_gates(chart, state, event):
        return tuple(gate for gate in gates_for(chart, state, event) if not (rule.fixed and gate.rule == rule.name))

    with (
        mock.patch.object(Turn, "mode", lambda turn, name: Mode.OFF if name == rule.name else mode(turn, name)),
        mock.patch.object(Chart, "gates_for", other_gates),
    ):
        yield


class Knockout:
    def __init__(self, rules):
        self.rules = rules
        self.caught_by = {}  # By rule, the test's id; None for a survivor.

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session):
        sources = {item: inspect.getsource(item.function) for item in session.items}
        for rule in self.rules:
            machine = rule.name.partition(".")[0]
            likeliest = sorted(sources, key=lambda item: (rule.name not in sources[item], machine not in item.nodeid))
            self.caught_by[rule.name] = next((item.nodeid for item in likeliest if _catches(item, rule)), None)
        return True


def _catches(item, rule):
    with switched_off(rule):
        passes_without = _passes(item)
    return not passes_without and _passes(item)


def _passes(item):
    return not any(report.failed for report in runtestprotocol(item, log=False, nextitem=None))
