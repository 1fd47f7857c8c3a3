"""The built-in guards and steps are loaded when they are first needed."""

import subprocess
import sys
from importlib import import_module

import pytest

from batonpass.engine.chart import step
from batonpass.engine.late import LateFunction, late
from batonpass.machines.registry import Registry


def fresh(code, *arguments):
    done = subprocess.run([sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


def test_every_guard_and_step_that_a_chart_names_exists_and_has_the_right_shape():
    charts = [machine.chart for protocol in Registry().protocols for machine in protocol.machines]
    branches = [branch for chart in charts for branch in chart.branches]
    named = [each.when for each in (*branches, *(gate for chart in charts for gate in chart.gates))]
    named += [part for branch in branches for each in branch.steps for part in (each.when, each.update)]
    waiting = [each for each in named if isinstance(each, LateFunction)]
    assert len(waiting) > 100
    for each in waiting:
        step(each.load())


def test_a_late_function_passes_its_arguments_and_keeps_its_name():
    module = late("batonpass.engine", "text")["text"]
    assert [module.clip("abcdef", most=3) for _ in range(2)] == ["a…f", "a…f"]
    assert module.clip.__name__ == "clip"
    assert module.clip.func is import_module("batonpass.engine.text").clip
    with pytest.raises(AttributeError, match="import Text itself"):
        _ = module.Text


def test_an_ordinary_call_loads_no_steps_of_a_marathon_or_a_handoff(tmp_path):
    code = """if True:
        import sys, batonpass
        assert batonpass.Engine(sys.argv[1], store="memory").session("s").call("1", "shell", command="ls")
        print(*sys.modules)"""
    loaded = {name.removeprefix("batonpass.machines.") for name in fresh(code, tmp_path)}
    assert "marathon.chart" in loaded
    assert not loaded & {"marathon.batches", "handoff.batons", "reset.restoring", "workflows.gates"}


def test_a_stored_effect_is_known_to_a_process_that_has_not_loaded_its_module():
    code = """if True:
        import sys, batonpass.machines.registry
        from batonpass.engine.codec import Record
        from batonpass.engine.effects import Pending
        assert "batonpass.machines.marathon.rollback" not in sys.modules
        print(type(Record(text=sys.argv[1]).load(Pending).effect).__name__)"""
    stored = '{"effect":{"is":"RollBack","line":"a","touches":[],"left":[],"folder":"b"},"at":1}'
    assert fresh(code, stored) == ["RollBack"]


def test_loading_all_finds_every_class_that_can_be_stored():
    code = """if True:
        import importlib, pkgutil, batonpass.machines, batonpass.runtime.core
        from batonpass.engine.codec import Tagged
        from batonpass.engine.late import load_all
        def stored():
            return {name for family in Tagged.__subclasses__() for name in family._members}
        load_all()
        known = stored()
        for module in pkgutil.walk_packages(batonpass.machines.__path__, "batonpass.machines."):
            importlib.import_module(module.name)
        print(*stored() - known)"""
    assert fresh(code) == []
