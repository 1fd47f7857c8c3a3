"""Work in every kind of state, each in a namespace of its own, and how it goes on from there.

In `tests/`, `python -m support.situations` writes the fixture of a new store format.
An old fixture is never written again.
"""

import itertools
import json
import sqlite3
import sys
from contextlib import closing, suppress
from pathlib import Path

from batonpass import Engine
from batonpass.harness.virtual import VirtualWorkspace
from batonpass.stores.sqlite_tables import MIGRATIONS
from support import loops
from support.world import FILES, REQUEST, START, World, asked, denied

FIXTURES = Path(__file__).parent.parent / "release/stores"


class VirtualWorld(World):
    def __init__(self, store, namespace, saved=None):
        self.workspace, self.notes = VirtualWorkspace(FILES), {}
        self.now, self.numbers = START, itertools.count(1)
        if saved:
            self.now, self.numbers, self.notes = saved["now"], itertools.count(1000), saved["notes"]
            self.workspace.files = {path: text.encode() for path, text in saved["files"].items()}
        self.engine = Engine(
            self.workspace, store=store, namespace=namespace, profile="original", clock=lambda: self.now
        )

    def put(self, path, content):
        self.workspace.put(path, content)

    def get(self, path):
        return self.workspace.text(path)

    def saved(self):
        files = {path: data.decode() for path, data in self.workspace.files.items()}
        return {"now": self.now, "notes": self.notes, "files": files, "status": self.engine.status()}


def finishes(agent, first=1, count=2):
    for number in range(first, count + 1):
        assert agent.batch(number).allowed
    return agent.shell("pytest").allowed and agent.act("marathon_finish").states["marathon"] == "done"


def half_done(world, agent):
    agent.marathon(2, constraints=[{"text": "Keep util", "paths": ["src/util.py"]}], high_risk=["git push"]).batch(1)


def in_mid_batch(world, agent):
    half_done(world, agent)
    agent.user("approve the risky steps")
    agent.write("src/app.py")
    agent.shell("make", ok=False, output="no rule")
    agent.send("tool_call", call="slow", kind="shell", command="sleep 100", id="once")


def goes_on_in_mid_batch(world, agent):
    again = agent.send("tool_call", call="slow", kind="shell", command="rm -rf /", id="once")
    gates = denied(agent.write("src/util.py"), "marathon.constraint") and agent.shell("git push").allowed
    locked = denied(world.agent("other").write("src/app.py"), "handoff.lock")
    agent.user("terminate")
    return again.allowed and gates and locked and world.get("src/app.py") == FILES["src/app.py"]


def launched(world, agent, **changes):
    agent.baton(**changes)
    world.notes["prompt"] = world.launches(6)[0]["prompt"]


def arrived(world, agent):
    launched(world, agent, decisions=["The format is undecided"])
    world.agent("next").user(world.notes["prompt"])


def turned_away(world, agent):
    launched(world, agent)
    world.agent("next").user(world.notes["prompt"].replace("md5: ", "md5: 0"))


def checked(world, agent, output="1"):
    arrived(world, agent)
    world.agent("next").shell("wc -l src/app.py", output=output)


def accepts(world):
    return world.agent("next").act("handoff_accept", restatement="Merging is left").states["boot"] == "working"


def unattended(world, agent):
    checked(world, agent)
    accepts(world)
    world.agent("next").shell("git push")


def registered(world, agent):
    agent.user(REQUEST), agent.user("Continue automatically in a new session"), agent.package()
    agent.act("baton_register", line="importer")


def slow_check(world, agent):
    agent.user(REQUEST)
    agent.shell("wc -l src/app.py", effect=lambda: world.wait(1))


def ledger(world, agent):
    for title, kind in (("Merge", "task"), ("Review", "waiting"), ("Crash", "issue")):
        item = agent.act("longhorizon_open", title=title, kind=kind, next="ls", refs=["src"]).result["id"]
    agent.act("longhorizon_close", id=item, note="Fixed")
    world.put(".batonpass/ledger.json", world.get(".batonpass/ledger.json").replace('"Merge"', '"Merge them"'))
    agent.read()


def crashed_before_its_file(world, agent):
    def crash(*_):
        raise KeyboardInterrupt

    agent.user(REQUEST)
    world.workspace.write = crash
    with suppress(KeyboardInterrupt):
        agent.package()


def blocked(world, agent):
    loops.save(loops.stuck(world, agent)), agent.compact(), loops.restore(agent), loops.fail(agent)


def failed(world, agent):
    half_done(world, agent), agent.end()
    agent.send("client_ended", cause="crash", client="claude")


def restarted(world, agent):
    world.wait(2)
    (order,) = world.send("tick", client="claude").result["resume"]
    agent.send("session_start", source="resume"), agent.user(order["prompt"])
    return finishes(agent, 2)


def two_questions(world, agent):
    agent.marathon(2)
    world.notes["question"] = agent.write("docs/notes.md").question.id
    agent.shell("git push")


def settles_the_first(world, agent):
    agent.send("answer", question=world.notes["question"], approve=True)
    return agent.write("docs/notes.md").allowed and asked(agent.shell("git push"), "marathon.high-risk")


def out_of_budget(world, agent):
    agent.marathon(2, limits={"total_minutes": 30}), agent.read(), world.wait(40), agent.read()


# Each is what is done before the store is saved, and what must then still hold. `s` is the session's agent.
# fmt: off
SITUATIONS = {
    "exploring": (lambda w, s: s.user(f"{REQUEST}, in marathon mode\nScope: src"), lambda w, s: denied(s.plan(scope=["docs"]), "marathon.card")),
    "planned": (lambda w, s: s.planned(2), lambda w, s: s.user("yes") and finishes(s)),
    "running": (in_mid_batch, goes_on_in_mid_batch),
    "awaiting approval": (lambda w, s: (s.marathon(), s.write("docs/notes.md")), lambda w, s: s.user("yes") and s.write("docs/notes.md").allowed),
    "compacted": (lambda w, s: s.marathon(2).batch(1, reads=18), lambda w, s: finishes(s, 2)),
    "handed off": (lambda w, s: (half_done(w, s), s.tokens(300_000)), lambda w, s: s.compact() and loops.restore(s) and s.user("continue") and finishes(s, 2)),
    "resuming": (lambda w, s: (half_done(w, s), s.user("resume the marathon")), lambda w, s: s.user("yes") and finishes(s, 2)),
    "verifying": (lambda w, s: s.marathon(1).batch(1), lambda w, s: w.put("README.md", "stray") or asked(s.act("marathon_finish"), "marathon.gates")),
    "paused": (lambda w, s: (half_done(w, s), s.user("暂停")), lambda w, s: "执行 B2" in s.user("继续").to_user),
    "marathon asking": (lambda w, s: (half_done(w, s), s.act("ask_user", question="Which key?")), lambda w, s: s.user("Use the title") and finishes(s, 2)),
    "stopped": (lambda w, s: (half_done(w, s), s.user("terminate")), lambda w, s: s.user("resume the marathon") and s.user("yes") and finishes(s, 2)),
    "done": (lambda w, s: finishes(s.marathon(2)), lambda w, s: s.write("docs/notes.md").allowed),
    "signalled": (loops.stuck, lambda w, s: denied(s.write("README.md"), "reset.save-first")),
    "saved": (lambda w, s: loops.save(loops.stuck(w, s)), lambda w, s: "Raise the buffer size" in s.compact().to_agent),
    "restoring": (lambda w, s: (loops.stuck(w, s), s.compact()), lambda w, s: loops.restore(s).states["reset"] == "guarded"),
    "guarded": (lambda w, s: (blocked(w, s), loops.declare(s)), lambda w, s: denied(loops.declare(s), "reset.difference") and loops.fail(s).allowed),
    "blocked": (blocked, lambda w, s: denied(loops.resize(s, 300, 4000), loops.E010)),
    "asking": (lambda w, s: (blocked(w, s), s.act("ask_user", question="Which key?")), lambda w, s: s.user("Use the title") and loops.fail(s).allowed),
    "repeating": (lambda w, s: s.say(REQUEST * 2), lambda w, s: s.say(REQUEST * 2).states["reset"] == "signalled"),
    "closing": (lambda w, s: (s.user(REQUEST), s.user("write a handoff")), lambda w, s: REQUEST in w.get(s.package(goal=REQUEST).result["path"])),
    "slow check": (slow_check, lambda w, s: denied(s.package(), "handoff.package")),
    "frozen": (crashed_before_its_file, lambda w, s: w.agent("next").user("resume line importer").states["boot"] == "verifying"),
    "registered": (registered, lambda w, s: s.stop() and len(w.launches(6)) == 1),
    "notified": (lambda w, s: s.baton(), lambda w, s: not w.launches(3) and len(w.launches(3)) == 1),
    "launched": (launched, lambda w, s: w.agent("next").boot(w.notes["prompt"]) and denied(s.write("src/app.py"), "handoff.superseded")),
    "stale": (lambda w, s: (s.baton(), s.write("src/app.py")), lambda w, s: denied(s.stop(), "handoff.stale") and s.package().allowed),
    "booting": (arrived, lambda w, s: w.agent("next").shell("wc -l src/app.py", output="1") and accepts(w)),
    "verified": (checked, lambda w, s: accepts(w) and "undecided" in w.get(w.agent("next").package().result["path"])),
    "halted": (lambda w, s: checked(w, s, "7"), lambda w, s: w.agent("next").user("yes") and accepts(w)),
    "turned away": (turned_away, lambda w, s: w.agent("next").user("yes") and accepts(w)),
    "unattended": (unattended, lambda w, s: denied(w.agent("next").write("src/app.py"), "boot.no-code-change")),
    "ledger": (ledger, lambda w, s: denied(s.act("longhorizon_open", title="Merge them", kind="task", next="ls"), "ledger.duplicate")),
    "two questions": (two_questions, settles_the_first),
    "spoken to": (lambda w, s: (half_done(w, s), s.user("Why is that so slow?")), lambda w, s: s.stop().states["marathon"] == "paused" and "Why is that so slow?" in s.compact().to_agent),
    "out of budget": (out_of_budget, lambda w, s: denied(s.write("src/app.py"), "marathon.unconfirmed") and s.user("continue") and finishes(s)),
    "client failed": (failed, restarted),
    "silent": (lambda w, s: (half_done(w, s), w.tick(40)), lambda w, s: w.engine.status()["inbox"] and finishes(s, 2)),
    "observing": (lambda w, s: (s.planned(), w.send("switch", mode="observe")), lambda w, s: s.write("src/app.py").allowed),
}
# fmt: on


def write_fixture(store):
    if store.exists():
        sys.exit(f"{store.name} exists. Users have stores like it, so it must stay as it is.")
    saved = {}
    for name, (before, _) in SITUATIONS.items():
        world = VirtualWorld(store, name)
        before(world, world.agent("s"))
        saved[name] = world.saved() | {"journal": [entry["verdict"] for entry in world.engine.journal()]}
        world.engine.close()
    with closing(sqlite3.connect(store)) as db:
        db.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
    store.with_suffix(".json").write_text(json.dumps(saved, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    write_fixture(FIXTURES / f"format-{len(MIGRATIONS)}.sqlite3")
