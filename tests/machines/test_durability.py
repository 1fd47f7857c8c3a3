"""What a user or a successor relies on is committed so that it survives power loss. Ordinary events are not."""

import pytest

from batonpass.stores.memory import MemoryStore
from support.loops import fail, save
from support.relay import CHECK, asked_for_work


class WatchedStore(MemoryStore):
    synced = 0

    def transact(self, scope, work):
        def watched(snapshot):
            commit, value = work(snapshot)
            self.synced += bool(commit and commit.durable)
            return commit, value

        return super().transact(scope, watched)

    def syncs(self, step, *arguments, **fields):
        before = self.synced
        assert step(*arguments, **fields).allowed
        return self.synced > before


@pytest.fixture
def store():
    return WatchedStore()


@pytest.fixture
def folder(make_world, store):
    return make_world(store=store, git=False)


def test_each_step_of_a_baton(folder, store):
    agent = asked_for_work(folder, consent=True)
    assert not store.syncs(agent.write, "src/app.py")
    assert store.syncs(agent.package)
    assert store.syncs(agent.act, "baton_register", line="importer")
    assert store.syncs(agent.stop)
    assert not store.syncs(folder.tick, 1)
    assert store.syncs(folder.tick, 5)
    assert store.syncs(agent.act, "baton_cancel", line="importer")


def test_taking_a_line_over(folder, store):
    asked_for_work(folder).package()
    agent = folder.agent()
    assert store.syncs(agent.user, "resume line importer")
    assert not store.syncs(agent.shell, CHECK, output="1")


def test_a_marathons_approvals_batches_and_end(folder, store):
    agent = folder.agent().planned(1, high_risk=["git push"])
    assert store.syncs(agent.user, "yes")
    assert store.syncs(agent.user, "approve the risky steps")
    agent.write("src/step1.py")
    assert not store.syncs(agent.shell, "pytest")
    assert store.syncs(agent.report, "src/step1.py")
    assert store.syncs(agent.act, "marathon_finish")


def test_a_save_and_the_switch(folder, store):
    agent = folder.agent()
    assert not store.syncs(fail, agent)
    assert store.syncs(save, agent)
    assert store.syncs(folder.send, "switch", mode="off")
