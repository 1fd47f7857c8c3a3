"""What went wrong in the sessions that the handoff protocol was drawn from, each replayed against the engine.

`caught_by` names the profiles that catch an incident. Where `balanced` only warns or draws the line elsewhere, the
test says so.
"""

import pytest

from support.relay import CHECK, FIRST_STEP, asked_for_work, launched, registered, successor
from support.world import REQUEST, denied, quiet, rules


def caught_by(*profiles):
    return pytest.mark.parametrize("profile", profiles)


BOTH = caught_by("original", "balanced")


@pytest.fixture
def site(make_world, profile):
    return make_world(profile, git=False)


@BOTH
def test_the_agents_own_tidying_displaced_the_users_goal(site):
    agent = asked_for_work(site)
    assert denied(agent.package(goal="Archive the notes and write an entry file"), "handoff.goal")
    assert REQUEST in site.get(agent.package().result["path"])


@BOTH
def test_the_user_was_answered_in_words_that_the_agent_made_up(site):
    assert "handoff.wording" in rules(asked_for_work(site).say("接续入口已经整理好了。"), "warn")


@BOTH
def test_a_new_session_was_promised_to_save_tokens(site):
    assert "handoff.wording" in rules(asked_for_work(site).say("换到新会话就能降低 token 消耗。"), "warn")


@BOTH
def test_the_package_described_the_wrong_file(site):
    agent = site.agent()
    agent.user(launched(site, check={"command": "grep -c truncated README.md", "expect": "1"})[2]["prompt"])
    assert agent.shell("grep -c truncated README.md", ok=False, output="0").states["boot"] == "halted"
    assert denied(agent.write("README.md"), "boot.halted")


@BOTH
def test_the_package_was_not_updated_after_a_correction(site):
    agent = asked_for_work(site)
    agent.package(), agent.write("docs/notes.md")
    assert "handoff.stale" in rules(agent.stop(), "deny" if site.options["profile"] == "original" else "warn")


@BOTH
def test_the_successor_looked_up_its_task_only_after_dozens_of_calls(site):
    agent = site.agent()
    assert FIRST_STEP in agent.user(launched(site)[2]["prompt"]).to_agent
    assert denied(agent.tool("search", query="TODO"), "boot.verify") and denied(
        agent.shell("git status"), "boot.verify"
    )


@BOTH
def test_the_entry_and_the_heading_lagged_behind_the_package(site):
    agent = asked_for_work(site)
    before = site.get(agent.package().result["path"]).splitlines()[0][-16:]
    site.wait(41)
    result = agent.package(next=["python src/util.py --compare"]).result
    stamp, entry = site.get(result["path"]).splitlines()[0][-16:], site.get(result["entry"])
    assert stamp != before and stamp in entry and "--compare" in entry


@BOTH
def test_task_details_crowded_the_boot_steps_out_of_the_prompt(site):
    prompt = launched(site, decisions=["The relay listens on port 7443"])[2]["prompt"]
    assert "7443" not in prompt and "Run its check command" in prompt and len(prompt.encode()) < 1000


@BOTH
def test_a_session_appeared_that_the_user_was_never_told_of(site):
    agent = registered(site)
    assert site.launches(after_minutes=10) == []
    assert "A new session will go on" in agent.stop(text="All done.").to_user


@BOTH
def test_the_old_session_changed_its_mind_after_registering(site):
    agent = site.agent()
    agent.baton()
    assert "cancelled" in agent.user("Drop the first choice; compare the relays first").to_user
    assert site.launches(after_minutes=6) == []


@BOTH
def test_the_old_session_worked_on_beside_its_successor(site):
    first, _, launch = launched(site)
    site.agent().user(launch["prompt"])
    assert denied(first.write("docs/notes.md"), "handoff.superseded")


@BOTH
def test_the_successor_settled_what_was_left_open(site):
    agent = site.agent()
    assert (
        "not yours to decide: Relay: TBD" in agent.user(launched(site, decisions=["Relay: TBD"])[2]["prompt"]).to_agent
    )
    agent.shell(CHECK, output="1"), agent.act("handoff_accept", restatement="Merge them")
    assert "Relay: TBD" in site.get(agent.package(decisions=["Relay: our own"]).result["path"])


@BOTH
def test_two_batons_were_queued_on_one_line(site):
    assert denied(registered(site).act("baton_register", line="importer", delay_minutes=8), "handoff.one-baton")


@caught_by("original")
def test_the_baton_was_set_far_too_late(site):
    """`balanced` allows any delay; its default is the same five minutes."""
    agent = asked_for_work(site, consent=True)
    agent.package()
    assert denied(agent.act("baton_register", line="importer", delay_minutes=45), "handoff.delay")


@BOTH
def test_ten_documents_were_rewritten_one_by_one_in_over_thirty_calls(site):
    """`original` ends it after 8 calls, `balanced` after 25."""
    agent = successor(site)
    steps = [agent.write(f"docs/part{number}.md") for number in range(31)]
    assert sum(step.allowed for step in steps) == {"original": 8, "balanced": 25}[site.options["profile"]]
    assert denied(steps[-1], "boot.call-limit")


@caught_by("original")
def test_seventeen_calls_in_a_row_gathered_evidence(site):
    """In `balanced` they fit within the call limit."""
    agent = successor(site)
    steps = [agent.shell(f"grep -rn clue{number} src") for number in range(17)]
    assert all(map(quiet, steps[:3])) and all(denied(step, "boot.evidence-limit") for step in steps[3:])


@caught_by("original")
def test_asked_only_to_look_the_session_began_to_write_code(site):
    """`balanced` allows that within the line's domains."""
    assert denied(successor(site).write("src/relay.py"), "boot.no-code-change")


@BOTH
def test_two_sessions_took_the_newest_line_and_none_the_other(site):
    site.agent().baton("code", domains=["src"]), site.agent().baton("notes", domains=["docs"])
    assert "more than one" in site.agent().user("resume line").to_user
    for launch in site.launches(after_minutes=6):
        site.agent(launch["line"]).boot(launch["prompt"])
    assert {lease["line"]: lease["session"] for lease in site.engine.status()["leases"]} == {
        "code": "code",
        "notes": "notes",
    }


@BOTH
def test_a_baton_ran_into_a_session_that_was_at_work(site):
    prompt = launched(site)[2]["prompt"]
    site.agent("human").marathon(line="notes", scope=["docs"])
    refused = site.agent().boot(prompt).write("log.md")
    assert denied(refused, "handoff.lock") and "session human" in refused.to_agent


@pytest.mark.parametrize(("profile", "verdict"), [("original", "deny"), ("balanced", "warn")])
def test_one_line_overwrote_anothers_section_of_the_daily_log(make_world, profile, verdict):
    site = make_world(profile, {"handoff": {"shared_files": ["log.md"]}}, git=False)
    site.put("log.md", "## notes\n\n- drafted\n")
    assert "handoff.shared-log" in rules(site.agent().write("log.md", "## importer\n\n- loaded\n"), verdict)
