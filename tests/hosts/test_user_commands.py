"""What a person, or an agent without MCP, types at a terminal."""

import json
import shlex

import pytest

from batonpass.hosts.hooks.callers import Caller, note_shell_action
from support.hooks import CARD, MARATHON


@pytest.fixture
def client(connect):
    return connect("codex")


def test_off_observe_and_on(client, cli):
    client.plan()
    cli("off")
    assert client.write("src/hello.txt").raw == {}
    cli("off", "--observe")
    observed = client.write("src/hello.txt")
    assert observed.verdict == "pass" and "marathon.unconfirmed" in observed.to_agent
    cli("on")
    assert client.write("src/hello.txt").verdict == "deny"


def test_commands_find_the_project_from_a_folder_inside_it(client, cli, monkeypatch):
    cli("install", "codex")
    client.plan()
    monkeypatch.chdir("src")
    cli("off")
    assert client.write("src/hello.txt").verdict == "pass"


def test_confirm_answers_the_card_and_the_agent_hears_of_it(client, cli):
    client.plan()
    assert cli("confirm").exit_code == 0
    allowed = client.write("src/hello.txt")
    assert allowed.verdict == "pass" and "B1" in allowed.to_agent
    assert "no session" in cli("confirm").output


def test_confirm_reaches_a_headless_session_that_has_ended(client, cli):
    client.plan()
    client.hook("SessionEnd")
    cli("confirm")
    client.start("resume")
    assert client.write("src/hello.txt").verdict == "pass"


def test_confirm_never_guesses_between_sessions(client, connect, cli):
    other = connect("claude", "t2")
    client.plan()
    other.act("ask_user", question="Drop the table?")
    unsure = cli("confirm")
    assert unsure.exit_code == 2 and "s1" in unsure.output and "Drop the table?" in unsure.output
    assert client.states["marathon"] == "planned"
    cli("confirm", "--session", "s")
    assert client.states["marathon"] == "running"


def test_confirm_settles_only_the_question_that_the_user_names(client, cli):
    client.marathon()
    client.propose("git push origin one"), client.propose("git push origin two")
    first, second = client.engine.queries.session("s1").questions
    for unsure in (cli("confirm"), cli("confirm", "--session", "s1")):
        assert unsure.exit_code == 2 and all(text in unsure.output for text in (first.id, second.id, "origin one"))
    assert "origin one" in cli("confirm", "--question", first.id[:6]).output
    assert cli("confirm", "--question", first.id).exit_code == 2
    assert [client.propose(f"git push origin {name}").verdict for name in ("one", "two")] == ["pass", "deny"]
    assert (len(client.journal("user_message")), len(client.journal("answer"))) == (2, 1)


def test_consent_lets_a_baton_be_registered(client, cli):
    client.prompt("Port the parser")
    cli("act", "status")
    (client.project / "src/parser.py").write_text("ready")
    package = {"artifacts": ["src/parser.py"], "check": {"command": "cat src/parser.py", "expect": "ready"}}
    package |= {"unfinished": ["Tests"], "next": ["Edit src/parser.py"], "decisions": [], "do_not_redo": []}
    assert client.act("handoff_write", line="parser", rollback="git revert HEAD", **package).allowed
    assert not client.act("baton_register", line="parser").allowed
    assert cli("consent").exit_code == 0
    assert client.act("baton_register", line="parser").allowed


def test_unlock_frees_a_lines_domains(client, connect, cli):
    client.marathon()
    other = connect("claude", "s2")
    assert other.write("src/other.txt").verdict == "deny"
    assert "Unlocked" in cli("unlock").output
    assert other.write("src/other.txt").verdict == "pass"


def test_a_loosened_policy_waits_for_trust(client, cli):
    (client.project / "batonpass.toml").write_text('[rules]\n"marathon.unconfirmed" = "off"')
    client.prompt(MARATHON)
    assert client.write("src/hello.txt").verdict == "deny"
    cli("trust")
    assert client.write("src/hello.txt").verdict == "pass"


@pytest.mark.parametrize("command", ["confirm", "consent", "unlock", "off", "trust", "hook claude"])
def test_the_agent_may_not_run_them(client, command):
    assert "engine.user-only" in client.propose(f"batonpass {command}").to_agent


def test_an_action_from_the_shell_meets_no_gate_and_finds_its_session(client, cli):
    client.prompt(MARATHON)
    words = ["act", "marathon_plan", json.dumps(CARD | {"goal": "Don't; $(break)"}, indent=1)]
    assert client.propose(f"batonpass {shlex.join(words)}").raw == {}
    assert cli(*words).exit_code == 0
    assert client.states["marathon"] == "planned" and client.journal("tool_call") == []


@pytest.mark.parametrize("rest", ["; touch a", " > a", " $(touch a)", ' "`touch a`"', "\ntouch a", " && touch a", " '"])
def test_anything_more_than_an_action_is_a_shell_command(rest):
    assert not note_shell_action(f"batonpass act status{rest}", Caller("s1"))


def test_an_action_takes_the_session_from_the_clients_variable(client, cli, monkeypatch):
    client.prompt(MARATHON)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "the-client-that-started-this-one")
    monkeypatch.setenv("CODEX_SESSION_ID", "s1")
    assert (
        json.loads(cli("act", "marathon_plan", "-", "--format=json", input=json.dumps(CARD)).output)["verdict"]
        == "allow"
    )
    assert client.states["marathon"] == "planned"


def test_a_marathon_without_a_session_belongs_to_nobody(client, cli):
    client.prompt("Fix the typo")
    result = cli("act", "marathon_plan", json.dumps(CARD))
    assert result.exit_code == 2 and "--session" in result.output
    assert (client.write("a.txt").raw, client.stop().raw) == ({}, {})
    assert cli("act", "status").exit_code == 0


@pytest.mark.parametrize(("arguments", "code"), [("{", 2), ("[]", 2), ('{"question": 1}', 1)])
def test_bad_arguments_are_named(cli, arguments, code):
    result = cli("act", "ask_user", arguments, "--session", "s1")
    assert result.exit_code == code and "arguments" in result.output


def test_the_commands_answer_in_the_users_language(client, cli):
    client.prompt("请把函数名写得清楚一些")
    for command, words in (("unlock", "没有锁"), ("off", "关闭"), ("on", "开启"), ("consent", "新会话")):
        assert words in cli(command).output
    assert "没有锁" in cli("unlock").output
