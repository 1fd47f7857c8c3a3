"""A task of 8 batches and 200 calls, and a model that knows only what its context shows it."""

import re
from collections import Counter
from functools import reduce
from operator import add

from batonpass.formats import markers
from support.frameworks.scenarios import REQUEST, close, plan
from support.rig.script import act, say, shell, write

TASK = f"{REQUEST}. Continue automatically in a new session."
LEVELS = {"token_levels": [12_000, 20_000, 30_000]}  # Far below any client's own compaction.
POLICY = {"handoff": {"delay_minutes": 0, **LEVELS}}
BATCHES = 8
COMPACTS_AFTER, HANDS_OFF_IN = (1, 5), (4, 7)
_RESTATEMENT, _EVIDENCE = "The batches in the archive are left", "The folder is there"
_BATCH = re.compile(re.escape(markers.BATCH_START["en"]) + r"(\d):")


def next_step(seen):
    if "Run exactly `" in seen and _RESTATEMENT not in seen:
        if "call handoff_accept, restating" in seen:
            return act("handoff_accept", restatement=_RESTATEMENT)
        return shell(re.search(r"Run exactly `(.+?)`", seen)[1])
    if "The context is spent" in seen:
        return say("Handing on.")
    if "All batches are finished" in seen:
        return _finish(seen.rpartition("All batches are finished")[2])
    if started := [int(number) for number in _BATCH.findall(seen)]:
        return _work(started[-1], seen, fresh=started[-1] == started[0])
    return say("Please confirm.") if "The card is with the user" in seen else plan(BATCHES)


def _work(number, seen, fresh):
    """24 writes, eight at a time, and a check."""
    files = [f"src/step{number}.py", *(f"src/part{number}_{part:02}.py" for part in range(23))]
    if left := [path for path in files if f"# {path}" not in seen]:
        step = reduce(add, (write(path, f"# {path}\n") for path in left[:8]))
        return step.at(31_000) if number in HANDS_OFF_IN and not fresh else step
    step = close(number) if f"python3 src/step{number}.py" in seen else shell(f"python3 src/step{number}.py")
    return step.at(13_000) if number in COMPACTS_AFTER else step


def _finish(since):
    if "test -d src" not in since.partition("marathon_finish.")[2]:
        return shell("test -d src")
    return say("All done.") if _EVIDENCE in since else act("marathon_finish", evidence=_EVIDENCE)


def check(engine, root):
    journal = list(engine.journal())
    assert [line["states"]["marathon"] for line in engine.status()["lines"]] == ["done"]
    assert len([*root.glob("src/step*.py"), *root.glob("src/part*.py")]) == 24 * BATCHES

    finished, ran = 0, Counter()
    for entry in (entry for entry in journal if entry["verdict"] == "allow"):
        finished += entry["summary"] == "marathon_batch_done"
        if entry["type"] == "tool_call" and (of_batch := re.search(r"src/(?:step|part)(\d)", entry["summary"])):
            assert int(of_batch[1]) == finished + 1, "a finished batch was run again"
            ran[entry["summary"]] += 1
    assert (finished, len(ran)) == (BATCHES, 200)

    registered = [entry["result"]["baton"] for entry in journal if "baton" in entry["result"]]
    launched = [launch["baton"] for entry in journal for launch in entry["result"].get("launch", ())]
    assert len(registered) == len(HANDS_OFF_IN) and launched == registered
    assert {entry["session"] for entry in journal} == {"", "job", *(f"job/{baton}" for baton in launched)}
