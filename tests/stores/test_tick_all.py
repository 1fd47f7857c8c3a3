"""One tick for all namespaces."""

import pytest

from batonpass import Engine, RemoteWorkspace, StoreError
from batonpass.stores import open_store
from support.sandboxes import Elsewhere
from support.world import START


class Plain:
    """A store with only the six methods. It notes whose transactions it runs."""

    def __init__(self, inner):
        self.inner, self.namespaces, self.broken = inner, [], None
        self.journal, self.scopes, self.prune = inner.journal, inner.scopes, inner.prune
        self.forget, self.close = inner.forget, inner.close

    def transact(self, scope, work):
        self.namespaces.append(scope.namespace)
        if scope.namespace == self.broken:
            raise StoreError("it is damaged")
        return self.inner.transact(scope, work)


class Indexed(Plain):
    def due_namespaces(self, workspace, now):
        return self.inner.due_namespaces(workspace, now)


class Service:
    def __init__(self, store, workspace=None):
        self.now = START
        policy = {"auto_handoff": True, "handoff": {"delay_minutes": 2}}
        self.engine = Engine(workspace, store=store, policy=policy, clock=lambda: self.now)

    def hand_on(self, namespace):
        """What the user is told."""
        agent = Elsewhere(self.engine.within(namespace)).agent().marathon(2)
        agent.tokens(190_000, window=200_000)
        return agent.stop().to_user

    def due(self, seconds=0):
        self.now += seconds
        return [launch.namespace for launch in self.engine.tick_all()]


@pytest.fixture(params=["memory", "sqlite", "postgres"])
def store(request, tmp_path):
    where = {"memory": "memory", "sqlite": tmp_path / "db"}.get(request.param) or request.getfixturevalue(
        "postgres_url"
    )
    opened = open_store(where)
    yield Indexed(opened)
    opened.close()


def test_it_claims_what_is_due_once_and_touches_no_idle_namespace(store):
    service, other = Service(store), Service(store, RemoteWorkspace("/testbed"))
    service.engine.within("idle").session("s").user("Hello")
    service.hand_on(""), service.hand_on("租户/1"), other.hand_on("elsewhere")
    service.now += 60
    service.hand_on("later")
    store.namespaces.clear()
    assert service.due(60) == ["", "租户/1"]
    assert set(store.namespaces) == {"", "租户/1"}
    assert (service.due(), service.due(60)) == ([], ["later"])


def test_a_store_without_an_index_is_served_too():
    service = Service(Plain(open_store("memory")))
    service.hand_on("a")
    assert (service.due(119), service.due(1)) == ([], ["a"])


def test_a_launch_starts_in_its_namespace():
    service = Service("memory")
    service.hand_on("a")
    service.now += 120
    assert service.engine.tick() == []
    [launch] = service.engine.tick_all()
    assert service.engine.within(launch.namespace).session("next").user(launch.prompt).states["boot"] == "verified"


@pytest.mark.parametrize("namespace", ["", "a"])
def test_a_new_session_is_promised_while_it_ticks(namespace):
    def told(ticks):
        service = Service("memory")
        ticks(service)
        return service.hand_on(namespace)

    promised, by_hand = told(lambda service: service.engine.within(namespace).tick()), told(lambda service: None)
    assert told(Service.due) == promised != by_hand
    assert told(lambda service: (service.due(), setattr(service, "now", START + 600))) != promised


def test_a_host_sees_a_starter_only_while_it_ticks():
    service = Service("memory")
    queries = service.engine.within("a").queries
    assert not queries.has_starter("line", service.now)
    service.due()
    assert queries.has_starter("line", service.now) and not queries.has_starter("line", service.now + 600)


def test_one_broken_namespace_costs_no_other_its_launch(capsys):
    service = Service(store := Indexed(open_store("memory")))
    for name in "abc":
        service.hand_on(name)
    store.broken = "b"
    assert service.due(120) == ["a", "c"] and "'b' failed: it is damaged" in capsys.readouterr().err
    store.broken = None
    assert service.due() == ["b"]
