"""An agent cannot drop a team's rule, and a repository cannot loosen the user's."""

import pytest

from batonpass.runtime.home import config_file
from batonpass.runtime.policies import trust_workspace
from support.world import asked, denied, quiet

GATE = '[gate.g]\ndeny = { write = "migrations/**" }\n'


@pytest.fixture
def world(make_world):
    world = make_world(trusted=False)
    world.put("batonpass.toml", GATE)
    return world


def holds(agent):
    return denied(agent.write("migrations/a.py"), "gate.g")


@pytest.mark.parametrize(
    "command",
    [
        "rm batonpass.toml",
        "sed -i 1,2d batonpass.toml",
        "mv batonpass.toml x",
        "rm *.toml",
        "> .claude/settings.json",
        "rm -r .claude",
        "mv .gemini x",
        "rm .codex/*",
    ],
)
def test_an_edit_that_shows_asks(world, command):
    assert asked(world.agent().shell(command), "engine.policy")


@pytest.mark.parametrize(
    "command", ["cat batonpass.toml", "git add batonpass.toml", "rm docs/*.toml", "git restore .", "mkdir -p .claude"]
)
def test_other_calls_do_not(world, command):
    assert quiet(world.agent().shell(command))


def test_nothing_is_asked_where_the_policy_has_no_rules_of_its_own(make_world):
    assert quiet(make_world().agent().write("batonpass.toml", GATE))


def test_a_policy_under_another_name_is_guarded_too(make_world, tmp_path):
    world = make_world()
    world.put("team.toml", GATE)
    world.options["policy"] = world.root / "team.toml"
    world.restart()
    assert asked(world.agent().write("team.toml", ""), "engine.policy")


def test_after_a_yes_the_edit_holds_with_no_second_question(world):
    agent = world.agent()
    assert asked(agent.write("batonpass.toml", ""), "engine.policy")
    agent.user("yes")
    assert "no longer has these rules: gate.g" in agent.write("batonpass.toml", "").to_user
    assert quiet(agent.write("migrations/a.py"))


@pytest.mark.parametrize("text", ["", GATE.replace("migrations", "elsewhere"), GATE + "after = 99"])
def test_an_edit_by_a_script_holds_all_changes_until_the_user_agrees(world, text):
    agent = world.agent()
    assert "gate.g" in agent.shell("python fix.py", effect=lambda: world.put("batonpass.toml", text)).to_user
    assert agent.read().allowed and asked(agent.write("migrations/a.py", "x"), "engine.policy")
    assert "python fix.py" in world.engine.status()["inbox"][0]["text"]
    agent.user("yes")
    assert agent.write("migrations/a.py", "x").allowed and agent.write("src/a.py").allowed


def test_putting_it_back_ends_that(world):
    agent = world.agent()
    agent.shell("git stash", effect=lambda: world.put("batonpass.toml", ""))
    world.put("batonpass.toml", GATE)
    assert quiet(agent.write("src/a.py")) and holds(agent)


@pytest.mark.parametrize("text", [GATE + 'message = "New words."', GATE + '[gate.more]\ndeny = { command = "curl" }'])
def test_new_words_and_new_rules_need_nobody(world, text):
    agent = world.agent()
    assert quiet(agent.shell("git pull", effect=lambda: world.put("batonpass.toml", text)))
    assert quiet(agent.write("src/a.py"))


def test_the_users_own_edit_between_calls_needs_no_yes(world):
    agent = world.agent()
    agent.read()
    world.put("batonpass.toml", "")
    assert agent.write("migrations/a.py").allowed


@pytest.mark.parametrize(
    "text",
    [
        GATE + '[rules]\n"gate.g" = "off"',
        GATE + '[commands]\nread = ["python"]',
        GATE + '[tools]\nsave = "read"',
        "observe = true\n" + GATE,
        'machines = ["team:REVIEW"]\n' + GATE,
        GATE + "[broken",
    ],
)
def test_a_gate_holds_while_the_rest_of_its_policy_is_not_in_force(world, text):
    world.agent().read()
    world.put("batonpass.toml", text)
    agent = world.agent()
    assert agent.read().to_user and holds(agent)


def test_in_a_fresh_clone_one_typo_opens_no_other_gate(make_world):
    world = make_world(trusted=False)
    world.put("batonpass.toml", GATE + '[gate.other]\ndeny = { wrte = "a" }')
    agent = world.agent()
    assert "line 4" in agent.read().to_user and holds(agent)


def test_trust_lets_it_loosen(world):
    world.put("batonpass.toml", GATE + '[rules]\n"gate.g" = "off"')
    trust_workspace(world.root)
    assert quiet(world.agent().write("migrations/a.py"))


@pytest.mark.parametrize(
    "text",
    [
        '[gate.g]\ndeny = { write = "nothing" }',
        '[tools]\nmcp__db__drop = "write"',
        '[tools]\nmcp__fs__save = "risky"',
        '[tools]\nmcp__db__drop = { class = "risky", if = "false" }',
        '[commands]\nrisky = ["./other.sh"]',
    ],
)
def test_a_repository_cannot_replace_what_the_user_has_set(make_world, text):
    config_file().parent.mkdir(parents=True, exist_ok=True)
    own = '[policy.tools]\n"mcp__db__*" = "risky"\nmcp__fs__save = { class = "write", paths = "to" }\n'
    own += '[policy.commands]\nrisky = "./ship.sh"\n'
    config_file().write_text(own + GATE.replace("gate.", "policy.gate."))
    world = make_world(trusted=False)
    world.put("batonpass.toml", text)
    agent = world.agent()
    assert holds(agent) and agent.shell("./ship.sh").verdict == "ask"
    assert denied(agent.tool("other", name="mcp__fs__save", input={"to": "migrations/a"}), "gate.g")
    assert agent.tool("other", name="mcp__db__drop", input={}).verdict == "ask"
