"""Secrets stay intact for their author and reach no exit. All of them are made up."""

import json

import pytest
from click.testing import CliRunner

from batonpass.cli import batonpass
from batonpass.engine.codec import Record
from batonpass.engine.store import Commit, Scope
from batonpass.machines.events import Call
from batonpass.machines.facts import as_typed
from batonpass.stores import open_store
from support.probe import Probe
from support.world import REQUEST, World, asked

PASSWORD = "MadeUp9Pass"
COMMANDS = [
    f"mysql -uroot -p{PASSWORD} app",
    f"DB_PASS={PASSWORD} python a.py",
    f"tool --password {PASSWORD}",
    f"curl -u me:{PASSWORD} -d a=1 example.test",
    f"psql postgres://me:{PASSWORD}@db/app",
    f"echo {PASSWORD} | docker login -u me --password-stdin",
    f"mysql {'--verbose ' * 40}-p{PASSWORD} app",
]
CHECK = {"command": f"SECRET_KEY=test mysql -p{PASSWORD} -e 'select 1'", "expect": "1"}


@pytest.fixture
def make(tmp_path, monkeypatch):
    def make(**options):
        made = World(tmp_path / "project", **options)
        made.options["store"] = None  # The one that the commands open.
        made.restart()
        monkeypatch.chdir(made.root)
        return made

    return make


def cli(*arguments):
    result = CliRunner().invoke(batonpass, arguments, catch_exceptions=False)
    assert result.exit_code == 0 and result.output
    return result.output


def exits(world):
    world.git("add", "-A")
    commands = ["report", "report --format json", "log", "log --format json", "status --format json", "store export"]
    return "".join(cli(*command.split()) for command in commands) + world.git("diff", "--cached")


def struggle(agent, command, output="Access denied"):
    for number in range(3):
        agent.shell(command, ok=False, output=output)
        agent.write(f"src/try{number}.py")


def progress_files(world):
    return list(world.root.glob("specforge/**/*PROGRESS*.md"))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("output", ["Error: Command failed: {}", f"error: unknown user {PASSWORD}"])
def test_a_failing_commands_password_reaches_no_exit(make, command, output):
    world = make()
    agent = world.agent()
    agent.user(f"Load the data with {command}")
    struggle(agent, command, output.format(command))
    agent.compact()
    [file] = progress_files(world)
    assert "[secret]" in file.read_text()
    assert PASSWORD not in file.read_text() + exits(world) + cli("explain", command)


@pytest.mark.parametrize("git_first", [True, False])
def test_an_autosaved_file_stays_out_of_git_and_a_written_one_does_not(make, git_first):
    world = make(git=git_first)
    agent = world.agent()
    agent.user(REQUEST)
    struggle(agent, "pytest")
    agent.compact()
    if not git_first:
        world.git("init", "-q")
        world.wait(1)
        agent.read()
    assert progress_files(world) and "PROGRESS" not in world.git("status", "--porcelain", "-uall")
    excluded = [{"approach": "Retry", "reason": "Denied"}]
    saved = agent.act(
        "progress_write", goal="Load", excluded=excluded, hypothesis="A bad host", next_action="Read a.py"
    )
    world.git("add", "-A")
    assert world.git("ls-files", "specforge") == saved.result["path"]


def test_a_next_action_is_masked_in_the_file_and_given_back_intact(make):
    world = make()
    agent, step = world.agent(), f"Run DB_PASS={PASSWORD} python a.py"
    excluded = [{"approach": COMMANDS[0], "reason": "Denied"}]
    assert agent.act("progress_write", goal="Load", excluded=excluded, hypothesis="Bad host", next_action=step).allowed
    for _ in range(2):
        told = agent.compact().to_agent
        assert step in told and told.count("mysql") == 1
    assert PASSWORD not in exits(world)


def test_a_card_is_intact_and_its_check_is_known_when_it_runs(make):
    world = make()
    agent, goal = world.agent(), f"Set STORAGE_KEY='theme-v1' and DB_PASS={PASSWORD}"
    agent.user(f"{REQUEST} with {COMMANDS[0]}, in marathon mode")
    acceptance = [{"text": "It answers", "command": CHECK["command"]}]
    batches = [{"summary": "Load", "deliverable": "src/step1.py", "check": CHECK["command"]}]
    card = agent.plan(goal=goal, acceptance=acceptance, batches=batches, high_risk=[COMMANDS[2]]).to_user
    assert goal in card and CHECK["command"] in card and COMMANDS[2] in card
    agent.user("yes")
    agent.write("src/step1.py")
    assert not agent.report("src/step1.py").allowed
    agent.shell(CHECK["command"])
    assert agent.report("src/step1.py").allowed
    assert PASSWORD not in exits(world)


@pytest.mark.parametrize("command", ["tool --password {} && git push", "DB_PASS={} git push"])
def test_an_approval_is_not_for_another_password(make, command):
    agent = make().agent().planned(high_risk=[command.format(PASSWORD)])
    agent.user("yes")
    assert asked(agent.shell(command.format(PASSWORD)), "marathon.high-risk")
    agent.user("yes")
    assert asked(agent.shell(command.format("Other9Pass")), "marathon.high-risk")


def test_a_call_can_be_shown_as_it_was_typed(make):
    probe = Probe(Call, look=lambda call, turn: (call.label, as_typed(call, turn)))
    make(machines=[probe.protocol]).agent().shell(COMMANDS[2])
    assert probe.heard == [("tool --password [secret]", COMMANDS[2])]


@pytest.mark.parametrize("policy", [{}, {"handoff": {"folder": "notes"}, "ledger": {"path": "ledger.json"}}])
def test_a_successor_is_handed_everything_intact(make, policy):
    world = make(policy=policy)
    first, request = world.agent(), f"Load the data with {COMMANDS[0]}"
    first.user(request)
    item = first.act("longhorizon_open", title="Load", kind="waiting", next=COMMANDS[1])
    assert item.allowed and (PASSWORD in json.dumps(world.engine.status()["ledger"])) == (not policy)
    first.baton(check=CHECK, next=[COMMANDS[1]])
    [launch] = world.launches(after_minutes=6)
    second = world.agent()
    arrival = second.user(launch["prompt"])
    assert arrival.result["check"] == CHECK and request in arrival.to_agent and COMMANDS[1] in arrival.to_agent
    assert not second.shell(CHECK["command"].replace(PASSWORD, "Other9Pass"), output="1").allowed
    assert second.shell(f"cd . && {CHECK['command']}", output="1").states["boot"] == "verified"
    assert PASSWORD not in exits(world)


def test_an_export_masks_what_an_earlier_version_stored_and_a_backup_keeps_it(tmp_path):
    call = {"label": COMMANDS[2], "command": {"parts": [{"words": COMMANDS[2].split()}]}}
    store = open_store(file := str(tmp_path / "old.db"))
    rows = {"flight/s//c": Record({"call": call}), "site/kept/a": Record("b2xkIGJ5dGVz")}
    store.transact(Scope("", "/w"), lambda _: (Commit(rows), None))
    store.close()
    exported = cli("store", "export", "--all", "--store", file)
    assert "--password [secret]" in exported and PASSWORD not in exported and "site/kept" not in exported
    cli("store", "backup", str(tmp_path / "backup"), "--store", file)
    assert PASSWORD.encode() in (tmp_path / "backup").read_bytes()


def test_the_approval_shows_the_call_as_it_was_typed(folder):
    command = f"mysql -uroot -p{PASSWORD} -e 'DROP TABLE orders'"
    assert command in folder.agent().marathon().shell(command).to_user


def test_a_notice_is_masked(folder):
    folder.agent().baton()
    successor = folder.agent().boot(folder.launches(after_minutes=6)[0]["prompt"])
    successor.act("ask_user", question=f"Is DB_PASS={PASSWORD} right?")
    notice = folder.engine.status()["inbox"][-1]["text"]
    assert "Is DB_PASS=" in notice and PASSWORD not in notice


def test_a_lines_name_takes_no_password_from_the_goal(folder):
    agent = folder.agent().marathon(goal=f"DB_PASS={PASSWORD} fails", line="")
    assert agent.states["marathon"] == "running" and PASSWORD not in folder.engine.status()["lines"][0]["line"]
    assert not any(PASSWORD in path.name for path in folder.root.iterdir())


@pytest.mark.parametrize("option", ["--password", "--ftp-password"])
def test_a_password_is_not_taken_for_a_file_to_download(folder, option):
    asked = folder.agent().marathon().shell(f"wget {option} {PASSWORD} https://example.com/data.csv")
    assert "It changes data.csv," in asked.to_agent and PASSWORD not in asked.to_agent
