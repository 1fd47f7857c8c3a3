"""A successor arrives, by baton or by hand."""

import pytest

from support.relay import CHECK, FIRST_STEP, asked_for_work, launched, line_status
from support.world import REQUEST, denied, quiet, rules

PACKAGE = ".batonpass/handoff/importer.md"


def halted(decision, why):
    return decision.states["boot"] == "halted" and "boot.fingerprint" in rules(decision) and why in decision.to_user


@pytest.mark.parametrize("origin", ["human", "host"])
def test_step_zero_costs_no_call(world, origin):
    prompt = launched(world, domains=["src"])[2]["prompt"]
    world.agent("neighbour").marathon(line="notes", scope=["docs"])
    world.put("docs/notes.md", "later\n"), world.commit()
    agent = world.agent()
    arrival = agent.user(prompt, origin=origin)
    assert arrival.states["boot"] == "verifying" and arrival.result["check"] == {"command": CHECK, "expect": "1"}
    parts = (world.git("rev-parse", "HEAD")[:12], "session neighbour", REQUEST, FIRST_STEP, f"Run exactly `{CHECK}`")
    assert all(part in arrival.to_agent for part in parts) and not arrival.to_user
    assert quiet(agent.user(prompt)) and f"Run exactly `{CHECK}`" in agent.compact().to_agent


def test_talk_about_a_prompt_takes_no_baton(folder):
    prompt = launched(folder)[2]["prompt"]
    agent = folder.agent()
    agent.user(f"What does this text mean?\n{prompt}"), agent.user(prompt, agent="scout"), agent.say(prompt)
    assert agent.states["boot"] == "none" and "baton" in line_status(folder)


@pytest.mark.parametrize(("md5", "why"), [("", "no md5"), ("0" * 32, "not that of the handoff notes")])
def test_a_bad_md5_halts_and_leaves_the_baton_to_the_real_prompt(folder, md5, why):
    first, result, launch = launched(folder)
    assert halted(folder.agent().user(launch["prompt"].replace(result["md5"], md5)), why)
    assert quiet(first.shell("pytest"))
    assert folder.agent().user(launch["prompt"].replace(result["md5"], result["md5"].upper())).result["check"]


@pytest.mark.parametrize(
    ("old", "new", "why"), [("\n", "\r\n", "only in its line ends"), ("the id", "the title", "changed since")]
)
def test_a_package_that_changed_after_the_launch_halts(folder, old, new, why):
    prompt = launched(folder)[2]["prompt"]
    folder.put(PACKAGE, folder.get(PACKAGE).replace(old, new))
    agent = folder.agent()
    assert halted(agent.user(prompt), why) and line_status(folder)["states"]["handoff"] == "stale"
    confirmed = agent.user("yes")
    assert confirmed.states["boot"] == "verified" and new.strip() in confirmed.to_agent


@pytest.mark.parametrize("fate", ["withdrawn", "already taken"])
def test_a_spent_baton_halts_and_a_yes_supersedes_the_holder(folder, fate):
    holder, _, launch = launched(folder)
    if fate == "withdrawn":
        holder.act("baton_cancel", line="importer")
    else:
        holder = folder.agent().boot(launch["prompt"])
    agent = folder.agent()
    assert halted(agent.user(launch["prompt"]), fate) and holder.shell(FIRST_STEP).allowed
    assert agent.user("yes").states["boot"] == "verified"
    assert denied(holder.shell(FIRST_STEP), "handoff.superseded")


def test_a_yes_in_the_session_that_handed_on_withdraws_its_baton(folder):
    first, result, launch = launched(folder)
    first.user(launch["prompt"].replace(result["md5"], ""))
    assert first.user("yes").states["boot"] == "verified" and "baton" not in line_status(folder)


def test_a_prompt_from_another_workspace_is_no_dead_end(make_world):
    agent = make_world(git=False).agent()
    assert halted(agent.user(launched(make_world(git=False))[2]["prompt"]), "unknown here")
    assert agent.user("set it aside").states["boot"] == "none" and quiet(agent.shell("git push"))


@pytest.mark.parametrize("phrase", ["接续 importer", "resume line Importer", "接续", "resume line"])
def test_resuming_by_hand_withdraws_the_baton(folder, phrase):
    folder.agent().baton()
    arrival = folder.agent().user(phrase)
    assert arrival.states["boot"] == "verifying" and "importer" in arrival.to_user
    assert folder.launches(after_minutes=6) == []


@pytest.mark.parametrize("name", ["文献 去重", "stop", "v1.2/fix, again", "UPPER"])
def test_the_phrase_that_status_shows_works_for_any_name(folder, name):
    asked_for_work(folder).package(line=name)
    asked_for_work(folder).package()
    agent = folder.agent("heir")
    assert agent.user(line_status(folder, name)["resume"]).states["boot"] == "verifying"
    assert line_status(folder, name)["holder"] == "heir"


@pytest.mark.parametrize("choice", ["2", "notes"])
def test_a_request_without_a_line_gets_the_list(folder, choice):
    asked_for_work(folder).package(), asked_for_work(folder).package(line="notes")
    agent = folder.agent()
    offered = agent.user("resume line")
    assert offered.states["boot"] == "none" and f"2. notes ({REQUEST})" in offered.to_user
    assert "the line “notes”" in agent.user(choice).to_agent


def test_an_unknown_line_gets_the_known_ones(folder):
    assert quiet(folder.agent().user("resume line exporter"))
    asked_for_work(folder).package()
    answer = folder.agent().user("resume line exporter")
    assert answer.states["boot"] == "none" and "resume line importer" in answer.to_user


def test_status_shows_every_line(world):
    asked_for_work(world).package(line="notes")
    world.agent("runner").marathon()
    text = world.agent().act("status").to_agent
    parts = ("resume line notes", "resume line importer", "notes.md", FIRST_STEP, "0/3", "runner (line “importer”)")
    assert all(part in text for part in (*parts, "saved for a new session", world.git("rev-parse", "HEAD")[:7]))


def test_resuming_by_hand_reads_an_edit_back_and_freezes_it(folder):
    result = asked_for_work(folder).package().result
    folder.put(PACKAGE, "\ufeff" + folder.get(PACKAGE).replace("--merge", "--sort").replace("\n", "\r\n"))
    assert "--sort" in folder.agent().user("resume line importer").to_agent
    assert line_status(folder)["md5"] != result["md5"] and "--sort" in folder.get(result["entry"])


def test_a_deleted_package_comes_back_from_the_store(folder):
    asked_for_work(folder).package()
    text = folder.get(PACKAGE)
    (folder.root / PACKAGE).unlink()
    assert folder.agent().user("resume line importer").states["boot"] == "verifying" and folder.get(PACKAGE) == text


def test_a_package_that_cannot_be_read_is_named_and_left(folder):
    asked_for_work(folder).package()
    folder.put(PACKAGE, "just notes\n")
    answer = folder.agent().user("resume line importer")
    assert answer.states["boot"] == "none" and PACKAGE in answer.to_user and folder.get(PACKAGE) == "just notes\n"


def test_a_check_that_was_edited_to_write_halts(folder):
    asked_for_work(folder).package()
    folder.put(PACKAGE, folder.get(PACKAGE).replace(CHECK, "rm src/app.py"))
    agent = folder.agent()
    assert halted(agent.user("resume line importer"), "would change things")
    assert denied(agent.shell("rm src/app.py"), "boot.halted") and agent.user("yes").states["boot"] == "verified"


@pytest.mark.parametrize("phrase", ["resume line importer", "resume line"])
def test_a_package_brought_from_elsewhere_works(make_world, phrase):
    there, here = make_world(git=False), make_world(git=False)
    asked_for_work(there).package(domains=["src"])
    here.put(".batonpass/handoff/from laptop.md", there.get(PACKAGE))
    here.put(".batonpass/handoff/readme.md", "No package in here\n")
    agent = here.agent().boot(phrase)
    assert here.engine.status()["leases"][0]["domains"] == ["src"]
    assert REQUEST in here.get(agent.package().result["path"])


def test_arriving_sets_the_sessions_own_work_aside(folder):
    prompt = launched(folder, domains=["src"])[2]["prompt"]
    agent = folder.agent().marathon(line="notes", scope=["docs"])
    assert agent.user(prompt).states["marathon"] == "idle"
    assert line_status(folder, "notes")["states"]["marathon"] == "paused"


def test_a_brought_package_that_is_no_text_is_reported(folder):
    folder.put(PACKAGE, b"\x89PNG\x00\x01\xff\x00\x00\x02")
    answer = folder.agent().user("resume line importer")
    assert answer.states["boot"] == "none" and "cannot be read" in answer.to_user


def test_a_package_that_cannot_be_read_is_kept_and_a_yes_goes_on_with_the_stored_one(folder):
    prompt, damaged = launched(folder)[2]["prompt"], "## Handoff point · importer · 2026-09-21 14:13\n- Goal\n"
    folder.put(PACKAGE, damaged)
    agent = folder.agent()
    assert agent.user(prompt).states["boot"] == "halted"
    vouched = agent.user("yes")
    assert vouched.states["boot"] == "verified" and vouched.result["check"]["command"] == CHECK
    assert PACKAGE in vouched.to_user and folder.get(PACKAGE) == damaged
