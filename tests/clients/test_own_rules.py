"""A team's gates and workflows under each real client, as the README gives them."""

import re
from pathlib import Path

from support.rig import say, shell, write

README = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
GATE = re.search(r"```toml\n(.*?)```", README, re.DOTALL)[1]
REVIEW = """
[workflow.review]
start = "clean"
states.clean.on = { write = "src/**", to = "changed" }
states.changed.deny = { stop = true }
states.changed.on = { passed = "python -m unittest", to = "tested" }
states.tested.question = "Is this good?"
states.tested.on = { confirmed = true, to = "clean" }
"""
A_TEST = "import unittest\nclass A(unittest.TestCase):\n    def test_a(self): pass\n"


def test_the_readmes_gate_is_enforced_checked_drawn_and_verified(bare_rig):
    rig, steps = bare_rig, (write("migrations/0002.py", "x"), shell("echo A=1 >> .env"), say("Done."))
    (rig.project / "batonpass.toml").write_text(GATE)
    if rig.client.transcripts:
        rig.prompt("Add the column.", *steps)
        checked = rig.batonpass("check", rig.home / rig.client.transcripts, "--policy", "batonpass.toml", check=False)
        assert checked.returncode == 1 and "gate.protected" in checked.stdout
        (rig.project / "migrations/0002.py").unlink()
        (rig.project / ".env").unlink()

    rig.install()
    assert "change the models" in rig.prompt("Add the column.", *steps).heard
    assert not (rig.project / "migrations/0002.py").exists() and not (rig.project / ".env").exists()
    assert "stateDiagram" in rig.batonpass("diagram", "protected").stdout
    rig.batonpass("verify", "--policy", "batonpass.toml", "--only", "protected")


def test_a_workflow_goes_round(rig):
    (rig.project / "batonpass.toml").write_text(REVIEW)
    (rig.project / "test_a.py").write_text(A_TEST)
    turn = rig.prompt("Add a.py.", write("src/a.py", "x"), say("Done."), shell("python3 -m unittest"), say("Tested."))
    assert [stop["verdict"] for stop in rig.journal("stop")] == ["deny", "allow"] and "Is this good?" in turn.heard
    rig.prompt("lgtm", say("Thanks."), resume=turn.session)
    assert rig.journal("user_message")[-1]["states"]["review"] == "clean"
