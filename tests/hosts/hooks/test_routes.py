"""One hook that several installations bring."""

import json
import random
import uuid

from support.hooks import CARD, MARATHON, Reply


def by_routes(client, routes, order):
    """From now on each hook comes by all these routes, and exactly one of them may be answered."""

    def hook(event, **fields):
        payload = json.dumps(client.payload(event, **fields)).encode()
        deliveries = [f"{route}.{uuid.uuid4().hex}" for route in order.sample(routes, len(routes))]
        first, *others = (client.bridge.answer_bytes(client.name, payload, "", each) for each in deliveries)
        assert not any(others)
        return Reply(json.loads(first or "{}"))

    client.hook = hook


def test_each_counts_once_and_the_same_words_again_are_a_new_hook(connect, project):
    client = connect("claude")
    by_routes(client, ["", "user", "team", "plugin"], random.Random(1))
    client.start()
    assert client.prompt(MARATHON).to_agent
    client.run("ls")
    client.act("marathon_plan", **CARD)
    client.stop("Please confirm.")
    client.prompt("confirm")
    assert [client.stop("Enough.").verdict for _ in range(2)] == ["deny", "deny"]
    for _ in range(70):  # More than are remembered.
        client.prompt("Go on.")
    kinds = [entry["type"] for entry in client.bridge.engines[str(project)].journal()]
    assert [kinds.count(kind) for kind in ("tool_call", "tool_result", "stop", "user_message")] == [1, 1, 3, 72]


def test_a_session_that_is_resumed_by_another_route_is_heard(connect, project):
    client = connect("claude")
    for route in ("user", "plugin"):
        by_routes(client, [route], random.Random(1))
        client.prompt("Look around.")
        client.hook("SessionEnd", reason=route)
    assert [entry["type"] for entry in client.bridge.engines[str(project)].journal()].count("user_message") == 2
