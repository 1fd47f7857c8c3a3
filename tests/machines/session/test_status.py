"""What reaches a user who was not watching, and the status's list of sessions."""

from batonpass.machines.records import Notice
from batonpass.machines.session.status import describe
from batonpass.stores.memory import MemoryStore
from support.loops import save
from support.relay import launched, registered, successor
from support.world import quiet


def ask(agent, *numbers):
    for number in numbers:
        agent.act("ask_user", question=f"Question {number}?")


def test_the_inbox_shows_what_is_unread_and_at_most_ten(make_world):
    world = make_world(machines=["handoff"], git=False)
    agent = successor(world)
    ask(agent, *range(12))
    assert world.agent().user("Hello").to_user.splitlines()[1:] == [f"Question {n}?" for n in range(2, 12)]
    ask(agent, 12, 13)
    assert world.agent().user("Hello").to_user.splitlines()[1:] == ["Question 12?", "Question 13?"]
    assert [notice["text"] for notice in world.engine.status()["inbox"]] == [f"Question {n}?" for n in range(4, 14)]


def test_the_inbox_waits_for_a_sessions_first_message(folder):
    talking, agent = folder.agent(), successor(folder)
    talking.user("Hello"), ask(agent, 1)
    assert not talking.user("Are you there?").to_user and "Question 1?" in folder.agent().user("Hello").to_user


def test_a_ticks_notice_is_in_the_set_language_whatever_the_line_speaks(make_world):
    world = make_world(policy={"language": "zh"}, git=False)
    registered(world).end()
    assert "不需要你操作" in world.tick().to_user


def test_a_human_in_a_batons_session_ends_the_notices(folder):
    agent = successor(folder)
    agent.user("I am back"), ask(agent, 1)
    assert folder.engine.status()["inbox"] == []


def test_prose_that_cannot_be_written_is_shown_each_time_and_json_only_named_once(folder):
    folder.put("specforge", "in the way"), folder.put(".batonpass", "in the way")
    agent = folder.agent()
    for _ in range(2):
        told = save(agent)
        assert f"{told.result['path']} could not be written (" in told.to_user and "(None)" not in told.to_user
        assert told.to_user.endswith(folder.engine.document(told.result["path"]))
    first, second = (agent.act("longhorizon_open", title=title, kind="issue", next="Look") for title in "ab")
    assert first.to_user.startswith(".batonpass/ledger.json could not") and "\n" not in first.to_user
    assert not second.to_user


def test_the_status_gives_times_in_the_events_zone(folder):
    launched(folder)
    folder.tick(after_minutes=60)
    report = folder.agent().send("action", name="status", at="2026-09-22T08:00:00+08:00").result
    assert report["inbox"][-1]["at"].endswith("+08:00")


def test_the_status_lists_the_fifty_latest_sessions(make_world):
    world = make_world(machines=[], git=False)
    for number in range(52):
        assert quiet(world.agent(f"chat {number}").say("Hello"))
    assert [session["id"] for session in world.engine.status()["sessions"]] == [f"chat {n}" for n in range(51, 1, -1)]


def test_the_status_puts_a_lock_on_everything_into_words(folder):
    agent = successor(folder)
    assert f"Locks: session {agent.name} (line “importer”) holds the whole workspace" in agent.act("status").to_agent


def test_the_inbox_keeps_the_last_two_hundred(make_world):
    store = MemoryStore()
    ask(successor(make_world(machines=["handoff"], store=store, git=False)), *range(202))
    [scope] = store.scopes()
    kept = store.transact(scope, lambda snapshot: (None, snapshot.scan("inbox/")))
    assert [record.load(Notice).text for _, record in kept] == [f"Question {n}?" for n in range(2, 202)]


def test_the_status_in_words_names_who_waits_for_an_answer(make_world):
    world = make_world(machines=[], git=False)
    world.agent("quiet").read(), ask(world.agent("asking"), 1)
    assert describe(world.engine.status()).en.splitlines()[1:] == [
        "No work is under way or saved.",
        "Locks: none",
        "Session asking waits for an answer: Question 1?",
    ]
