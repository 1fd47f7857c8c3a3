"""Runs real agent clients against a scripted model, cut off from the network and from this machine's settings.

with Rig(tmp_path, "claude") as rig:
    rig.install()
    turn = rig.prompt("Do the task.", shell("echo hi"), say("Done."))
    assert "hi" in turn.heard
    rig.prompt("Go on.", write("a.txt", "one"), resume=turn.session)

`rig.run(argv)` starts any other program in the same isolation, after `rig.model.script(steps)`.
"""

from support.rig.isolation import why_unavailable
from support.rig.rig import Rig, Turn
from support.rig.script import Step, act, call, say, shell, write

__all__ = ["Rig", "Step", "Turn", "act", "call", "say", "shell", "why_unavailable", "write"]
