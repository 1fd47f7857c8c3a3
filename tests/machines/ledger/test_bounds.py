"""However much the ledger holds, what is said of it stays short."""

from support.ledgers import LEDGER, add, close, filed, foreign, opened, save


def test_a_listing_shows_a_hundred_items_and_its_result_has_all(folder):
    agent = folder.agent()
    save(folder, *map(foreign, range(100)))
    assert "more in" not in agent.act("longhorizon_status").to_agent
    save(folder, *map(foreign, range(101)))
    answer = agent.act("longhorizon_status")
    assert answer.to_agent.splitlines()[100:] == [
        "- lh-00000063 [issue] Foreign 99 → ls",
        f"… and 1 more in {LEDGER}",
    ]
    assert len(answer.result["entries"]) == 101


def test_a_refused_stop_shows_the_first_ten_tasks(make_world):
    agent = make_world(git=False).agent()
    items = [opened(agent, f"Task {number}") for number in range(12)]
    shown = [f"- {item} [task] Task {number} → pytest -q" for number, item in enumerate(items[:10])]
    assert agent.stop().to_agent.splitlines()[1:12] == [*shown, f"… and 2 more in {LEDGER}"]


def test_long_texts_are_clipped_in_messages_and_whole_in_the_file(folder):
    agent, title = folder.agent(), "x" * 500
    assert f": {'x' * 100}…{'x' * 99}\n" in add(agent, title).to_agent
    assert f"“{'x' * 100}…{'x' * 99}”" in add(agent, title).to_agent
    assert f"“{'x' * 30}…{'x' * 29}”" in close(agent, title).to_agent
    assert f" {'x' * 200}…{'x' * 199} " in agent.act("longhorizon_status").to_agent
    assert filed(folder) == [title]


def test_past_the_size_limit_a_write_stays_in_the_store(folder, monkeypatch):
    agent = folder.agent()
    opened(agent, "First")
    monkeypatch.setattr("batonpass.machines.ledger.disk.MAX_DOCUMENT_BYTES", 1 << 20)
    folder.put(LEDGER, folder.get(LEDGER).replace('"version"', f'"notes": "{"x" * (1 << 20)}", "version"'))
    assert "it would pass the limit of 1 MiB; delete closed items from it" in add(agent, "Second").to_user
    assert filed(folder) == ["First"] and agent.act("longhorizon_status").result["total"] == 2


def test_an_item_from_the_future_has_no_age(folder):
    save(folder, foreign(1, openedAt=2_000_000_000_000))
    assert folder.agent().read().to_agent.endswith("oldest 0.0d")
