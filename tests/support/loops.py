"""An agent that gets stuck, for the tests of the context reset."""

from batonpass.formats.progress import parse_progress

E010 = "reset.repeated-failure"
PROGRESS = "specforge/changes/import/progress/rows-PROGRESS.md"
CHECK = "python src/app.py"
ERROR = "ValueError: empty row"


def trace(error=ERROR, line=7):
    return f'Traceback (most recent call last):\n  File "src/app.py", line {line}, in read\n    parse(row)\n{error}\n'


def fail(agent, command=CHECK, error=ERROR, line=7, by="", **options):
    return agent.shell(command, ok=False, output=trace(error, line), agent=by, **options)


def resize(agent, old, new):
    return agent.edit("src/app.py", f"size = {old}", f"size = {new}")


def save(agent, **changes):
    note = {
        "change": "import",
        "task": "rows",
        "goal": "Read every row",
        "excluded": [{"approach": "Raise the buffer size", "reason": ERROR}],
        "hypothesis": "The file ends with a blank line",
        "next_action": "Skip blank lines in read(), then run src/app.py",
    }
    return agent.act("progress_write", **note | changes)


def restore(agent, **changes):
    fields = {"approach": "Skip blank lines", "difference": "It changes read(), and leaves the buffer alone"}
    return agent.act("progress_restore", **fields | changes)


def declare(agent, **changes):
    fields = {
        "failure": 1,
        "changed": "The size now comes from the header",
        "why": "A fixed size cuts the last row in two",
        "verify": "src/app.py exits with 0",
    }
    return agent.act("difference_declare", **fields | changes)


def stuck(world, agent=None):
    """Two edits of one line, each followed by the same error."""
    if agent is None:
        agent = world.agent()
        agent.user("Make the importer read every row")
    for old, new in ((1, 20), (20, 300)):
        assert resize(agent, old, new).allowed and fail(agent).allowed
    return agent


def signalled(world):
    """`stuck` until a reset is signalled, which takes a third failure in the `balanced` profile."""
    agent = stuck(world)
    if agent.states["reset"] != "signalled":
        assert agent.shell("make clean").allowed and fail(agent).states["reset"] == "signalled"
    return agent


def saved(world):
    agent = signalled(world)
    assert save(agent).allowed
    return agent


def restored(world):
    agent = saved(world)
    agent.compact()
    assert restore(agent).states["reset"] == "guarded"
    return agent


def progress_files(world):
    return sorted(world.root.glob("specforge/changes/*/progress/*"))


def listed(agent):
    """The approaches that a save would list now, without the agent's own."""
    path = save(agent, excluded=[{"approach": "The agent's own", "reason": "none"}]).result["path"]
    entries = parse_progress(agent.world.get(path), path).excluded
    return [entry.approach for entry in entries if entry.approach != "The agent's own"]


def near(decision):
    """Why E010 finds the call near, or nothing."""
    return "".join(finding.message.partition(" The failure: ")[0] for finding in decision.findings if finding.code)
