"""Under the Claude Agent SDK's own client, a declared tool is held without a marathon."""

import json
import sys
from pathlib import Path

import pytest

from support.frameworks import require
from support.rig import Rig, say, shell, why_unavailable

PROGRAM = [sys.executable, "-P", Path(__file__).parents[1] / "support/frameworks/claude_program.py"]


@pytest.mark.parametrize(
    ("declared", "approves", "asked", "runs"),
    [("risky", [""], 1, True), ("risky", [], 1, False), ("risky", None, 0, False), ("forbidden", [""], 0, False)],
)
def test_a_declared_tool_is_held(tmp_path, declared, approves, asked, runs):
    require("claude_agent_sdk")
    if trouble := why_unavailable():
        pytest.fail(f"Testing the Claude Agent SDK {trouble}", pytrace=False)
    with Rig(tmp_path, "claude") as rig:
        rig.model.script([shell("touch made.txt"), say("Done.")])
        orders = {"store": str(rig.home / "store.db"), "turns": ["Make it"], "approves": approves}
        done = rig.run([*PROGRAM, json.dumps(orders | {"declared": {"Bash": declared}})], check=True)
        assert (len(json.loads(done.stdout)), (rig.project / "made.txt").exists()) == (asked, runs)
