"""Who has a line as its baton comes and goes, and what the next holder inherits."""

import pytest

from support.relay import CONSENT, FIRST_STEP, asked_for_work, launched, line_status, registered, successor
from support.world import denied, quiet, rules

FOLDER = ".batonpass/handoff"


def register(agent, line="importer"):
    return agent.act("baton_register", line=line)


def test_a_baton_holds_the_line_until_a_tick_withdraws_it(folder):
    launched(folder)[0].end()
    agent = asked_for_work(folder)
    assert "held by a waiting baton" in agent.package().to_agent
    folder.tick(after_minutes=11)
    assert agent.package().allowed


def test_a_launched_line_refuses_a_baton_for_one_reason(folder):
    first, _, launch = launched(folder)
    assert rules(register(first)) == {"handoff.one-baton"}
    assert rules(register(folder.agent().boot(launch["prompt"]))) == {"handoff.package"}


def test_each_baton_has_an_id_of_its_own(folder):
    agent = asked_for_work(folder, consent=True)
    ids = {agent.package() and register(agent).result["baton"] for _ in range(2)}
    assert len(ids) == 2


def test_a_prompt_made_up_before_the_launch_takes_nothing(folder):
    folder.agent().baton()
    line = line_status(folder)
    prompt = f"[batonpass] baton {line['baton']} · line “importer”\nmd5: {line['md5']}"
    assert folder.agent().user(prompt).states["boot"] == "halted"


def test_a_baton_that_lost_to_a_human_is_withdrawn_not_taken(folder):
    prompt = launched(folder)[2]["prompt"]
    assert "cancelled" in folder.agent().user("resume line importer").to_user
    assert "was withdrawn" in folder.agent().user(prompt).to_user


@pytest.mark.parametrize("taken_by", ["a successor", "a marathon"])
def test_the_debt_of_a_stale_package_is_not_inherited(folder, taken_by):
    agent = registered(folder)
    agent.write("src/app.py")
    if taken_by == "a successor":
        agent = folder.agent().boot("resume line importer")
    else:
        agent.plan(1), agent.user("yes"), agent.user("pause")
    agent.tokens(300_000)
    assert agent.compact().states["handoff"] == "idle"


def test_consent_with_more_to_say_withdraws_the_baton(folder):
    assert registered(folder).user(f"{CONSENT}, and match on the title instead").states["handoff"] == "frozen"


@pytest.mark.parametrize(("seconds_late", "launches"), [(3600, 1), (3601, 0)])
def test_an_hour_late_is_not_yet_too_late(folder, seconds_late, launches):
    folder.agent().baton()
    folder.now += 300 + seconds_late - 1
    assert len(folder.launches()) == launches


def test_status_shows_the_first_step_and_no_due_time_before_the_notice(folder):
    agent = asked_for_work(folder, consent=True)
    agent.package(next=[FIRST_STEP, "pytest"]), register(agent)
    line = line_status(folder)
    assert (line["next"], "baton" in line, "baton_due" in line) == (FIRST_STEP, True, False)


def test_another_line_has_its_own_goal_domains_and_entry(folder):
    agent = successor(folder, domains=["src"])
    agent.user("Now export the merged records")
    text = folder.get(agent.package(line="exporter").result["path"])
    assert "goal: Now export the merged records" in text and "Domains" not in text
    assert len(list(folder.root.glob(f"{FOLDER}/handoff-entry_*"))) == 2


def test_brought_packages_are_found_in_any_file_and_block(folder, make_world):
    there = make_world(git=False)
    text = there.get(asked_for_work(there).package().result["path"])
    folder.put(f"{FOLDER}/one.md", text + "\n" + text.replace("· importer", "· exporter").replace("--merge", "--out"))
    folder.put(f"{FOLDER}/two.md", text.replace("· importer", "· loader"))
    assert "--merge" in folder.agent().user("resume line importer").to_agent
    agent = folder.agent().boot("resume line exporter")
    assert line_status(folder, "exporter")["next"] == "python src/util.py --out"
    assert [lease["domains"] for lease in folder.engine.status()["leases"]] == [["."]]
    assert quiet(agent.shell("python src/util.py --out"))


def test_two_lines_are_a_choice(folder):
    asked_for_work(folder).package(), asked_for_work(folder).package(line="exporter")
    assert "2. importer" in folder.agent().user("resume line").to_user


def test_without_the_marathon_an_unknown_line_is_named(make_world):
    world = make_world(machines=["handoff"], git=False)
    asked_for_work(world).package()
    assert "nothing to resume under “exporter”" in world.agent().user("resume line exporter").to_user


def test_a_baton_that_is_locked_out_may_stop_with_a_task_open(folder):
    agent = successor(folder, domains=["src"])
    agent.act("longhorizon_open", title="Merge", kind="task", next=FIRST_STEP)
    folder.wait(31), folder.agent().marathon(line="tidy")
    refused = agent.shell(FIRST_STEP)
    assert denied(refused, "handoff.lock") and "Nothing was changed" in refused.to_user
    assert agent.stop().allowed
