"""A team's own machine under each real client."""

import shutil
from pathlib import Path

from support.rig import say, write

EXAMPLE = Path(__file__).parents[2] / "examples/custom_machine.py"


def test_the_example_is_enforced_after_trust_and_not_before(rig):
    shutil.copy(EXAMPLE, rig.project)
    (rig.project / "batonpass.toml").write_text('machines = ["custom_machine:TESTING"]')
    before = rig.prompt("Write a.txt.", write("a.txt", "one"), say("Done."))
    assert "[testing.first]" not in before.heard and [stop["verdict"] for stop in rig.journal("stop")] == ["allow"]

    rig.batonpass("trust")
    after = rig.prompt("Write b.txt.", write("b.txt", "two"), *[say("Done.")] * 4)
    assert "[testing.first] Untested changes" in after.heard and rig.journal("stop")[1]["verdict"] == "deny"
