"""`batonpass run` and `batonpass worker` start the real clients."""

import json
import re
import signal
import subprocess
import time

import pytest

from support.hooks import CARD
from support.rig import act, say, shell, write
from support.rig.model import messages, text_of
from support.rig.script import silence

PARTS = ("one", "two", "three")
PLAN = CARD | {
    "line": "parts",
    "acceptance": [{"text": "all are there", "command": "cat src/one.txt src/two.txt src/three.txt"}],
    "batches": [{"summary": f"Write {part}", "deliverable": f"src/{part}.txt"} for part in PARTS],
}
PLANNING = (shell("ls"), act("marathon_plan", **PLAN), say("Please confirm."))


def batch(part):
    path = f"src/{part}.txt"
    done = act("marathon_batch_done", done=f"Wrote {part}", evidence="cat shows it", artifacts=[path])
    return write(path, part), shell(f"cat {path}"), done


def run_the_check(request):
    """As a successor would: the command comes from its briefing."""
    return shell(re.search(r"cat '?\.marathon-.*?\.json'?", text_of(messages(request)))[0])


def later_batch(part):
    return run_the_check, act("handoff_accept", restatement=f"Part {part} is next."), *batch(part)


ENDING = (shell(PLAN["acceptance"][0]["command"]), act("marathon_finish"), say("Finished."))


@pytest.fixture
def rig(rig):
    """One batch fills a context."""
    launchers = f"[launchers]\n{rig.host} = {json.dumps(rig.client.launcher)}" if rig.client.launcher else ""
    configure(rig, f"{launchers}\n[policy.marathon]\nhandoff_batches = 1\n")
    return rig


def configure(rig, text):
    rig.env["BATONPASS_HOME"].mkdir(exist_ok=True)
    with (rig.env["BATONPASS_HOME"] / "config.toml").open("a") as config:
        config.write(text)


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.2)


def test_one_confirmation_takes_a_task_through_three_sessions(rig):
    handing_on = say("Handing on.")
    rig.model.script(
        [*PLANNING, *batch("one"), handing_on, *later_batch("two"), handing_on, *later_batch("three"), *ENDING]
    )
    shown = rig.batonpass("run", "Write the three parts", "--host", rig.host, input="yes\n").stdout

    assert [(rig.project / f"src/{part}.txt").read_text().strip() for part in PARTS] == list(PARTS)
    assert shown.count("Your reply") == 1 and shown.index(PLAN["stop_condition"]) < shown.index("Your reply")
    finish = rig.journal("action")[-1]
    assert finish["states"]["marathon"] == "done" and finish["to_user"] in shown and "Done. Sessions: 3." in shown
    batches = [each["session"] for each in rig.journal("action") if each["summary"] == "marathon_batch_done"]
    assert len(batches) == len(set(batches)) == 3
    assert not [each for each in rig.journal("tool_call") + rig.journal("stop") if each["verdict"] != "allow"]
    assert "Write the three parts" in text_of(messages(rig.model.requests[0]))
    assert "Please confirm." not in text_of(messages(rig.model.requests[-1]))


def run_through_faults(rig, steps, silent_minutes=30):
    """Gives the causes that were reported."""
    rig.client.without_retries(rig)
    configure(rig, f"[policy.supervision]\nretry_seconds = 0.2\nsilent_minutes = {silent_minutes}\n")
    rig.model.script(steps)
    shown = rig.batonpass("run", "Write the three parts", "--host", rig.host, input="yes\n").stdout
    assert shown.count("Your reply") == 1 and "Done. Sessions: 3." in shown
    assert [(rig.project / f"src/{part}.txt").read_text().strip() for part in PARTS] == list(PARTS)
    assert sum(len(each["result"]["launch"]) for each in rig.journal("tick")) == 2
    return [each["summary"].partition(":")[0] for each in rig.journal("client_ended")]


@pytest.mark.parametrize("host", ["claude"])
def test_a_run_survives_a_limit_a_server_error_a_killed_client_and_a_hang(rig):
    one, two, three, handing_on = batch("one"), later_batch("two"), later_batch("three"), say("Handing on.")
    steps = [*PLANNING, one[0], rig.client.usage_limit(-120), *one[1:], handing_on]
    steps += [*two[:2], rig.client.overloaded, two[2], rig.kill_client, *two[3:], handing_on]
    steps += [*three[:3], silence, *three[3:], *ENDING]
    assert run_through_faults(rig, steps, silent_minutes=0.3) == ["usage_limit", "server_error", "crash", "hang"]


def test_a_run_waits_out_limits_at_a_sessions_first_request_and_in_a_batch(rig):
    limit, one, handing_on = rig.client.usage_limit(-120), batch("one"), say("Handing on.")
    steps = [limit, *PLANNING, one[0], limit, *one[1:], handing_on]
    steps += [limit, *later_batch("two"), handing_on, *later_batch("three"), *ENDING]
    assert run_through_faults(rig, steps) == ["usage_limit"] * 3
    assert "Write the three parts" in text_of(messages(rig.model.requests[1]))
    assert "Please confirm." in text_of(messages(rig.model.requests[6])), "the history is kept"


def test_a_bad_login_stops_a_run_at_once(rig):
    rig.client.without_retries(rig)
    rig.model.script(steps := [*PLANNING, *[rig.client.bad_login] * rig.client.login_tries])
    done = rig.batonpass("run", "Write the three parts", input="yes\n", check=False)
    assert (
        done.returncode == 1 and "Log in to the client again" in done.stdout and len(rig.model.requests) == len(steps)
    )


def test_ctrl_c_pauses_and_nothing_launches(rig):
    rig.model.script([*PLANNING, shell("sleep 4"), *batch("one")])
    command = [rig.program, "run", "Write the three parts"]
    with rig.start(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        print("yes", file=run.stdin)
        run.stdin.close()
        assert any("sleep 4" in line for line in run.stdout)
        run.send_signal(signal.SIGINT)
        shown = run.stdout.read()

    assert run.returncode == 130 and "resume line parts" in shown
    assert rig.journal("session_end")[-1]["states"]["marathon"] == "paused" and not (rig.project / "src").exists()
    assert len(rig.journal("tool_result")) == 2, "the call under way completes"
    assert rig.batonpass("tick").stdout == ""


def test_a_worker_starts_the_successors_of_a_session_that_the_user_began(rig):
    configure(rig, "[policy.handoff]\ndelay_minutes = 0.1\n")
    with rig.start([rig.program, "worker"], stdout=subprocess.PIPE, text=True) as worker:
        try:
            first = rig.prompt("Marathon mode: write the parts. Continue automatically in a new session.", *PLANNING)
            successors = (*later_batch("two"), say("Handing on."), *later_batch("three"), *ENDING)
            rig.prompt("yes", *batch("one"), say("Handing on."), *successors, resume=first.session)
            wait_until(lambda: rig.journal("stop")[-1]["states"]["marathon"] == "done")
        finally:
            worker.terminate()
        shown = worker.communicate()[0]

    assert worker.returncode == 0 and shown.count("Started “parts”") == 2
    assert f"It is started as `{rig.host}" in rig.journal("stop")[1]["to_user"]


def test_consent_is_enough_to_start_the_successors_and_to_wait_out_their_limit(rig):
    rig.client.save_login(rig)
    rig.client.without_retries(rig)
    configure(rig, "[policy.handoff]\ndelay_minutes = 0.05\n[policy.supervision]\nretry_seconds = 0.2\n")
    first = rig.prompt("Marathon mode: write the parts. Continue automatically in a new session.", *PLANNING)
    successors = (rig.client.usage_limit(-120), *later_batch("two"), say("Handing on."), *later_batch("three"))
    rig.prompt("yes", *batch("one"), say("Handing on."), *successors, *ENDING, resume=first.session)
    assert "you need do nothing" in rig.journal("stop")[1]["to_user"]
    (log,) = rig.env["BATONPASS_HOME"].glob("hosts/logs/*-worker-*")
    wait_until(lambda: "Stopped." in log.read_text())
    assert rig.journal("stop")[-1]["states"]["marathon"] == "done", log.read_text()
    assert list(log.parent.glob("*-worker-*")) == [log]


@pytest.mark.parametrize("host", ["claude"])
def test_a_session_gets_no_permission_that_the_user_did_not_give(rig):
    settings = rig.home / ".claude/settings.json"
    settings.write_text(settings.read_text().replace('"Write", ', ""))
    rig.model.script([*PLANNING, batch("one")[0], act("ask_user", question="May I write files?"), say("Waiting.")])
    done = rig.batonpass("run", "Write the three parts", input="yes\n", check=False)
    assert done.returncode == 1 and "May I write files?" in done.stdout and not (rig.project / "src").exists()
    assert [call["verdict"] for call in rig.journal("tool_call")] == ["allow", "allow"]
