"""Which decisions must survive a loss of power. The others are spared the wait for the disk."""

import pytest

from batonpass.stores.memory import MemoryStore
from support.loops import fail, save


class Watched(MemoryStore):
    durable = False

    def transact(self, scope, work):
        def watched(snapshot):
            commit, result = work(snapshot)
            self.durable = self.durable or bool(commit and commit.durable)
            return commit, result

        return super().transact(scope, watched)


@pytest.mark.parametrize(
    ("step", "durable"),
    [(fail, False), (save, True), (lambda agent: agent.world.send("switch", mode="off"), True)],
    ids=["failure", "save", "switch"],
)
def test_a_save_and_the_switch_are_durable(make_world, step, durable):
    store = Watched()
    step(make_world(store=store, git=False).agent())
    assert store.durable == durable
