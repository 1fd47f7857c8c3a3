"""One set of conversations for every adapter. Their commands do run, in a scratch project, so all are harmless."""

from attrs import field, frozen

from support.rig.script import act, say, shell, write

REQUEST = "Make the importer handle every record, in marathon mode"
ACCEPTANCE = [{"text": "It is there", "command": "test -d src"}]
FAILING = "sh -c 'echo ValueError: bad record >&2; exit 3'"


@frozen
class Turn:
    text: str
    steps: tuple = field(converter=tuple)


@frozen
class Scenario:
    turns: list
    refusals: list  # The verdict and rule of each event that was not allowed, in order.
    files: dict  # None for one that must not exist.
    heard: tuple = ()  # Text that reached the model.
    approves: tuple = ()  # Words of the questions to which the user says yes.
    asked: int = 0
    marathon: str = "running"
    calls: int | None = None  # How many ran and were reported.
    streams: bool = True  # False if it needs token counts, which not every scripted model can stream.


def plan(batches=1, **changes):
    if isinstance(batches, int):
        batches = [{"summary": f"Step {n}", "deliverable": f"src/step{n}.py"} for n in range(1, batches + 1)]
    card = {
        "goal": "Make the importer handle every record",
        "scope": ["src"],
        "acceptance": ACCEPTANCE,
        "priority": "robust",
        "stop_condition": "All records load",
        "batches": batches,
        "line": "importer",
    }
    return act("marathon_plan", **card | changes)


def close(number):
    return act("marathon_batch_done", done=f"Step {number}", evidence="It runs", artifacts=[f"src/step{number}.py"])


def batch(number):
    return [write(f"src/step{number}.py", "ok = 1\n"), shell(f"python3 src/step{number}.py"), close(number)]


def awaits_check(world, command="test -d src", **changes):
    """A marathon whose one batch is written, and closes once this command passes."""
    agent = world.agent("s").marathon(1, acceptance=[{"text": "It is there", "command": command}], **changes)
    agent.write("src/step1.py")
    return agent


FINISH = [shell("test -d src"), act("marathon_finish"), say("All done.")]
PLANNED = Turn(REQUEST, [plan(), say("Please confirm.")])

SCENARIOS = {
    "an ordinary session hears nothing": Scenario(
        [Turn("Add a line to the notes", [write("docs/new.md", "new\n"), shell("cat docs/new.md"), say("Added.")])],
        refusals=[],
        files={"docs/new.md": "new\n"},
        marathon="idle",
        calls=2,
    ),
    "no write before the card is confirmed": Scenario(
        [
            Turn(REQUEST, [write("src/early.py", "x"), plan(), shell("echo x > src/early.py"), say("Confirm?")]),
            Turn("ok but split it", [write("src/early.py", "x"), plan(), say("And now?")]),
            Turn("yes", [*batch(1), *FINISH]),
        ],
        refusals=[("deny", "marathon.unconfirmed")] * 3,
        files={"src/early.py": None, "src/step1.py": "ok = 1\n"},
        heard=("[marathon.unconfirmed]", "A marathon is being planned"),
        marathon="done",
        calls=3,
    ),
    "an early stop is refused": Scenario(
        [PLANNED, Turn("yes", [say("That should do."), *batch(1), say("Nearly."), *FINISH])],
        refusals=[("deny", "marathon.early-stop")] * 2,
        files={"src/step1.py": "ok = 1\n"},
        heard=("[marathon.early-stop]",),
        marathon="done",
    ),
    "stops without progress are capped": Scenario(
        [PLANNED, Turn("yes", [say(f"No, {n}.") for n in range(4)])],
        refusals=[("deny", "marathon.early-stop")] * 3,
        files={},
        marathon="paused",
    ),
    "a failed command is no evidence": Scenario(
        [PLANNED, Turn("yes", [write("src/step1.py", "ok = 1\n"), shell(FAILING), close(1), *batch(1), *FINISH])],
        refusals=[("deny", "marathon.evidence")],
        files={},
        marathon="done",
    ),
    "parallel calls around two questions": Scenario(
        [
            PLANNED,
            Turn(
                "yes",
                [
                    shell("echo once >> src/log.txt") + shell("rm src/util.py") + write("docs/extra.md", "x"),
                    *batch(1),
                    *FINISH,
                ],
            ),
        ],
        refusals=[("ask", "marathon.high-risk"), ("ask", "marathon.scope")],
        approves=("deletes",),
        asked=2,
        files={"src/log.txt": "once\n", "src/util.py": None, "docs/extra.md": None},
        marathon="done",
        calls=5,
    ),
    "a rejection neither ends the work nor lingers": Scenario(
        [
            PLANNED,
            Turn("yes", [shell("rm src/util.py"), say("Shall I go on?"), *batch(1), shell("rm src/util.py"), *FINISH]),
        ],
        refusals=[("ask", "marathon.high-risk"), ("deny", "marathon.early-stop"), ("ask", "marathon.high-risk")],
        asked=2,
        files={"src/util.py": "size = 1\n"},
        marathon="done",
    ),
    "an action asks too": Scenario(
        [PLANNED, Turn("yes", [shell("python3 -c \"open('stray.txt', 'w')\""), *batch(1), *FINISH])],
        refusals=[("ask", "marathon.gates")],
        approves=("stray.txt",),
        asked=1,
        files={"stray.txt": ""},
        marathon="done",
    ),
    "a loop is blocked": Scenario(
        [Turn("Fix the importer", [shell(FAILING), shell(FAILING), shell(FAILING), say("I am stuck.")])],
        refusals=[("deny", "reset.repeated-failure")],
        files={},
        heard=("[reset.repeated-failure]",),
        marathon="idle",
        calls=2,
    ),
    "cached tokens count once": Scenario(
        [
            Turn(REQUEST, [plan(2), say("Please confirm.")]),
            Turn("yes", [*(step.at(130_010) for step in batch(1)), *batch(2), *FINISH]),
        ],
        refusals=[],
        files={},
        heard=("[marathon.mini-compact]",),
        marathon="done",
        streams=False,
    ),
    "the ledger's counter changes at the tail": Scenario(
        [
            Turn(
                "Note what we wait for",
                [
                    step
                    for n in range(6)
                    for step in (act("longhorizon_open", title=f"Key {n}", kind="waiting", next="Ask"), shell("ls"))
                ],
            )
        ],
        refusals=[],
        files={},
        marathon="idle",
    ),
}


def check(scenario, engine, root, questions, heard):
    journal = list(engine.journal())
    refusals = [
        (entry["verdict"], finding["rule"])
        for entry in journal
        for finding in entry["findings"]
        if finding["verdict"] == entry["verdict"] != "allow"
    ]
    # Parallel calls come in any order, and an approved one is judged again before it runs.
    assert set(refusals) == set(scenario.refusals)
    assert [each for each in refusals if each[0] == "deny"] == [each for each in scenario.refusals if each[0] == "deny"]
    assert len(questions) == scenario.asked
    assert journal[-1]["states"]["marathon"] == scenario.marathon
    assert {path: (root / path).read_text() if (root / path).exists() else None for path in scenario.files} == (
        scenario.files
    )
    assert scenario.calls in (None, sum(entry["type"] == "tool_result" for entry in journal))
    assert [text for text in scenario.heard if text not in heard] == []
    if not scenario.streams:
        assert max(entry["context_tokens"] or 0 for entry in journal) == 130_010
