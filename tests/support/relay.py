"""Steps that the tests of the marathon and the handoff chain share."""

import json

from support.world import REQUEST

CHECK = "wc -l src/app.py"
FIRST_STEP = "python src/util.py --merge"
ARCHIVE = ".marathon-Make_t.json"
CONSENT = "Continue automatically in a new session"


def modes(**rules):
    """A policy: `modes(boot__first_step="off")` switches `boot.first-step` off."""
    return {"rules": {name.replace("__", ".").replace("_", "-"): mode for name, mode in rules.items()}}


def archive(world, path=ARCHIVE):
    return json.loads(world.get(path))


def edit_archive(world, **changes):
    world.put(ARCHIVE, json.dumps(archive(world) | changes))


def foreign_archive(world, name="refs", **changes):
    """One that holds only the keys of the published schema, as a person or another tool writes it."""
    fields = {
        "task_goal": f"Tidy the {name}",
        "checkpoint_time": "2026-03-01 09:00",
        "scope": ["src"],
        "constraints": [],
        "acceptance": ["No duplicates"],
        "priority": "稳健",
        "stop_condition": "All merged",
        "completed_batches": ["B1"],
        "current_batch": {"id": "B2", "status": "in_progress", "summary": "Merge"},
        "remaining_batches": [{"id": "B3", "summary": "Export", "deliverable": "src/step3.py"}],
        "artifacts": ["src/app.py"],
        "resume_command": "按长跑模式续跑",
    }
    world.put(f".marathon-{name}.json", json.dumps(fields | changes, ensure_ascii=False))


def asked_for_work(world, *, consent=False):
    agent = world.agent()
    agent.user(REQUEST)
    if consent:
        agent.user(CONSENT)
    return agent


def registered(world):
    agent = asked_for_work(world, consent=True)
    assert agent.package().allowed
    assert agent.act("baton_register", line="importer").allowed
    return agent


def launched(world, **package):
    """The session that handed on, its package's result, and the launch."""
    first = world.agent()
    result = first.baton(**package)
    (launch,) = world.launches(after_minutes=6)
    return first, result, launch


def successor(world, **package):
    """A baton's session that has done its boot steps."""
    return world.agent().boot(launched(world, **package)[2]["prompt"])


def pass_on(agent):
    """Write a package, register its baton, stop, and boot the next session."""
    assert agent.package().allowed
    assert agent.act("baton_register", line="importer").allowed
    assert agent.stop().allowed
    (launch,) = agent.world.launches(after_minutes=6)
    return agent.world.agent().boot(launch["prompt"])


def line_status(world, name="importer"):
    (line,) = (line for line in world.engine.status()["lines"] if line["line"] == name)
    return line
