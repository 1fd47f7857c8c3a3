"""Each planted bug does what it says, and is gone afterwards."""

import pytest

from support.planted import PLANTED


def registers_twice(world):
    agent = world.agent()
    agent.baton()
    return agent.act("baton_register", line="importer").allowed


def launches_an_edited_package(world):
    world.put(world.agent().baton()["path"], "Edited\n")
    return bool(world.launches(after_minutes=6))


def confirms_its_own_card(world):
    return world.agent().planned().say("yes").states["marathon"] == "running"


SYMPTOMS = {
    "second-baton": registers_twice,
    "skipped-md5": launches_an_edited_package,
    "agent-confirms": confirms_its_own_card,
}


@pytest.mark.parametrize("bug", PLANTED)
def test_a_bug_shows_only_while_it_is_planted(make_world, bug):
    with PLANTED[bug]():
        assert SYMPTOMS[bug](make_world(git=False))
    assert not SYMPTOMS[bug](make_world(git=False))
