"""What a successor may do, above all while nobody watches it."""

import pytest

from support.relay import CHECK, FIRST_STEP, asked_for_work, launched, modes, pass_on, successor
from support.world import asked, denied, quiet, rules

OPEN = ["relay 实现未定", "Format: TBD"]


def at_work(world, **package):
    agent = successor(world, **package)
    assert quiet(agent.shell(FIRST_STEP))
    return agent


@pytest.mark.parametrize(
    ("step", "command", "warned"),
    [
        (FIRST_STEP, f"{FIRST_STEP} --verbose", False),
        ("Run `make merge` once", "make merge", False),
        ("Finish docs/notes.md", "echo x >> docs/notes.md", False),
        (FIRST_STEP, "make tidy", True),
        ("Finish docs/notes.md", "echo x >> README.md", True),
    ],
)
def test_work_should_begin_with_the_first_step(folder, step, command, warned):
    agent = successor(folder, next=[step])
    assert quiet(agent.read("src/app.py"))
    first = agent.shell(command)
    assert first.allowed and ("boot.first-step" in rules(first, "warn"), step in first.to_agent) == (warned, warned)
    assert quiet(agent.shell("make other"))


def test_reading_the_path_that_it_names_is_a_beginning(folder):
    agent = successor(folder, next=["Read docs/notes.md"])
    assert quiet(agent.read("docs/notes.md")) and quiet(agent.shell("make"))


def test_what_is_done_is_not_redone(folder):
    agent = at_work(folder, do_not_redo=["python src/app.py --import", "The download (`make fetch`)"])
    for command in ("python  src/app.py --import", "make clean && make fetch | tail"):
        refused = agent.shell(command)
        assert denied(refused, "boot.do-not-redo") and "not to redo this" in refused.to_agent
    assert all(quiet(agent.shell(command)) for command in ("python src/app.py", "echo make fetch", "make"))


def test_open_decisions_are_carried_until_a_human_has_spoken(folder):
    agent = folder.agent()
    told = agent.user(launched(folder, decisions=["Match on the id", *OPEN])[2]["prompt"]).to_agent
    assert "not yours to decide: relay 实现未定; Format: TBD\n" in told
    agent.shell(CHECK, output="1"), agent.act("handoff_accept", restatement="Merge them")
    agent = pass_on(agent)
    text = folder.get(agent.package(decisions=OPEN[:1]).result["path"])
    assert [text.count(item) for item in OPEN] == [1, 1] and "Match on the id" not in text
    agent.user("Use our own relay, and CSV")
    assert "TBD" not in folder.get(agent.package().result["path"])


def test_carrying_them_can_be_switched_off(make_world):
    world = make_world(policy=modes(boot__undecided="off"), git=False)
    assert "TBD" not in world.get(successor(world, decisions=OPEN).package().result["path"])


@pytest.mark.parametrize(("profile", "most"), [("original", 8), ("balanced", 25)])
def test_a_batons_session_has_a_call_limit(make_world, profile, most):
    agent = at_work(make_world(profile, git=False))
    agent.act("longhorizon_open", title="Merge", kind="task", next="Run the merge")
    assert all(agent.shell(f"make part{n}").allowed for n in range(most - 1))
    refused = agent.shell("make more")
    assert denied(refused, "boot.call-limit") and f"has {most} calls" in refused.to_agent
    assert agent.shell("make more", agent="scout").allowed and agent.stop().allowed
    agent.compact()
    assert agent.shell("make more").allowed


def test_an_unconfirmed_card_lifts_no_limit(make_world):
    agent = at_work(make_world(policy={"boot": {"calls": 1}}, git=False))
    assert agent.plan().states["marathon"] == "planned" and denied(agent.read(), "boot.call-limit")


@pytest.mark.parametrize(("profile", "fourth"), [("original", False), ("balanced", True)])
def test_only_original_limits_the_reads(make_world, profile, fourth):
    agent = at_work(make_world(profile, git=False))
    agent.read(".batonpass/handoff/importer.md"), agent.read(agent="scout")
    assert all(quiet(agent.read()) for _ in range(3))
    read = agent.tool("search", query="id")
    assert quiet(read) if fourth else denied(read, "boot.evidence-limit") and "has 3 reads" in read.to_agent
    assert quiet(agent.shell("make"))


def test_in_original_it_changes_no_code_or_config(original):
    agent = at_work(original)
    for path in ("src/app.py", "settings.toml"):
        refused = agent.write(path)
        assert denied(refused, "boot.no-code-change") and path in refused.to_agent
    assert denied(agent.shell("sed -i s/a/b/ docs/*"), "boot.no-code-change")
    assert quiet(agent.write("docs/notes.md")) and quiet(agent.shell("echo x > /tmp/convert.py"))


def test_in_balanced_it_changes_only_its_domains(make_world):
    agent = at_work(make_world(git=False), domains=["src"])
    assert quiet(agent.write("src/app.py"))
    assert "domains, not docs/notes.md" in agent.write("docs/notes.md").to_agent


@pytest.mark.parametrize("command", ["git push", "git push --force origin main", "rm src/app.py"])
def test_without_the_marathon_it_makes_no_risky_call_until_a_human_is_there(make_world, command):
    agent = at_work(make_world(machines=["handoff"], git=False))
    refused = agent.shell(command)
    assert denied(refused, "boot.no-code-change") and "high-risk" in refused.to_agent
    assert quiet(agent.shell("rm -rf build")) and quiet(agent.write("src/app.py"))
    agent.user("I am here now")
    assert quiet(agent.shell(command))


def test_where_nobody_can_be_asked_the_question_is_kept_once(folder):
    agent = at_work(folder)
    for refused in (agent.shell("git push"), agent.shell("git push")):
        assert denied(refused, "marathon.high-risk") and "The user is away" in refused.to_agent
    assert denied(agent.shell("rm -rf /"), "marathon.forbidden")
    agent.act("ask_user", question="Which relay?")
    ledger = agent.act("longhorizon_status").result
    assert (ledger["total"], ledger["waiting"]) == (2, 2) and agent.stop().allowed


def test_once_a_human_speaks_the_limits_end_and_ask_asks(original):
    agent = at_work(original)
    agent.user("Still here", origin="host")
    assert denied(agent.write("src/app.py"), "boot.no-code-change")
    agent.user("Fix the code as well")
    assert quiet(agent.write("src/app.py")) and all(quiet(agent.read()) for _ in range(9))
    assert asked(agent.shell("git push"), "marathon.high-risk")


def test_a_session_that_a_human_resumed_has_no_limits(folder):
    asked_for_work(folder).package()
    agent = folder.agent().boot("resume line importer")
    assert quiet(agent.write("src/util.py")) and quiet(agent.shell("git push"))
    assert all(quiet(agent.read()) for _ in range(26))


def test_nor_has_one_where_a_human_pasted_the_prompt(folder):
    prompt = launched(folder)[2]["prompt"]
    agent = folder.agent()
    agent.user("I will start it myself")
    assert quiet(agent.boot(prompt).write("src/util.py")) and all(quiet(agent.read()) for _ in range(26))


@pytest.mark.parametrize("profile", ["balanced", "original"])
@pytest.mark.parametrize("path", ["merge_once.py", "scripts/merge.sh", "tools/once/合并.js"])
def test_it_may_write_mend_and_run_a_one_off_script(make_world, profile, path):
    agent = successor(make_world(profile), domains=["docs"])
    assert quiet(agent.write(path)) and quiet(agent.edit(path, "size", "count")) and agent.shell(f"./{path}").allowed


def test_a_script_may_be_where_the_package_names_it(original):
    agent = successor(original, next=["Write and run src/merge_once.py"])
    assert quiet(agent.shell("cat > src/merge_once.py <<EOF\nprint(1)\nEOF"))


def test_the_projects_own_code_is_no_one_off_script(original):
    original.put("scripts/deploy.sh", "true\n")
    agent = at_work(original)
    for path in ("scripts/deploy.sh", "src/new.py", "conftest.py", "vite.config.js", "scripts/ci.yaml"):
        assert denied(agent.write(path), "boot.no-code-change"), path
    assert denied(agent.shell("echo x | tee scripts/new.py src/app.py"), "boot.no-code-change")
