"""The Claude Agent SDK's adapter, with the SDK's own copy of the client."""

import json
import os
import signal
import sys
import threading
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

import pytest

from batonpass import Engine
from support.frameworks import long_task, require
from support.frameworks.scenarios import FINISH, REQUEST, SCENARIOS, batch, check, plan
from support.hooks import CARD, MARATHON
from support.rig import Rig, act, call, say, shell, why_unavailable
from support.rig.model import messages, text_of
from support.rig.rig import TIMEOUT_SECONDS
from support.world import FILES

ROOT = Path(__file__).parents[2]
# -P keeps the program's folder, with its modules named after frameworks, off the import path.
PROGRAM = [sys.executable, "-P", ROOT / "tests/support/frameworks/claude_program.py"]


@pytest.fixture
def rig(tmp_path):
    require("claude_agent_sdk")
    if trouble := why_unavailable():
        pytest.fail(f"Testing the Claude Agent SDK {trouble}", pytrace=False)
    with Rig(tmp_path, "claude") as rig:
        for path, text in FILES.items():
            (rig.project / path).parent.mkdir(exist_ok=True)
            (rig.project / path).write_text(text)
        yield rig


@pytest.fixture
def engine(rig):
    with Engine(rig.project, store=rig.home / "store.db") as engine:
        yield engine


def command(rig, **orders):
    return [*PROGRAM, json.dumps({"store": str(rig.home / "store.db"), **orders})]


def blocks(request, kind):
    contents = (message["content"] for message in messages(request) if isinstance(message["content"], list))
    return [block for content in contents for block in content if block["type"] == kind]


def cached_text(request):
    """The client moves its cache marks, and spells a lone text block as a string."""
    return text_of(messages(request)).replace("\nephemeral", "").replace("\ntext", "")


def script(rig, *steps):
    """The client saves its transcript in the background. A real model is slower than that, so ours waits for it."""

    def saved(id):
        return any(id.encode() in path.read_bytes() for path in rig.home.glob(".claude/projects/**/*.jsonl"))

    def patient(step, request):
        deadline = time.monotonic() + 30
        for block in blocks(request, "tool_use")[-1:]:
            while not saved(block["id"]) and time.monotonic() < deadline:
                time.sleep(0.02)
        return step(text_of(messages(request))) if callable(step) else step

    rig.model.script(partial(patient, step) for step in steps)


@pytest.mark.parametrize("name", SCENARIOS)
def test_scenario(name, rig, engine):
    scenario = SCENARIOS[name]
    script(rig, *(step for turn in scenario.turns for step in turn.steps))
    done = rig.run(command(rig, turns=[turn.text for turn in scenario.turns], approves=scenario.approves), check=True)

    last = rig.model.requests[-1]
    assert not rig.model.steps
    check(scenario, engine, rig.project, json.loads(done.stdout), text_of(messages(last)))
    issued = [block["id"] for block in blocks(last, "tool_use")]
    assert sorted(block["tool_use_id"] for block in blocks(last, "tool_result")) == sorted(issued)
    assert engine.instructions() in text_of(last["system"])
    for earlier, later in pairwise(rig.model.requests):
        assert later["tools"] == earlier["tools"]
        assert cached_text(later).startswith(cached_text(earlier))


def test_the_long_task_finishes_across_fresh_contexts_and_a_kill(rig, engine):
    relay = command(rig, relay=long_task.TASK, policy=long_task.POLICY)

    def fatal(seen):
        if "# src/part3_10.py" in seen:
            os.killpg(first.pid, signal.SIGKILL)
        return long_task.next_step(seen)

    script(rig, *[fatal] * 100)
    with rig.start(relay, start_new_session=True) as first:
        assert first.wait(TIMEOUT_SECONDS) == -signal.SIGKILL

    script(rig, *[long_task.next_step] * 100)
    assert json.loads(rig.run(relay, check=True).stdout) == "done"
    long_task.check(engine, rig.project)
    openings = [text_of(messages(request)) for request in rig.model.requests if not blocks(request, "tool_result")]
    assert len(openings) == 6  # The first, two Mini-Compacts, the kill and two batons.
    assert "B5✓ current=B6" in openings[4] and "part5_" not in openings[4]


def test_without_a_permission_callback_approvals_are_asked_in_the_chat(rig):
    remove = shell("rm src/util.py")
    script(rig, plan(), say("Confirm?"), remove, say("May I?"), remove, *batch(1), *FINISH)
    rig.run(command(rig, turns=[REQUEST, "yes", "yes"]), check=True)
    assert "[marathon.high-risk]" in text_of(messages(rig.model.requests[3]))
    assert not (rig.project / "src/util.py").exists() and not rig.model.steps


def test_the_contract_comes_back_after_the_clients_own_compaction(rig, engine):
    pause = act("ask_user", question="Which encoding?")
    script(rig, plan(), say("Confirm?"), pause, say("Well?"), *batch(1), *FINISH)
    rig.run(command(rig, turns=[REQUEST, "yes", "/compact", "continue"]), check=True)
    assert sum(entry["type"] == "compact" for entry in engine.journal()) == 1
    after = text_of(messages(rig.model.requests[4]))
    assert rig.model.summary in after and "current=B1" in after


def test_a_subagent_meets_the_gates(rig, engine):
    helper = call("Agent", {"description": "Help", "prompt": "Write step 1", "subagent_type": "general-purpose"})
    main, subagent, answered = [plan(), helper], [batch(1)[0]], threading.Event()

    def step(seen):
        """The subagent runs in the background, so the main agent's last words wait for it."""
        if REQUEST in seen:
            return main.pop(0) if main else answered.wait(TIMEOUT_SECONDS) and say("Confirm?")
        return subagent.pop() if subagent else answered.set() or say("I could not.")

    script(rig, *[step] * 10)
    rig.run(command(rig, turns=[REQUEST]), check=True)
    (refused,) = (entry for entry in engine.journal() if entry["verdict"] == "deny")
    assert refused["agent"] and refused["findings"][0]["rule"] == "marathon.unconfirmed"


def test_a_call_does_not_run_if_the_engine_fails(rig):
    script(rig, batch(1)[0], say("It did not work."))
    rig.run(command(rig, turns=["Write the first step"], failing=True), check=True)
    assert not (rig.project / "src/step1.py").exists() and not rig.model.steps


def test_the_example_runs(rig):
    printed = rig.run([sys.executable, ROOT / "examples/claude_agent_sdk_agent.py"], check=True).stdout
    assert "(marathon.unconfirmed)" in printed and "(marathon.early-stop)" in printed
    assert printed.endswith("marathon: done\n")


def test_installed_hooks_stand_aside(rig, engine):
    rig.batonpass("install", "claude")
    rig.batonpass("install", "claude", "--user")
    script(rig, shell("ls"), act("marathon_plan", **CARD), say("Please confirm."))
    rig.run(command(rig, turns=[MARATHON]), check=True)
    seen = [(entry["type"], entry["states"].get("marathon")) for entry in engine.journal()]
    assert [kind for kind, _ in seen].count("action") == 1 and ("stop", "planned") in seen
    assert not any(rig.journal(kind) for kind in ("user_message", "tool_call", "action", "stop"))
