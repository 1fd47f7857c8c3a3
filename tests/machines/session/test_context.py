"""Compaction, clearing, restarts, language and the inbox, in every state."""

from datetime import datetime

import pytest

from support.loops import saved
from support.relay import CHECK, FIRST_STEP, asked_for_work, launched, line_status, registered, successor
from support.world import REQUEST, asked, denied, quiet


def then(agent, *steps):
    for step in steps:
        step(agent)
    return agent


def says(text):
    return lambda agent: agent.user(text)


def arrived(world):
    return then(world.agent(), says(launched(world)[2]["prompt"]))


# A state, how to get there, and what a new context must be told in it.
STATES = {
    "marathon exploring": (lambda w: then(w.agent(), says(f"{REQUEST}, in marathon mode")), "marathon_plan"),
    "marathon planned": (lambda w: w.agent().planned(), "All records load"),
    "marathon running": (lambda w: w.agent().marathon(), "Deliverable: src/step1.py"),
    "marathon paused": (lambda w: then(w.agent().marathon(), says("pause")), REQUEST),
    "marathon verifying": (lambda w: then(w.agent().marathon(1), lambda a: a.batch(1)), "marathon_finish"),
    "marathon handed_off": (lambda w: then(w.agent().marathon(), lambda a: a.package()), REQUEST),
    "marathon resuming": (lambda w: then(w.agent().marathon(), says("resume the marathon")), "Please confirm"),
    "marathon stopped": (lambda w: then(w.agent().marathon(), says("terminate")), ""),
    "handoff registered": (registered, ""),
    "handoff stale": (lambda w: then(registered(w), lambda a: a.write("src/app.py")), ""),
    "boot verifying": (arrived, CHECK),
    "boot verified": (lambda w: then(arrived(w), lambda a: a.shell(CHECK, output="1")), "handoff_accept"),
    "boot halted": (lambda w: then(arrived(w), lambda a: a.shell(CHECK, output="2")), "did not print"),
    "boot working": (successor, FIRST_STEP),
}


@pytest.mark.parametrize("name", STATES)
def test_a_state_outlasts_its_context(folder, name):
    (machine, state), (reach, told) = name.split(), STATES[name]
    agent = reach(folder)
    compacted = agent.compact()
    _, cleared = agent.cleared()
    for fresh in (compacted, cleared):
        text = fresh.to_agent + fresh.to_user
        assert fresh.states[machine] == state and (told in text if told else not text)
    assert agent.read().states == {"reset": "working", "marathon": "idle", "handoff": "idle", "boot": "none"}


@pytest.mark.parametrize("name", STATES)
def test_there_is_a_way_out_of_every_state(folder, name):
    agent = STATES[name][0](folder)
    assert agent.act("status").allowed and agent.act("ask_user", question="What now?").to_user == "What now?"
    freed = agent.user("set it aside")
    assert freed.states == {"reset": "working", "marathon": "idle", "handoff": "idle", "boot": "none"}
    assert quiet(agent.shell("rm README.md")) and quiet(agent.stop()) and folder.launches(after_minutes=6) == []


def test_a_clear_keeps_the_confirmation_and_the_lease_but_no_approval(folder):
    first = folder.agent().marathon()
    first.shell("git push"), first.user("yes")
    agent = folder.agent("heir")
    agent.send("session_start", source="clear", previous=first.name)
    assert "session heir" in folder.agent().write("src/app.py").to_agent
    assert quiet(agent.write("src/app.py")) and asked(agent.shell("git push"), "marathon.high-risk")


def test_a_clear_keeps_the_goal_and_the_consent(folder):
    agent, _ = asked_for_work(folder, consent=True).cleared()
    assert (
        REQUEST in folder.get(agent.package().result["path"]) and agent.act("baton_register", line="importer").allowed
    )


def test_an_unknown_predecessor_or_one_beside_own_work_is_ignored(folder):
    other, agent = folder.agent().planned(line="notes"), folder.agent().marathon()
    assert quiet(folder.agent().send("session_start", source="clear", previous="nobody"))
    assert agent.send("session_start", source="clear", previous=other.name).states["marathon"] == "running"
    assert line_status(folder, "notes")["holder"] == other.name


def test_a_resumed_session_and_a_subagent_start_no_new_context(folder):
    agent = folder.agent().marathon(limits={"calls_per_batch": 1})
    agent.read(), agent.end()
    assert quiet(agent.send("session_start", source="resume"))
    assert quiet(agent.send("session_start", source="compact", agent="scout"))
    agent.send("session_end", agent="scout")
    assert denied(agent.read(), "marathon.batch-limit") and denied(
        folder.agent().planned(line="b").plan(), "marathon.card"
    )


def test_output_follows_the_users_language(folder):
    agent = folder.agent()
    assert "Next:" in agent.shell("batonpass off").to_agent
    agent.user("把导入做完"), agent.user("ok"), agent.user("Build finished", origin="host")
    assert "下一步" in agent.shell("batonpass off").to_agent
    agent.user("Now tidy the notes, please")
    assert "Next:" in agent.shell("batonpass off").to_agent


def test_a_set_language_overrules_it(make_world):
    agent = make_world(policy={"language": "zh"}, git=False).agent()
    assert "长跑模式已触发" in agent.user(f"{REQUEST}, in marathon mode").to_user


def test_a_chain_keeps_the_language_in_which_it_began(folder):
    first = folder.agent()
    first.user("把导入做完，自动接续"), first.package(), first.act("baton_register", line="importer"), first.end()
    assert "不需要你操作" in folder.tick().to_user
    (launch,) = folder.launches(after_minutes=6)
    assert "只读接续包" in launch["prompt"] and "你接手工作线" in folder.agent().user(launch["prompt"]).to_agent


def test_what_nobody_saw_is_shown_once_to_the_next_human(folder):
    agent = successor(folder)
    assert not folder.engine.status()["inbox"]
    agent.act("ask_user", question="Which relay?")
    assert "Which relay?" not in folder.agent().user("A job ended", origin="host").to_user
    assert folder.agent().user("Good morning").to_user == "While you were away:\nWhich relay?"
    assert not folder.agent().user("Good morning").to_user
    assert "Which relay?" in folder.agent().act("status").to_agent


def test_status_lists_the_live_sessions_and_their_questions(folder):
    folder.agent("gone").end(), folder.agent("plain").read(), folder.agent("waiting").planned()
    waiting, plain = folder.engine.status()["sessions"]
    assert (waiting["id"], waiting["line"], waiting["guarded"]) == ("waiting", "importer", True)
    assert "All records load" in waiting["question"] and waiting["states"]["marathon"] == "planned"
    assert (plain["id"], plain["question"], plain["guarded"]) == ("plain", "", False)


def test_a_clear_hands_the_task_and_the_line_to_the_new_session(folder):
    first = saved(folder)
    first.package()
    heir = folder.agent("heir")
    assert heir.send("session_start", source="clear", previous=first.name).states["reset"] == "restoring"
    [session] = folder.engine.status()["sessions"]
    assert (session["id"], datetime.fromisoformat(session["last_at"]).timestamp()) == ("heir", folder.now)
    assert line_status(folder)["holder"] == "heir" and quiet(first.read())


def test_consent_holds_until_it_is_withdrawn_also_for_whoever_takes_the_line(folder):
    first = asked_for_work(folder)
    first.package(), first.user("Continue automatically in a new session"), first.user("把重复的合并掉")
    agent = folder.agent().boot("resume line importer")
    assert agent.package().allowed and agent.act("baton_register", line="importer").allowed


def test_a_line_speaks_as_its_user_last_did(folder):
    agent = asked_for_work(folder)
    agent.package(), agent.user("能否自动创建新会话继续处理"), agent.act("baton_register", line="importer"), agent.end()
    assert "不需要你操作" in folder.tick().to_user


def test_the_goal_may_be_any_message_of_this_sessions_user(folder):
    agent = asked_for_work(folder)
    for text in ("Merge the duplicates by id", "Then export the list"):
        agent.user(text)
    folder.agent().user("Tidy the notes")
    assert denied(agent.package(goal="Tidy the notes"), "handoff.goal")
    assert agent.package(goal="Merge the duplicates by id").allowed


@pytest.mark.parametrize("answer", ["2", "Notes"])
def test_a_line_is_chosen_from_the_list_by_number_or_name(folder, answer):
    for name in ("importer", "notes", "zones"):
        asked_for_work(folder).package(line=name)
    agent = folder.agent()
    agent.user("接续"), agent.user(answer)
    assert line_status(folder, "notes")["holder"] == agent.name


def test_a_lease_that_lapsed_does_not_come_back_with_its_holders_next_word(folder):
    agent = folder.agent().marathon()
    folder.wait(31), agent.say("I am still here")
    assert folder.engine.status()["leases"] == []


def test_a_finished_line_has_no_resume_phrase(folder):
    agent = folder.agent().marathon(1)
    agent.batch(1), agent.act("marathon_finish")
    assert line_status(folder)["resume"] == ""
