import pytest

from batonpass.hosts import host_named


def test_with_nothing_installed_it_says_how(cli):
    result = cli("doctor")
    assert result.exit_code == 1 and "batonpass install" in result.output


def test_it_is_content_only_once_the_client_has_run_a_hook(cli, connect):
    cli("install", "gemini")
    before = cli("doctor")
    assert before.exit_code == 1 and before.output.count("FIX") == 1 and "not proven" in before.output
    connect("gemini").start()
    assert cli("doctor").exit_code == 0


def test_it_runs_nothing_that_came_with_the_repository(cli, project):
    cli("install", "gemini")
    settings = project / ".gemini/settings.json"
    settings.write_text(settings.read_text().replace(" gemini", " gemini; touch ran"))
    assert "batonpass install gemini" in cli("doctor").output and not (project / "ran").exists()


def test_it_names_a_broken_file_and_the_switch(cli, project):
    cli("install", "claude")
    cli("off")
    (project / ".claude/settings.json").write_text("{")
    output = cli("doctor").output
    assert "settings.json does not parse" in output and "batonpass on" in output


@pytest.mark.parametrize(
    ("name", "file", "content", "fix"),
    [
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("claude", ".claude/settings.json", '{"disabledMcpjsonServers": ["batonpass"]}', "disabledMcpjsonServers"),
        ("codex", ".codex/config.toml", "", "/hooks"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig"),
    ],
)
def test_it_reads_the_users_own_settings_for_obstacles(project, tmp_path, name, file, content, fix):
    path = tmp_path / "home" / file
    path.parent.mkdir(parents=True)
    path.write_text(content)
    [obstacle] = host_named(name).obstacles(project)
    assert fix in obstacle.en and fix in obstacle.zh


@pytest.mark.parametrize(
    ("name", "content"),
    [("claude", '{"disabledMcpjsonServers": true}'), ("gemini", '{"hooksConfig": {"disabled": 1}}')],
)
def test_a_setting_of_the_wrong_kind_is_no_obstacle(project, name, content):
    (project / f".{name}").mkdir()
    (project / f".{name}/settings.json").write_text(content)
    assert list(host_named(name).obstacles(project)) == []
