"""Each real client with batonpass as a plugin, for all projects, for a team, and by several routes at once."""

import shlex
import shutil
import sys
from pathlib import Path

import pytest
from attrs import evolve

from batonpass.hosts import NAMES, host_named
from batonpass.hosts.clients.claude.tools import PLUGIN_TOOLS
from support.hooks import CARD, MARATHON
from support.rig import act, call, say, shell, write
from support.rig.clients.base import replace_in

ROOT = Path(__file__).parents[2]
WRITE = write("src/hello.txt", "hello")
PLAN = (WRITE, act("marathon_plan", **CARD), say("Please confirm."))
WORK = (
    say("That is enough."),
    WRITE,
    shell("cat src/hello.txt"),
    act("marathon_batch_done", done="Wrote the greeting", evidence="cat shows it", artifacts=["src/hello.txt"]),
    shell("cat src/hello.txt"),
    act("marathon_finish"),
    say("Finished."),
)


def with_form(form):
    forms = {name: host_named(name).installation(form) for name in NAMES}
    return [name for name, each in forms.items() if (each.plugin if form == "plugin" else each.entries)]


def add_plugin(rig, market=None):
    """Runs what `install --plugin` says to run, or the same for another marketplace."""
    if rig.host == "codex":
        replace_in(rig.home / ".codex/config.toml", " plugins = false", " plugins = true")
        # It then looks for its own catalogue, whatever the settings. The scripted model's server turns that down.
        rig.env |= {"https_proxy": rig.url, "HTTPS_PROXY": rig.url, "NO_PROXY": "127.0.0.1"}
    if market:
        commands = host_named(rig.host).installation("plugin").plugin.add
        lines = [each.format(market=shlex.quote(str(market))) for each in commands]
    else:
        printed = rig.batonpass("install", rig.host, "--plugin").stdout.splitlines()
        lines = [line for line in printed if line.startswith(f"  {rig.host} ")]
    for line in lines:
        rig.run([*shlex.split(line), *(["--consent"] if rig.host == "gemini" else [])], input="y\n", check=True)


def by_plugin(rig, steps):
    """Claude Code puts the plugin's name into those of its tools."""
    for step in steps:
        [first] = step.calls or [None]
        renamed = rig.host == "claude" and first and first.kind == "action"
        yield evolve(step, calls=call(PLUGIN_TOOLS + first.name, first.input).calls) if renamed else step


@pytest.mark.parametrize("host", with_form("plugin"))
def test_from_the_plugin_and_the_command_to_the_summary(bare_rig, host):
    rig, hello = bare_rig, bare_rig.project / "src/hello.txt"
    installation = host_named(host).installation("plugin")
    add_plugin(rig, market=ROOT if host == "claude" else None)
    rig.client.review_hooks(rig)
    assert [path.name for path in rig.project.iterdir()] == [".git"]

    first = rig.prompt(f"{installation.first_words} add the greeting", *by_plugin(rig, PLAN))
    assert "<batonpass-command>" in first.before(0) and "[marathon.unconfirmed]" in first.heard
    assert CARD["stop_condition"] in first.output and not hello.exists()
    second = rig.prompt("confirm", *by_plugin(rig, WORK), resume=first.session)
    assert "[marathon.early-stop]" in second.heard and hello.read_text().strip() == "hello"
    finish = rig.journal("action")[-1]
    assert (finish["summary"], finish["states"]["marathon"]) == ("marathon_finish", "done")
    assert finish["to_user"].strip().splitlines()[0] in second.heard + second.output
    assert "by the plugin" in rig.batonpass("doctor").stdout

    advice = rig.batonpass("uninstall", "--plugin").stdout
    for line in installation.plugin.remove:
        assert line in advice
        rig.run(shlex.split(line), check=True)
    assert "No client is set up" in rig.batonpass("doctor", check=False).stdout


@pytest.mark.parametrize("host", with_form("user"))
def test_for_all_projects_it_is_quiet_outside_git_and_guards_a_marathon(bare_rig, host):
    rig = bare_rig
    rig.batonpass("install", host, "--user")
    rig.client.review_hooks(rig)
    shutil.rmtree(rig.project / ".git")
    flags = ["--skip-git-repo-check"] if host == "codex" else []
    quiet = rig.prompt("Look around.", shell("ls"), say("Nothing here."), flags=flags)
    entries = [entry for kind in ("user_message", "tool_call", "tool_result", "stop") for entry in rig.journal(kind)]
    assert len(entries) == 4 and not any(entry["to_agent"] or entry["to_user"] for entry in entries)
    assert not any(rig.project.iterdir())
    words = host_named(host).installation("user").first_words
    turn = rig.prompt(f"{words} add the greeting", *PLAN, resume=quiet.session, flags=flags)
    assert "[marathon.unconfirmed]" in turn.heard and rig.journal("stop")[-1]["states"]["marathon"] == "planned"
    assert "for all your projects" in rig.batonpass("doctor").stdout


@pytest.mark.parametrize("host", with_form("team"))
def test_the_teams_form_guards_those_who_have_batonpass_and_lets_the_others_work(bare_rig, host):
    rig = bare_rig
    rig.batonpass("install", host, "--team")
    rig.commit()
    assert rig.run(["git", "grep", "-F", "-e", sys.prefix, "-e", str(ROOT), "-e", str(rig.home)]).returncode == 1
    rig.client.review_hooks(rig)
    turn = rig.prompt(MARATHON, *PLAN)
    assert "[marathon.unconfirmed]" in turn.heard and rig.journal("stop")[-1]["states"]["marathon"] == "planned"

    rig.env["PATH"] = rig.env["PATH"].replace(f":{rig.program.parent}", "")
    turn = rig.prompt(MARATHON, WRITE, say("Done."))
    assert (rig.project / "src/hello.txt").exists() and len(turn.requests) == 2
    if host in ("claude", "gemini"):  # The others print no hook's message without a terminal.
        assert "is not on your PATH" in turn.output
    assert "batonpass-hook" not in turn.heard


@pytest.mark.parametrize("host", with_form("user"))
def test_several_routes_count_each_event_once(bare_rig, host):
    rig = bare_rig
    rig.batonpass("install", host)
    rig.batonpass("install", host, "--user")
    if host in with_form("plugin"):
        add_plugin(rig)
    if host == "claude":  # One's own settings were there when the team's came with a pull.
        (theirs := rig.home / "theirs").mkdir()
        rig.batonpass("install", host, "--team", "--workspace", theirs)
        shutil.copy(theirs / ".claude/settings.json", rig.project / ".claude")
    rig.client.review_hooks(rig)
    first = rig.prompt(MARATHON, *PLAN)
    assert first.heard.count("[marathon.unconfirmed]") == 1
    rig.prompt("confirm", say("Enough."), *WORK[:3], act("ask_user", question="More?"), resume=first.session)
    assert [stop["verdict"] for stop in rig.journal("stop")] == ["allow", "deny", "deny", "allow"]
    assert [said["summary"] for said in rig.journal("user_message") if said["summary"]] == [MARATHON, "confirm"]
    assert [len(rig.journal(kind)) for kind in ("tool_call", "tool_result", "action")] == [3, 2, 2]
    assert first.heard.count(rig.journal("user_message")[0]["to_agent"]) == 1
