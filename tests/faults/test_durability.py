"""Which decisions wait for the disk. `tests/stores` shows that the stores sync a commit that is marked so."""

import pytest

from batonpass.stores.memory import MemoryStore
from support.world import REQUEST


class CountingStore(MemoryStore):
    syncs = 0

    def transact(self, scope, work):
        def counted(snapshot):
            commit, value = work(snapshot)
            self.syncs += bool(commit and commit.durable)
            return commit, value

        return super().transact(scope, counted)


@pytest.fixture
def world(make_world):
    return make_world(store=CountingStore())


@pytest.fixture
def is_synced(world):
    def check(event):
        before = world.options["store"].syncs
        assert event().allowed
        return world.options["store"].syncs > before

    return check


def test_a_confirmation_and_a_finished_batch_are_synced_and_ordinary_work_is_not(world, is_synced):
    agent = world.agent().planned()
    assert is_synced(lambda: agent.user("yes"))
    assert not is_synced(lambda: agent.write("src/step1.py"))
    assert not is_synced(lambda: agent.shell("pytest"))
    assert is_synced(lambda: agent.report("src/step1.py"))


def test_a_package_and_each_step_of_a_baton_are_synced(world, is_synced):
    agent = world.agent()
    agent.user(REQUEST)
    agent.user("Continue automatically in a new session")
    assert is_synced(agent.package)
    assert is_synced(lambda: agent.act("baton_register", line="importer"))
    assert is_synced(agent.stop)
    claims = []
    assert is_synced(lambda: claims.append(world.tick(after_minutes=10)) or claims[0])
    (launch,) = claims[0].result["launch"]
    assert is_synced(lambda: world.agent().user(launch["prompt"]))


def test_each_ledger_write_is_synced(world, is_synced):
    agent = world.agent()
    assert is_synced(lambda: agent.act("longhorizon_open", title="Merge", kind="task", next="Look"))
    (item,) = agent.act("longhorizon_status").result["entries"]
    assert is_synced(lambda: agent.act("longhorizon_update", id=item["id"], next="Look again"))
    assert is_synced(lambda: agent.act("longhorizon_close", id=item["id"], note="Merged"))
    assert not is_synced(lambda: agent.act("longhorizon_status"))
