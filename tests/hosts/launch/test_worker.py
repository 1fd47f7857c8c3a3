"""`batonpass tick` and `batonpass worker`."""

import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from pathlib import Path

import pytest

from batonpass.hosts.launch import worker
from batonpass.runtime.home import default_store, state_folder
from batonpass.stores import is_postgres, open_store
from support.postgres import postgres, postgres_url, require_postgres  # noqa: F401

# It exits well, and no session arrives.
RECORD = {"launcher": "record", "launchers": {"record": ["/bin/sh", "-c", "/bin/cat >> prompts.txt; echo logged"]}}
# The same, but it runs until its file is deleted.
HOLDS = ": > held-$$; /bin/cat >> prompts.txt; while [ -e held-$$ ]; do /bin/sleep 0.05; done"
HOLD = {"launcher": "hold", "launchers": {"hold": ["/bin/sh", "-c", HOLDS]}}


def prompts(project):
    path = project / "prompts.txt"
    return path.read_text().count("[batonpass] baton") if path.exists() else 0


def test_tick_starts_a_due_baton_once_and_waits_until_it_arrives(desk):
    desk.script([])
    desk.baton()
    desk.baton("later", delay_minutes=5)
    done = desk.cli("tick")
    assert done.exit_code == 0 and "Started “docs”" in done.output and desk.cli("tick").output == ""
    (start,) = desk.starts
    assert start["arguments"] == ["-p"] and "line “docs”" in start["prompt"]
    with desk.engine() as engine:
        assert engine.status()["lines"][0]["holder"] == f"pid-{start['pid']}"


def test_a_session_has_a_private_log_and_its_prompt_is_one_argument(desk):
    line = "$(x); -y 'z"
    desk.configure(launchers={"own": ["/bin/sh", "-c", 'echo "$# $PWD $1"', "sh", "{prompt}"]})
    desk.baton(line)
    desk.cli("tick", "--launcher", "own")
    (log,) = state_folder().rglob("*.log")
    assert log.read_text().startswith(f"1 {desk.project} [batonpass] baton") and line in log.read_text()
    assert stat.S_IMODE(log.stat().st_mode) == 0o600


def test_the_notice_names_the_launcher_only_while_a_worker_runs(desk):
    desk.configure(launchers={"claude": ["claude", "--permission-mode", "acceptEdits"]})
    desk.script()
    assert "is saved in" in desk.baton("one", delay_minutes=5)
    desk.cli("tick")
    notice = desk.baton("two", delay_minutes=5)
    assert "`claude --permission-mode acceptEdits -p`" in notice and "is saved in" not in notice


def test_a_waiting_user_shortens_only_their_own_line_and_only_to_the_policys_floor(desk):
    desk.configure(policy={"handoff": {"min_delay_minutes": 2}})
    attend = {"type": "tick", "line": "mine", "attended": True, "launcher": "agent"}
    with desk.engine() as engine, desk.engine(minutes_ahead=2.5) as later:
        engine.send(attend)
        assert "in about 2 minutes" in desk.baton("mine", delay_minutes=5)
        assert "is saved in" in desk.baton("other", delay_minutes=5)
        assert engine.send(attend).result["launch"] == [] and later.tick() == []
        assert [launch["line"] for launch in later.send(attend).result["launch"]] == ["mine"]
        assert later.send(attend).result["launch"] == [] and desk.states()["handoff"] == "launched"


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["missing-program"], "`missing-program` is not on the PATH"),
        (["/bin/sh", "-c", "echo no key >&2; exit 7"], "`sh` exited with 7: no key"),
        (["./planted.sh"], "needs a full path"),
    ],
)
def test_a_start_that_fails_is_given_back_and_reported(desk, command, cause):
    notify = ["/bin/sh", "-c", f"/bin/cat >> {desk.folder}/notified"]
    policy = {"handoff": {"launch_attempts": 1}}
    desk.configure(launcher="bad", launchers={"bad": command}, notify=notify, policy=policy)
    desk.baton()
    assert desk.cli("tick").exit_code == 1 and desk.states()["handoff"] == "frozen"
    assert cause in desk.notices() and cause in (desk.folder / "notified").read_text()


def test_a_client_without_hooks_is_never_started(desk):
    desk.baton()
    done = desk.cli("tick", "--launcher", "claude")
    assert done.exit_code == 1 and "batonpass install claude" in done.output
    assert desk.starts == [] and desk.states()["handoff"] == "notified"


def test_a_program_that_exits_well_is_not_started_again_and_its_claim_expires(desk):
    desk.configure(**RECORD)
    desk.baton()
    assert "has not arrived yet" in desk.cli("tick").output
    with desk.engine(minutes_ahead=11) as later:
        assert later.tick() == []
    assert "never arrived" in desk.notices() and prompts(desk.project) == 1


def test_all_serves_the_workspaces_that_this_machine_can(desk):
    desk.configure(**RECORD)
    other, gone = desk.folder / "other", desk.folder / "gone"
    for project in (desk.project, other, gone):
        project.mkdir(exist_ok=True)
        desk.baton(project=project)
    gone.rename(desk.folder / "moved")
    assert desk.cli("tick", "--all").exit_code == 0 and prompts(desk.project) == prompts(other) == 1
    assert desk.cli("tick", "--all").output == ""


def test_all_is_quiet_about_a_workspace_that_has_no_client(desk):
    desk.baton()
    done = desk.cli("tick", "--all")
    assert (done.exit_code, done.output) == (0, "") and desk.states()["handoff"] == "notified"


def test_all_says_so_when_the_client_is_not_on_crons_path(desk):
    desk.baton()
    desk.cli("install", "gemini")
    done = desk.cli("tick", "--all")
    assert done.exit_code == 1 and "`gemini` is not on the PATH" in done.output


@pytest.mark.parametrize(
    ("launchers", "name", "cause"),
    [
        ({}, "claud", "claude"),
        ({"own": []}, "own", "must be a program"),
        ({"own": ["sh", "-c", "agent {prompt}"]}, "own", "an argument of its own"),
        ({"own": ["missing"]}, "own", "not on the PATH"),
    ],
)
def test_a_worker_that_could_start_nothing_says_so_at_once(desk, launchers, name, cause):
    desk.configure(launchers=launchers)
    done = desk.cli("worker", "--launcher", name)
    assert done.exit_code == 2 and cause in done.output


def test_two_workers_start_each_baton_once_and_stop_on_a_signal(desk):
    desk.configure(**RECORD)
    workers = [desk.spawn("worker") for _ in range(2)]
    assert all(any("Waiting for batons" in line for line in each.stdout) for each in workers)
    for number in range(6):
        desk.baton(f"line{number}")
    desk.wait_until(lambda: prompts(desk.project) >= 6)
    for each in workers:
        each.terminate()
    shown = "".join(each.communicate()[0] for each in workers)
    assert [each.returncode for each in workers] == [0, 0] and shown.count("Started") == prompts(desk.project) == 6


def end_one(project):
    """Of the sessions that `HOLD` started."""
    held = min(project.glob("held-*"), key=lambda path: path.stat().st_mtime_ns)
    held.unlink()


@pytest.fixture
def serve(desk):
    """Starts a worker on the user's store, for all workspaces. Gives what it has told."""
    with ExitStack() as stack:

        def start(max_sessions):
            location, told = default_store(), []
            store = stack.enter_context(closing(open_store(location)))
            serving = worker.Worker(store, [], "", lambda _, text: told.append(text), max_sessions)
            thread = stack.enter_context(ThreadPoolExecutor(1))
            running = thread.submit(serving.listen, location) if is_postgres(location) else thread.submit(serving.poll)
            stack.callback(running.result)
            stack.callback(serving.stop)
            return told

        yield start
    for held in desk.folder.glob("*/held-*"):
        held.unlink()


def starts(told):
    return [text.split()[1].strip("“”") for text in told if text.startswith("Started")]


def handoff_states(desk):
    with desk.engine() as engine:
        return [line["states"]["handoff"] for line in engine.status()["lines"]]


@pytest.mark.parametrize("store", ["sqlite", "postgres"])
def test_batons_beyond_the_cap_wait_unclaimed_and_start_as_sessions_end(desk, serve, store, request):
    desk.configure(**HOLD, store=request.getfixturevalue("postgres_url") if store == "postgres" else "")
    for line in "abcd":
        desk.baton(line)
    told = serve(max_sessions=2)
    desk.wait_until(lambda: "Batons that wait for room: 2. --max-sessions is 2." in told)
    assert starts(told) == ["a", "b"] and handoff_states(desk) == ["launched"] * 2 + ["notified"] * 2
    desk.wait_until(lambda: prompts(desk.project) == 2)
    end_one(desk.project)
    desk.wait_until(lambda: prompts(desk.project) == 3)
    assert handoff_states(desk) == ["launched"] * 3 + ["notified"]
    end_one(desk.project)
    desk.wait_until(lambda: prompts(desk.project) == len(starts(told)) == 4)
    assert starts(told) == list("abcd") and "cancelled" not in desk.notices()


def test_a_full_worker_still_reports_an_expired_claim_and_shows_that_it_runs(desk, serve, monkeypatch):
    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.2)
    desk.configure(**HOLD)
    desk.baton("busy")
    told = serve(max_sessions=1)
    desk.wait_until(lambda: prompts(desk.project))
    assert "It is started as" in desk.baton("waits")
    desk.baton("lost", minutes_ahead=-20)
    with desk.engine(minutes_ahead=-15) as died_after_its_claim:
        assert died_after_its_claim.tick("lost")
    desk.wait_until(lambda: "never arrived" in desk.notices())
    assert starts(told) == ["busy"] and sorted(handoff_states(desk)) == ["frozen", "launched", "notified"]


def test_workspaces_take_turns_at_the_cap(desk, serve):
    desk.configure(**HOLD)
    (quiet := desk.folder / "quiet").mkdir()
    for line, project in (("a", desk.project), ("b", desk.project), ("c", quiet)):
        desk.baton(line, project)
    told = serve(max_sessions=1)
    desk.wait_until(lambda: prompts(desk.project))
    end_one(desk.project)
    desk.wait_until(lambda: prompts(desk.project) + prompts(quiet) == len(starts(told)) == 2)
    assert starts(told) == ["a", "c"]


def test_tick_leaves_what_is_beyond_the_cap_to_the_next_one(desk):
    desk.configure(**RECORD)
    for line in "abc":
        desk.baton(line)
    first = desk.cli("tick", "--max-sessions", 2)
    assert first.exit_code == 0 and "wait for room: 1" in first.output and prompts(desk.project) == 2
    assert desk.cli("tick", "--max-sessions", 2).exit_code == 0 and prompts(desk.project) == 3


def test_nothing_starts_or_waits_while_batonpass_is_off(desk):
    desk.configure(**RECORD)
    desk.baton()
    desk.cli("off")
    assert desk.cli("tick").output == ""
    desk.cli("on")
    assert "Started" in desk.cli("tick").output


def test_on_postgres_alarms_ring_for_a_workspace_that_appears_later(desk, postgres_url, monkeypatch):  # noqa: F811
    monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 0.5)
    desk.configure(**RECORD, store=postgres_url)
    other = desk.folder / "other"
    other.mkdir()
    desk.baton()
    with closing(open_store(postgres_url)) as store, ThreadPoolExecutor(1) as thread:
        serving = worker.Worker(store, [], "", lambda *_: None)
        listening = thread.submit(serving.listen, postgres_url)
        try:
            desk.wait_until(lambda: prompts(desk.project))
            desk.baton(project=other)
            desk.wait_until(lambda: prompts(other))
            # With no more heartbeats, only an alarm can bring a tick.
            monkeypatch.setattr(worker, "HEARTBEAT_SECONDS", 3600)
            time.sleep(2)
            assert "It is started as `/bin/sh" in desk.baton("second", project=other, delay_minutes=0.05)
            desk.wait_until(lambda: prompts(other) == 2)
        finally:
            serving.stop()
        listening.result()


def test_a_small_fleet_loses_no_baton_to_a_kill_and_a_crash():
    require_postgres()
    small = "--workers 2 --workspaces 3 --lines 3 --starts-per-kill 6 --delay-seconds 1 --failing-start 0"
    fleet = Path(__file__).parents[3] / "benchmarks/fleet.py"
    done = subprocess.run(
        [sys.executable, fleet, *small.split(), "--timeout-seconds=300"], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "workers killed: 1; Postgres crashes: 1" in done.stdout and "taken by one successor: 9;" in done.stdout


def test_a_worker_resumes_after_a_limit_though_it_was_restarted_meanwhile(desk):
    desk.configure(policy={"supervision": {"retry_seconds": 2}})
    desk.script([["start"], ["exit", 1, "API Error: Request rejected (429)"]], [])
    desk.baton()
    first = desk.spawn("worker")
    assert any("goes on by itself" in line for line in first.stdout)
    first.kill()
    others = [desk.spawn("worker", "--until-idle"), desk.spawn("worker")]
    desk.wait_until(lambda: len(desk.starts) == 2)
    assert others[0].wait(120) == 0
    began, resumed = desk.starts
    assert resumed["arguments"] == ["-p", "--resume", f"pid-{began['pid']}"] and "baton" not in resumed["prompt"][12:]


def test_a_worker_restarts_a_session_that_hangs(desk):
    desk.configure(policy={"supervision": {"retry_seconds": 0.1, "silent_minutes": 0.05}})
    desk.script([["hang"]], [])
    desk.baton()
    assert "stopped responding" in desk.spawn("worker", "--until-idle").communicate()[0] and len(desk.starts) == 2


def test_a_restart_that_exits_well_without_a_hook_does_not_end_the_night_in_silence(desk):
    desk.configure(policy={"supervision": {"retry_seconds": 0.1, "restarts": 1}})
    desk.script([["start"], ["exit", 1, "API Error: 500"]], [["exit", 0]])
    desk.baton()
    assert desk.spawn("worker", "--until-idle").wait(120) == 0 and "The work has stopped" in desk.notices()


def test_a_client_that_hangs_before_it_arrives_does_not_keep_its_place(desk):
    desk.script()
    policy = {"supervision": {"silent_minutes": 0.01}, "handoff": {"launch_attempts": 1}}
    desk.configure(policy=policy, launchers={"claude": ["/bin/sh", "-c", "exec /bin/sleep 25"]})
    desk.baton()
    assert desk.spawn("worker", "--until-idle").wait(20) == 0 and "it ran no hook" in desk.notices()
