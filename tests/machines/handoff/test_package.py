"""The package, its goal, its entry file and its freeze."""

import hashlib

import pytest

from support.relay import CHECK, CONSENT, FIRST_STEP, asked_for_work, modes, pass_on, successor
from support.world import REQUEST, denied, quiet, rules


def text_of(world, written):
    assert written.allowed, written
    return world.get(written.result["path"])


def run_for(agent, command, seconds):
    agent.send("tool_call", call="timed", kind="shell", command=command)
    agent.world.now += seconds - 1
    agent.send("tool_result", call="timed", ok=True, output="1")


def test_the_package_has_what_the_engine_knows(world):
    world.agent("neighbour").marathon(line="notes", scope=["docs"])
    agent = world.agent("writer")
    agent.user("把导入做完")
    written = agent.package(do_not_redo=[], done=["已读完"], in_flight=["合并到一半"], domains=["./src/"])
    text = text_of(world, written)
    assert text.startswith("## 接续点 · importer · 2026-09-2") and written.states["handoff"] == "frozen"
    head, artifact = world.git("rev-parse", "HEAD"), str(world.root / "src/app.py")
    parts = (
        "writer",
        "AI 主动收尾",
        "把导入做完",
        head,
        "notes: docs",
        artifact,
        "不要重做: 无",
        "已读完",
        "合并到一半",
    )
    assert [part for part in parts if part not in text] == []
    assert written.result["md5"] == hashlib.md5(text.encode()).hexdigest()
    assert written.result["path"] == ".batonpass/handoff/importer.md" and "接续 importer" in written.to_user
    assert world.git("status", "--porcelain") == ""


def test_the_entry_carries_the_packages_time(folder):
    agent = folder.agent()
    agent.user("把导入做完")
    first = agent.package().result["entry"]
    folder.wait(24 * 60)
    written = agent.package()
    entry, stamp = folder.get(written.result["entry"]), text_of(folder, written).splitlines()[0][-16:]
    assert written.result["entry"].endswith(f"接续入口_importer_{stamp[:10]}.md") and not folder.has(first)
    assert all(part in entry for part in (f"本口径截至 {stamp}", f"⏭️ 本线下一项: {FIRST_STEP}", "importer.md"))


def test_the_folder_is_a_setting_and_the_entry_a_rule(make_world):
    world = make_world(policy={"handoff": {"folder": "交接 notes"}} | modes(handoff__freeze="off"), git=False)
    asked_for_work(world).package()
    assert [path.name for path in (world.root / "交接 notes").iterdir()] == ["importer.md"]


def test_names_that_look_alike_get_files_of_their_own(folder):
    results = [asked_for_work(folder).package(line=line).result for line in ("a_b", "a/b", "A_b", "../a_b")]
    paths = {result["path"].lower() for result in results}
    assert len(paths) == 4 and all(path.count("/") == 2 for path in paths)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"artifacts": ["src/app.py", "src/ghost.py"]}, "do not exist: src/ghost.py"),
        ({"artifacts": [" "]}, "do not exist"),
        ({"check": {"command": " ", "expect": "1"}}, "no command"),
        ({"check": {"command": "ls", "expect": " "}}, "no expected output"),
        ({"check": {"command": "ls > out.txt", "expect": "1"}}, "must only read"),
        ({"next": []}, "no next step"),
        ({"next": ["continue working", FIRST_STEP]}, "name a path"),
        ({"decisions": ["x" * 3000]}, "limit is 3072"),
        ({"line": " importer"}, "name"),
        ({"line": ""}, "name"),
    ],
)
def test_a_faulty_package_is_refused_and_stores_nothing(folder, change, fault):
    refused = asked_for_work(folder).package(**change)
    assert denied(refused, "handoff.package") and fault in refused.to_agent
    assert refused.states["handoff"] == "idle" and not folder.has(".batonpass")


def test_a_check_may_run_tests_and_a_first_step_may_name_a_path(folder):
    check = {"command": "pytest -q", "expect": "4 passed"}
    assert asked_for_work(folder).package(check=check, next=["Finish src/util.py"], artifacts=[]).allowed


def test_a_check_that_was_seen_to_be_slow_is_refused(folder):
    agent = asked_for_work(folder)
    run_for(agent, "make", 99), run_for(agent, CHECK, 31)
    assert "take 31 s, and the limit is 30 s" in agent.package().to_agent
    run_for(agent, CHECK, 30)
    assert agent.package().allowed


def test_waiting_for_an_approval_does_not_make_a_check_slow(folder):
    agent = folder.agent().planned()
    run_for(agent, "./probe", 99)
    assert agent.package(check={"command": "./probe", "expect": "passed"}).allowed


def test_the_goal_is_the_first_message_that_states_a_task(folder):
    agent = folder.agent()
    agent.user("A notice from the host", origin="host")
    for text in ("thanks", CONSENT, REQUEST, "Mind the dates too"):
        agent.user(text)
    text = text_of(folder, agent.package())
    assert REQUEST in text and "dates" not in text
    agent.user("set it aside"), agent.user("Rewrite the notes")
    assert "Rewrite the notes" in text_of(folder, agent.package(line="notes"))


def test_a_goal_must_be_something_the_user_said(folder):
    agent = asked_for_work(folder)
    agent.user("Then sort out the dates"), agent.say("Improve the import pipeline")
    refused = agent.package(goal="Improve the import pipeline")
    assert denied(refused, "handoff.goal") and "without goal" in refused.to_agent
    assert "sort out the dates" in text_of(folder, agent.package(goal="sort out the dates"))


def test_a_long_goal_does_not_count_towards_the_size(folder):
    agent = folder.agent()
    agent.user("把每一条记录都导入。" * 200)
    assert len(text_of(folder, agent.package()).encode()) > 6000


def test_the_goal_and_the_domains_travel_down_the_chain(folder):
    agent = pass_on(successor(folder, domains=["docs"]))
    assert denied(agent.package(goal="Handle the remaining records"), "handoff.goal")
    text = text_of(folder, agent.package(goal="handle every record"))
    assert REQUEST in text and "docs" in text


def test_a_line_that_is_held_takes_no_other_sessions_package(folder):
    holder, other = asked_for_work(folder), asked_for_work(folder)
    holder.package()
    assert denied(other.package(), "handoff.one-baton")
    holder.end()
    assert other.package().allowed


def test_a_session_changes_lines_only_while_no_baton_waits(folder):
    agent = folder.agent()
    agent.baton()
    assert "works on the line “importer”" in agent.package(line="other").to_agent
    agent.act("baton_cancel", line="importer")
    assert agent.package(line="other").allowed
    assert folder.agent().user("resume line importer").states["boot"] == "verifying"


def test_an_outside_edit_is_kept_when_the_package_is_rewritten(folder):
    agent = asked_for_work(folder)
    folder.put(agent.package().result["path"], "My own notes\n")
    assert "That version is kept as" in agent.package().to_user
    (copy,) = folder.root.glob(".batonpass/handoff/*.edited")
    assert copy.read_text() == "My own notes\n"


def test_a_package_that_cannot_be_written_goes_to_the_user(folder):
    folder.put(".batonpass/handoff", "a file in the way")
    agent = asked_for_work(folder, consent=True)
    written = agent.package()
    assert "could not be written" in written.to_user and FIRST_STEP in written.to_user
    assert denied(agent.act("baton_register", line="importer"), "handoff.stale") and quiet(agent.stop())


@pytest.mark.parametrize(
    "text", ["A new session will save tokens.", "开新会话能降低 token 消耗。", "接续入口已经写好。"]
)
def test_wording_warns_in_a_message_and_in_a_stop(folder, text):
    for said in (folder.agent().say(text), folder.agent().stop(text=text)):
        assert said.allowed and rules(said, "warn") == {"handoff.wording"} and not said.to_user
    assert quiet(folder.agent().say(text, agent="scout"))


def test_the_users_own_jargon_and_honest_talk_pass(folder):
    agent = folder.agent()
    agent.user("接续入口放在哪里？")
    assert quiet(agent.say("接续入口在 docs 里。")) and quiet(agent.say("A new session will not save tokens."))
    assert "接续棒" in agent.say("接续入口和接续棒都好了。").to_agent


def test_a_session_that_explores_cannot_write_over_a_marathon_set_aside(world):
    first, second = world.agent().marathon(), world.agent()
    first.batch(1)
    first.user("set it aside")
    second.user("Tidy the docs, in marathon mode")
    assert denied(second.package(), "handoff.package")
    assert second.package(line="docs").allowed
    assert {line["line"]: line.get("batches") for line in world.engine.status()["lines"]}["importer"] == "1/3"
