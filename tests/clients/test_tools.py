"""A new version of a client brings new tools. Each needs a place in the client's `tools` module."""

from support.rig import say
from support.rig.offered import offered_tools, unclassed_tools
from support.rig.terminal import Terminal


def test_every_tool_that_the_client_offers_is_classed(rig):
    """Those of plan mode are checked in `test_plan_mode`."""
    steps = [*rig.client.find_tools, say("That is all.")]
    rig.prompt("Which tools do you have?", *steps)
    if rig.client.has_terminal:
        rig.model.script(steps)
        terminal = Terminal(rig, *rig.client.terminal_flags, "Which tools do you have here?")
        rig.client.open_terminal(terminal)
        terminal.wait("That is all.")
    assert len(offered_tools(rig)) > 5
    assert not unclassed_tools(rig), "add these to TOOLS, BY_INPUT or UNKNOWN"
