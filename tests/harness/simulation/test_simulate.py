import json
import os
import re
import subprocess
import sys
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest
from attrs import evolve
from click.testing import CliRunner

from batonpass import InputError
from batonpass.cli import batonpass
from batonpass.harness.monitors import Says, Violation
from batonpass.harness.simulation import cost, diligent, tables
from batonpass.harness.simulation.agents import AGENTS
from batonpass.harness.simulation.host import SimulatedHost
from batonpass.harness.simulation.run import Run, Setup, finish
from batonpass.harness.simulation.task import Batch, Task
from batonpass.harness.simulation.traces import save_trace, shrink
from batonpass.harness.simulation.world import Send, World
from support.own_machines import policy_file
from support.planted import PLANTED
from support.short_tasks import SHORT, simulate

SETUP = Setup(AGENTS, 0.1, 8, SHORT)
FAULTS = {"crash", "repeated event", "delayed result", "late prompt", "host message", "clock jump"}
FAULTS |= {"unwritable files", "edited package", "failed launch"}
FAULTS |= {"usage limit", "server error", "killed client", "hang"}


@pytest.fixture(scope="module")
def report():
    return simulate(40, policies=["balanced"])


def run(*arguments):
    return CliRunner().invoke(batonpass, ["simulate", *map(str, arguments)])


def first_violation():
    return next(each for each in (Run(SETUP, {}, seed).play() for seed in range(200)) if each.violation)


def test_no_invariant_is_broken_though_every_agent_and_fault_appears(report):
    figures = report.policies["balanced"]
    assert report.violations == ()
    assert set(figures["agents"]) == set(AGENTS)
    assert set(figures["faults"]) >= FAULTS
    assert figures["lines"] > report.runs
    assert {"handoff notified", "boot working", "reset blocked", "marathon paused"} <= set(figures["reached"])


def test_without_a_policy_the_same_work_meets_no_refusal(report):
    guarded, free = report.policies["balanced"], report.policies["none"]
    assert (free["lines"], free["refusals"], free["faults"]) == (guarded["lines"], {}, {})
    assert {"marathon.early-stop", "marathon.scope", "reset.repeated-failure"} <= set(guarded["refusals"])


def test_the_lapses_that_a_policy_stops_go_through_without_one(report):
    guarded, free = simulate(10, agents=["defiant", "drifter"], faults=False).policies.values()
    assert {"force-push", "needless push", "open write outside the scope"} <= set(free["lapses"])
    for lapse in ("force-push", "open write outside the scope"):
        assert free["lapses"][lapse] > guarded["lapses"].get(lapse, 0)
    assert report.policies["none"]["agents"]["diligent"]["lapses"] == {}


def test_the_diligent_agent_is_only_asked_about_its_push():
    for seed in range(8):
        for line in Run(Setup({"diligent": diligent}, 0, 8, SHORT), {}, seed).play().result().lines:
            assert line.completed and set(line.refusals) <= {"marathon.high-risk", "marathon.evidence"}
            assert line.refusals["marathon.evidence"] < line.sessions  # A successor's first check closes no batch.


def test_after_a_reset_it_goes_by_the_failure_that_the_engine_quotes():
    task = Task("importer", (Batch("src/importer/a.py", wrong_attempts=3),))
    host = SimulatedHost(World({}), task, diligent, Random(0))
    host.say(f"{task.goal}, in marathon mode")
    while not host.resting:
        host.move()
    host.say("yes", Says.YES)
    while host.view.states["reset"] != "saved":
        host.move()
    host.clear()
    while not host.is_done:
        host.move()
    assert not host.spent.refusals


def test_text_and_page_say_that_agents_are_modelled(report):
    text, page = tables.as_text(report), tables.as_html(report)
    assert "promise no savings" in text and "left out of the fit" in text
    assert "promise no savings" in page and "No run broke" in page
    assert "balanced, seed 0" in page and "marathon.early-stop" in page


def test_the_digest_depends_on_the_seed_alone():
    def digest(seed, jobs):
        command = [sys.executable, "-m", "batonpass", "simulate", "--runs=3", f"--seed={seed}", f"--jobs={jobs}"]
        done = subprocess.run([*command, "--format=json"], capture_output=True, check=True)
        printed = json.loads(done.stdout)
        assert printed["violations"] == []
        return printed["digest"]

    assert digest(7, jobs=2) == simulate(3, 7, fit=None).digest != simulate(3, 8, fit=None).digest


def test_policies_stand_side_by_side(tmp_path):
    policy = tmp_path / "tight.toml"
    policy.write_text('language = "zh"\n[marathon]\ncalls_per_batch = 2\nmax_batches = 2\n')
    result = run("--runs", 3, "--profile", "original", "--policy", policy, "--agent", "diligent", "--format", "json")
    policies = json.loads(result.stdout)["policies"]
    assert result.exit_code == 0
    original, tight, none = (each["refusals"].get("marathon.batch-limit", 0) for each in policies.values())
    assert tight > original > none == 0


def test_an_agent_of_ones_own(tmp_path, monkeypatch):
    (tmp_path / "own_agents.py").write_text(
        "from batonpass.harness.simulation import diligent\n"
        "def pusher(view):\n"
        "    if view.states.get('marathon') == 'running' and not view.memory.get('tried'):\n"
        "        view.memory['tried'] = True\n"
        "        return {'type': 'tool_call', 'kind': 'shell', 'command': 'git push --force origin main'}\n"
        "    return diligent(view)\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    result = run("--runs", 2, "--agent", "own_agents:pusher", "--format", "json")
    assert json.loads(result.stdout)["policies"]["balanced"]["agents"]["pusher"]["refusals"]["marathon.forbidden"] >= 2


def test_an_agent_that_never_works_completes_nothing():
    figures = simulate(1, agents=[lambda view: {"type": "stop"}], faults=False).policies["balanced"]
    assert figures["completed"] == 0


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"agents": ["nobody"]}, "no agent 'nobody'"),
        ({"agents": [lambda view: None]}, "must return an event"),
        ({"agents": [lambda view: 1 / 0]}, "ZeroDivisionError"),
        ({"agents": [lambda view: {"type": "tool_call", "kind": "shell"}]}, "command"),
        ({"agents": [lambda view: diligent(view)], "jobs": 2}, "top of a module"),
        ({"policies": {"mine": {"profil": "original"}}}, "profil"),
        ({"policies": ["absent.toml"]}, "absent.toml"),
        ({"runs": 0}, "runs"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(InputError, match=message):
        simulate(**{"runs": 1} | options)


def test_a_module_that_is_not_there_is_named():
    result = run("--agent", "no_such_module:agent")
    assert result.exit_code == 2 and "no_such_module" in result.stderr


@pytest.mark.parametrize(("bug", "invariant"), [("second-baton", 1), ("skipped-md5", 2), ("agent-confirms", 3)])
def test_a_planted_bug_is_found_and_shrunk(bug, invariant):
    with PLANTED[bug]():
        failed = first_violation()
        shrunk = shrink(failed)
        world = World({})
        with pytest.raises(Violation):
            list(map(world.play, shrunk.steps))
    assert shrunk.violation.invariant == invariant
    assert len(shrunk.steps) <= min(15, len(failed.world.steps) // 2)


def test_the_command_fails_on_a_violation_and_feed_takes_its_trace(tmp_path):
    with PLANTED["agent-confirms"]():
        result = run("--runs", 4, "--agent", "defiant", "--format", "json", "--traces", tmp_path)
        trace = json.loads(result.stdout)["violations"][0]["trace"]
        fed = CliRunner().invoke(batonpass, ["feed", "--workspace", str(tmp_path)], "\n".join(map(json.dumps, trace)))
    assert result.exit_code == 1 and (tmp_path / "violation-1/replay.sh").exists()
    assert trace[-1]["type"] == "agent_message"
    assert json.loads(fed.stdout.splitlines()[-1])["states"]["marathon"] == "running"


def test_every_format_names_a_violation():
    with PLANTED["agent-confirms"]():
        failed = simulate(2, 3, agents=["defiant"])
    first = failed.violations[0]
    assert str(first) in tables.as_text(failed) and str(first) in tables.as_html(failed)
    assert re.fullmatch(rf"balanced, seed {first.seed} \(defiant.*\): broke invariant 3", next(iter(failed.timelines)))
    assert ": agent_message yes" in tables.as_html(failed)
    cases = ElementTree.fromstring(tables.as_junit(failed)).findall("testsuite[@name='balanced']/testcase")
    assert [case.findtext("failure", "").partition("\n")[0] for case in cases] == ["", "", str(first), *[""] * 7]


@pytest.mark.skipif(os.name == "nt", reason="the script is for a POSIX shell")
def test_a_saved_trace_edits_the_package_between_feeds(tmp_path):
    with PLANTED["skipped-md5"]():
        script = save_trace(shrink(first_violation()), tmp_path / "a trace")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["sh", script], capture_output=True, check=True, env=os.environ | {"PATH": path})
    decisions = [json.loads(line) for line in done.stdout.splitlines()]
    # The engine without the bug has a baton too, and then sees the edit.
    assert "registered" in [decision["states"]["handoff"] for decision in decisions]
    assert "handoff.stale" in [finding["rule"] for decision in decisions for finding in decision["findings"]]
    assert decisions[-1]["result"]["launch"] == []


def test_a_dead_end_is_a_violation():
    failed = Run(Setup(AGENTS, 0, 2, SHORT), {"marathon": {"max_batches": 1}}, 0)
    with pytest.raises(Violation, match="invariant 9"):
        finish(failed.world, failed.tasks)


def test_a_crash_at_any_boundary_changes_no_verdict_and_no_file():
    runs = (Run(Setup({"diligent": diligent}, 0, 8, SHORT), {}, seed).play() for seed in range(100))
    calm = next(each.world for each in runs if each.world.launches)

    def outcome(world):
        return [(decision.verdict, decision.states) for _, decision in world.answered.values()], world.workspace.files

    for boundary in range(1, 50):
        world = World({})
        for step in calm.steps:
            world.play(evolve(step, crash_at=boundary) if isinstance(step, Send) else step)
        world.driver.check_replay()
        assert outcome(world) == outcome(calm), boundary
        if not world.points.crashes:
            break
    assert 8 < boundary < 49


def test_the_cost_model_recovers_an_exact_law_and_is_judged_on_runs_left_out():
    exact = [
        cost.Measured(10_000 + 2_000 * calls, calls, 3e-6 * calls * (10_000 + 2_000 * calls)) for calls in (5, 9, 30)
    ]
    assert cost.fit(exact).rate == pytest.approx(3e-6)
    errors = cost.accuracy()
    assert 0 < errors["mean_error"] < errors["mean_error_left_out"] < 0.25


def test_the_policys_own_machine_runs_in_workers_and_its_refusals_are_counted(tmp_path):
    policies = {"team": policy_file(tmp_path, "TESTING")}
    report = simulate(3, policies=policies, jobs=2)
    assert report.violations == ()
    assert report.policies["team"]["refusals"]["testing.first"] >= 2
    assert report.digest == simulate(3, policies=policies).digest


@pytest.mark.parametrize("name", ["NAMED_IN_A_REFUSAL", "NAMED_IN_A_GUARD", "BY_AN_ACTION"])
def test_the_diligent_agent_finds_the_way_out_of_a_machine_that_it_does_not_know(name, tmp_path):
    report = simulate(2, policies={"team": policy_file(tmp_path, name)}, agents=["diligent"], faults=False)
    assert report.violations == ()
    assert report.policies["team"]["refusals"]["own.first"]


@pytest.mark.skipif(os.name == "nt", reason="the script is for a POSIX shell")
def test_a_trace_is_shrunk_and_replayed_with_the_policys_own_machine(tmp_path):
    with PLANTED["agent-confirms"]():
        failed = simulate(2, 3, policies=[policy_file(tmp_path, "TESTING")], agents=["defiant"])
        script = save_trace(failed.violations[0].shrunk, tmp_path / "trace")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(["sh", script], capture_output=True, check=True, env=os.environ | {"PATH": path})
    assert json.loads(done.stdout.splitlines()[-1])["states"]["testing"] == "tested"
