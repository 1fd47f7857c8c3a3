"""status, log, explain and policy."""

import json
import tomllib

import pytest

from batonpass.runtime.policies import trust_workspace

ESCAPE = "\x1b[2J"


@pytest.mark.parametrize("arguments", ["status", "log", "policy", "ledger list", "explain touch a"])
def test_a_command_needs_no_store_and_leaves_no_file(cli, folder, arguments):
    name, *rest = arguments.split()
    before, after = (rest, []) if name == "ledger" else ([], rest)
    assert cli(name, *rest).stdout.strip()
    json.loads(cli(name, *before, "--format", "json", *after).stdout)
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("name", ["status", "log", "explain", "ledger", "handoff verify", "policy", "demo"])
def test_help_has_an_example(cli, name):
    assert f"\n  batonpass {name}" in cli(*name.split(), "--help").stdout


def test_status_shows_a_line_from_any_folder_of_the_worktree(cli, project):
    project.agent().marathon().batch(1)
    assert "“importer”: under way\n" in cli("status").stdout
    assert json.loads(cli("status", "--format", "json").stdout)["lines"][0]["batches"] == "1/3"


def test_outside_git_a_subfolder_belongs_to_the_project_that_the_hooks_use(cli, folder, monkeypatch):
    cli("install", "claude")
    (folder / "batonpass.toml").write_text('profile = "original"')
    (folder / "src").mkdir()
    monkeypatch.chdir(folder / "src")
    cli("ledger", "open", "Export as CSV", "--next", "python export.py")
    assert (folder / ".batonpass/ledger.json").exists() and list((folder / "src").iterdir()) == []
    assert "longhorizon_open" in cli("log").stdout and 'profile = "original"' in cli("policy").stdout


def test_status_and_log_work_under_a_broken_policy(cli, folder):
    (folder / "batonpass.toml").write_text("profil = 1")
    status = cli("status")
    assert "No work is under way" in status.stdout and '"profil"' in status.stderr
    assert "Nothing has been decided" in cli("log").stdout and "<html" in cli("report").stdout
    assert '"profil"' in cli("policy", status=2).stderr


def test_the_log_says_what_was_refused_and_why(cli, project):
    project.agent().planned().write("src/app.py")
    text = cli("log").stdout
    assert "deny   tool_call      write src/app.py" in text and "deny   marathon.unconfirmed: " in text
    assert "marathon: exploring → planned" in text


def test_the_log_filters_before_it_counts(cli, project):
    first, second = project.agent("first").planned(), project.agent("second")
    first.write("src/app.py"), first.write("src/util.py"), second.read(), first.read("docs/notes.md")

    def summaries(*options):
        return [entry["summary"] for entry in json.loads(cli("log", "--format", "json", *options).stdout)]

    assert summaries("-n", 2) == ["read docs/notes.md", "ok"]
    assert summaries("--session", "second", "-n", 0) == ["read README.md", "ok"]
    assert summaries("--findings", "-n", 1) == ["write src/util.py"]
    assert "No decision matches" in cli("log", "--session", "third").stdout


def test_users_text_cannot_drive_the_terminal(cli, project):
    agent = project.agent(f"s{ESCAPE}")
    agent.act("ask_user", question=f"Which{ESCAPE}?")
    agent.shell(f"echo {ESCAPE}")
    cli("ledger", "open", f"Title{ESCAPE}", "--next", ESCAPE)
    for arguments in (["status"], ["log"], ["ledger", "list"], ["explain", f"touch 'a{ESCAPE}'"]):
        text = cli(*arguments, color=True).stdout
        assert ESCAPE not in text and "\\x1b[2J" in text


def test_colour_is_for_terminals(cli):
    assert "\x1b" not in cli("explain", "ls").stdout and "\x1b" in cli("explain", "ls", color=True).stdout


@pytest.mark.parametrize(
    ("command", "kind", "planned", "balanced", "original"),
    [
        ("git log | head", "read", "allow", "allow", "allow"),
        ("./report", "run", "ask", "allow", "allow"),
        ("echo hi > src/a.py", "write", "deny", "allow", "allow"),
        ("rm -rf build", "risky", "deny", "allow", "ask"),
        ("git push origin topic", "risky", "deny", "ask", "ask"),
        ("git push --force origin main", "forbidden", "deny", "deny", "deny"),
    ],
)
def test_explain_gives_each_profiles_verdict(cli, command, kind, planned, balanced, original):
    report = json.loads(cli("explain", "--format", "json", command).stdout)
    verdicts = [stages[stage]["verdict"] for stage in ("planned", "running") for stages in report["marathon"].values()]
    assert report["class"] == kind and report["why"] and verdicts == [planned, planned, balanced, original]


def test_explain_names_paths_and_takes_a_scope(cli):
    text = cli("explain", "--scope", "src", "cd docs && sed -i s/a/b/ guide.md").stdout
    assert "writes    docs/guide.md" in text and "ask    marathon.scope" in text


def test_explain_takes_unquoted_words_and_refuses_none(cli):
    assert "It deletes files: my notes" in cli("explain", "rm", "-rf", "my notes").stdout
    assert "empty" in cli("explain", " ", status=2).stderr


@pytest.mark.parametrize("profile", ["balanced", "original"])
def test_the_policy_can_be_saved_and_read_back(cli, folder, profile):
    text = cli("policy", "--profile", profile).stdout
    assert tomllib.loads(text) == json.loads(cli("policy", "--profile", profile, "--format", "json").stdout)
    (folder / "batonpass.toml").write_text(text, encoding="utf-8")
    again = cli("policy")
    assert again.stdout == text and not again.stderr


def test_the_policy_shows_a_teams_own_rules_first(cli, folder):
    (folder / "batonpass.toml").write_text('[gate.protected]\ndeny = { write = "migrations" }')
    tables = [line for line in cli("policy").stdout.splitlines() if line.startswith("[")]
    assert tables[0].strip("[]").startswith("gate.protected")


def test_the_policy_says_when_hosts_do_not_follow_it_yet(cli, folder):
    (folder / "batonpass.toml").write_text('[rules]\n"ledger.duplicate" = "off"')
    shown = cli("policy")
    assert tomllib.loads(shown.stdout)["rules"]["ledger.duplicate"] == "off" and "batonpass trust" in shown.stderr
    trust_workspace(folder)
    assert not cli("policy").stderr


@pytest.mark.parametrize(
    ("name", "status", "chinese"), [("status", 0, "工作区"), ("doctor", 1, "还没有设置任何客户端")]
)
def test_the_language_is_the_policys_else_the_latest_speakers_else_the_locales(cli, project, name, status, chinese):
    def speaks_chinese(locale):
        return chinese in cli(name, status=status, env={"LC_ALL": locale}).stdout

    assert speaks_chinese("zh_CN.UTF-8") and not speaks_chinese("C")
    project.agent().user("Make the importer handle every record")
    assert not speaks_chinese("zh_CN.UTF-8")
    latest = project.agent()
    latest.user("把重复的记录合并掉"), latest.end(), project.agent().read()
    assert speaks_chinese("en_US.UTF-8")
    project.put("batonpass.toml", 'language = "en"')
    assert not speaks_chinese("zh_CN.UTF-8")
