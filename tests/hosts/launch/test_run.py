"""`batonpass run`, with a fake client behind the real hooks."""

import os
import signal

import pytest

from batonpass.analysis.intent import read_message
from batonpass.hosts.launch import client_session, run
from batonpass.hosts.launch.launchers import WorkspaceLauncher
from batonpass.hosts.launch.run import CONSENT, OPENING
from batonpass.runtime.core import Launch
from support.hooks import CARD, MARATHON

BOOT, FINISH = ["boot"], [["shell", "cat src/1.txt", "x"], ["act", "marathon_finish", {}]]
ONE_BATCH_EACH = {"marathon": {"handoff_batches": 1}}


def plan(count=2, **changes):
    batches = [{"summary": f"Part {n}", "deliverable": f"src/{n}.txt"} for n in range(1, count + 1)]
    card = CARD | {"line": "parts", "batches": batches, "acceptance": [{"text": "there", "command": "cat src/1.txt"}]}
    return [["act", "marathon_plan", card | changes]]


def batch(number):
    return ["batch", f"src/{number}.txt"]


def is_running(pid):
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return False
    return True


def test_one_confirmation_takes_a_task_through_three_sessions(desk):
    desk.configure(policy=ONE_BATCH_EACH)
    desk.script(plan(3), [batch(1)], [BOOT, batch(2)], [BOOT, batch(3), *FINISH])
    task = "--yolo; $(touch x) \x1b[2J {task}"
    done = desk.cli("run", "--", task, input="\nyes\n")

    assert done.exit_code == 0 and "Done. Sessions: 3." in done.output and desk.states()["marathon"] == "done"
    assert done.output.count(CARD["stop_condition"]) == 1 and "\x1b" not in done.output
    assert done.output.count("in a moment") == done.output.count("It is started as `claude -p`") == 2
    first, reply, second, third = desk.starts
    assert first["prompt"].endswith(task) and reply["prompt"] == "yes"
    assert reply["arguments"] == ["-p", "--resume", first["arguments"][-1]]
    assert [start["arguments"][:-1] for start in (first, second, third)] == [["-p", "--session-id"]] * 3
    assert len({start["arguments"][-1] for start in desk.starts}) == 3


def test_adjustments_approvals_and_questions_are_answered_in_the_terminal(desk):
    risky, question = ["shell", "git push"], ["act", "ask_user", {"question": "Tabs or spaces?"}]
    desk.script(plan(2), plan(1), [risky], [risky, question], [batch(1), *FINISH])
    done = desk.cli("run", "Write the parts", input="ok but make it one batch\nyes\nyes\nSpaces\n")

    asked = done.output.split("Your reply >")
    assert done.exit_code == 0 and len(asked) == 5 and "Part 2" in asked[0] and "Part 2" not in asked[1]
    assert "approval for: git push" in asked[2] and asked[3].count("Tabs or spaces?") == 1
    with desk.engine() as engine:
        assert [each["verdict"] for each in engine.journal() if each["summary"] == "git push"] == ["ask", "allow"]


def test_nobody_at_the_terminal_confirms_nothing(desk):
    desk.script([batch(1), *plan()])
    done = desk.cli("run", "把各部分写完")
    assert done.exit_code == 1 and len(desk.starts) == 1 and not (desk.project / "src/1.txt").exists()
    assert "marathon.unconfirmed" in done.output and "你的回复" in done.output and "想继续" not in done.output


def test_it_ends_at_the_chain_limit_and_says_how_to_go_on(desk):
    desk.configure(policy=ONE_BATCH_EACH | {"handoff": {"chain_batons": 1}})
    desk.script(plan(3), [batch(1)], [BOOT, batch(2)], [BOOT], [batch(3), *FINISH])
    stopped = desk.cli("run", "Write the parts", input="yes\n")
    assert stopped.exit_code == 1 and "no longer goes on by itself" in stopped.output and len(desk.starts) == 3
    assert "batonpass run 'resume line parts' --host claude" in stopped.output

    assert desk.cli("run", "resume line parts", "--host", "claude", input="yes\n").exit_code == 0


def test_resuming_a_marathon_that_began_elsewhere_is_consent_too(desk):
    desk.configure(policy=ONE_BATCH_EACH)
    desk.script([], [batch(1)], [BOOT, batch(2), *FINISH])
    with desk.engine() as engine:
        earlier = engine.session("earlier")
        earlier.user(MARATHON)
        earlier.act(*plan()[0][1:])
        earlier.user("yes")
        earlier.end()
    done = desk.cli("run", "resume the marathon", input="yes\n")
    assert done.exit_code == 0 and "Sessions: 2" in done.output and done.output.count("---Resume card---") == 1


def test_a_successor_that_cannot_start_is_tried_again_and_then_reported(desk):
    desk.configure(policy=ONE_BATCH_EACH)
    desk.script(plan(), [batch(1)], *[[["exit", 1, "Segmentation fault"]]] * 3)
    done = desk.cli("run", "Write the parts", input="yes\n")
    assert done.exit_code == 1 and len(desk.starts) == 5 and desk.states()["handoff"] == "frozen"
    assert "could not be started (`claude` exited with 1: Segmentation fault)" in done.output


def test_a_claim_that_was_withdrawn_while_its_session_ran_on_is_not_started(desk, monkeypatch):
    claim, withdrawn = WorkspaceLauncher.claim, [Launch("bt-gone", "parts", "An old prompt")]
    monkeypatch.setattr(WorkspaceLauncher, "claim", lambda *a, **k: withdrawn.pop() if withdrawn else claim(*a, **k))
    monkeypatch.setattr(run, "TICK_SECONDS", 3600)
    desk.configure(policy=ONE_BATCH_EACH | {"handoff": {"min_delay_minutes": 0.02}})
    desk.script(plan(), [batch(1)], [BOOT, batch(2), *FINISH])
    done = desk.cli("run", "Write the parts", input="yes\n")
    assert done.exit_code == 0 and not withdrawn and "line “parts”" in desk.starts[-1]["prompt"]


def test_crashes_are_tried_again_and_then_pause_the_marathon_and_free_its_lock(desk):
    desk.configure(policy={"supervision": {"retry_seconds": 0.1, "restarts": 1}})
    desk.script(plan(), [batch(1), ["exit", 1, "API Error: 500"]], [["exit", 3, "Out of memory"]])
    done = desk.cli("run", "Write the parts", input="yes\n")
    assert done.exit_code == 1 and "Out of memory" in desk.notices() and desk.states()["marathon"] == "paused"
    with desk.engine() as engine:
        assert engine.status()["leases"] == [] and len(desk.starts) == 3


def test_a_limit_before_any_hook_is_waited_out_and_the_message_sent_again(desk):
    desk.configure(policy=ONE_BATCH_EACH | {"supervision": {"retry_seconds": 0.1}})
    limit = [["exit", 1, "You've hit your limit"]]
    desk.script(limit, plan(), limit, [batch(1)], limit, [BOOT, batch(2), *FINISH])
    done = desk.cli("run", "Write the parts", input="yes\n")
    prompts = [start["prompt"] for start in desk.starts]
    assert done.exit_code == 0 and "Sessions: 2" in done.output and prompts[::2] == prompts[1::2]


@pytest.mark.parametrize("before", [None, [batch(1)], [batch(1), ["stop", "One is done."]]], ids=str)
def test_an_error_is_read_though_the_client_exits_well(desk, before):
    desk.configure(policy={"supervision": {"retry_seconds": 0.1}})
    desk.script(plan(), [*(before or ()), ["exit", 0, "Credit balance is too low"]])
    done = desk.cli("run", "Write the parts", input="yes\n")
    assert done.exit_code == 1 and "Add credit" in done.output and len(desk.starts) == 2


def test_words_at_a_refused_stop_are_no_error(desk):
    words = "Credit balance is too low"
    desk.script(plan(), [batch(1), ["stop", words], ["exit", 0, words]])
    assert "Add credit" not in desk.cli("run", "Write the parts", input="yes\n").output


@pytest.mark.parametrize("becomes", ["/bin/rm $0", "echo 'exit 0' >> $0", "echo 'exec /bin/sleep 60' >> $0"])
def test_a_restart_that_runs_no_hook_is_one_more_failure_and_is_told(desk, monkeypatch, becomes):
    desk.configure(policy={"supervision": {"retry_seconds": 0.1, "restarts": 2}})
    desk.script(plan(), [batch(1), ["exit", 1, "API Error: 500"]])
    program = desk.folder / "bin/claude"
    client = program.read_text().splitlines()[1].removeprefix("exec ")
    program.write_text(f"#!/bin/sh\n{{ {client} && exit; echo '#!/bin/sh' > $0; {becomes}; exit 1; }}\n")
    report = WorkspaceLauncher.report

    def hurry(*arguments, **named):
        monkeypatch.setattr(client_session, "SILENCE_SECONDS", 0.5)
        return report(*arguments, **named)

    monkeypatch.setattr(WorkspaceLauncher, "report", hurry)
    done = desk.cli("run", "Write the parts", input="yes\n")
    assert done.exit_code == 1 and "did not help: 2" in desk.notices() and desk.states()["marathon"] == "paused"


def test_a_successor_that_hangs_before_its_first_hook_is_tried_again_and_then_reported(desk, monkeypatch):
    desk.script(plan(), [batch(1)])
    desk.configure(policy=ONE_BATCH_EACH)
    start = WorkspaceLauncher.start

    def hang_from_the_third(*arguments):
        if len(desk.starts) == 2:
            (desk.folder / "bin/claude").write_text("#!/bin/sh\nexec /bin/sleep 60\n")
            monkeypatch.setattr(client_session, "SILENCE_SECONDS", 0.3)
        return start(*arguments)

    monkeypatch.setattr(WorkspaceLauncher, "start", hang_from_the_third)
    assert desk.cli("run", "Write the parts", input="yes\n").exit_code == 1
    assert "could not be started (it ran no hook)" in desk.notices()


def test_an_agents_last_words_are_no_error(desk):
    desk.configure(policy={"supervision": {"retry_seconds": 0.1}})
    words = "Credit balance is too low"
    desk.script([["stop", words], ["exit", 1, words]], plan(1), [batch(1), *FINISH])
    assert desk.cli("run", "Write the parts", input="yes\n").exit_code == 0


def test_a_client_is_not_taken_for_hung_during_a_call(desk):
    desk.configure(policy={"supervision": {"silent_minutes": 0.03}})
    desk.script(plan(1), [["call", "make"], ["hang", 4], batch(1), *FINISH])
    assert desk.cli("run", "Write the parts", input="yes\n").exit_code == 0 and len(desk.starts) == 2


def test_an_interrupt_cancels_the_wait_for_a_limit(desk):
    desk.script(plan(), [batch(1), ["exit", 1, "You've hit your limit · resets in 2h"]])
    process = desk.spawn("run", "Write the parts")
    print("yes", file=process.stdin, flush=True)
    assert any("goes on by itself" in line for line in process.stdout)
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130 and desk.states()["marathon"] == "paused" and "by itself" not in desk.notices()
    with desk.engine(minutes_ahead=200) as later:
        assert later.send({"type": "tick", "client": "claude"}).result["resume"] == []


@pytest.mark.parametrize(
    ("number", "turns", "marathon"),
    [
        (signal.SIGINT, [[["hang"]]], "paused"),
        (signal.SIGTERM, [[batch(1), ["stop", "Handing on."], ["hang"]]], "handed_off"),
        (signal.SIGINT, [[batch(1)], [BOOT, ["hang"]]], "paused"),
    ],
    ids=["at work", "with a baton waiting", "in a successor"],
)
def test_an_interrupt_ends_the_client_and_nothing_launches_afterwards(desk, number, turns, marathon):
    desk.configure(policy=ONE_BATCH_EACH)
    desk.script(plan(), *turns)
    process = desk.spawn("run", "Write the parts")
    print("yes", file=process.stdin, flush=True)
    desk.wait_until((desk.folder / "hanging").exists)
    process.send_signal(number)

    assert "resume line parts" in process.communicate()[0] and process.returncode == 130
    assert desk.states()["marathon"] == marathon and not is_running(desk.starts[-1]["pid"])
    with desk.engine(minutes_ahead=6) as later:
        assert later.tick() == [] and later.status()["leases"] == []


def test_a_call_under_way_is_waited_for_until_a_second_interrupt(desk):
    desk.script(plan(), [["call", "make"], ["hang"]])
    process = desk.spawn("run", "Write the parts")
    print("yes", file=process.stdin, flush=True)
    desk.wait_until((desk.folder / "hanging").exists)
    process.send_signal(signal.SIGINT)
    assert any("Ctrl-C again" in line for line in process.stdout)
    assert desk.states()["marathon"] == "paused" and is_running(desk.starts[-1]["pid"])
    process.send_signal(signal.SIGINT)
    assert process.wait() == 130 and not is_running(desk.starts[-1]["pid"])


def test_a_client_that_runs_no_hooks_is_reported(desk):
    desk.script([["exit", 0, "I did it all."]])
    done = desk.cli("run", "Write the parts")
    assert done.exit_code == 2 and "ran none of batonpass's hooks" in done.output and "doctor --live" in done.output


def test_a_client_that_stays_silent_is_ended(desk, monkeypatch):
    monkeypatch.setattr(client_session, "SILENCE_SECONDS", 0.3)
    desk.script()
    desk.configure(launchers={"claude": ["/bin/sh", "-c", "echo $$ > ../pid; exec /bin/sleep 60"]})
    assert desk.cli("run", "Write the parts").exit_code == 2
    assert not is_running(int((desk.folder / "pid").read_text()))


@pytest.mark.parametrize(
    ("before", "words", "cause"),
    [
        (["uninstall"], ["Do it", "--host", "claude"], "Run `batonpass install claude`"),
        (["uninstall"], ["Do it"], "no client is set up"),
        (["install", "gemini"], ["Do it"], "several clients are set up"),
        (["install", "gemini"], ["Do it", "--host", "gemini"], "`gemini` is not on the PATH"),
        (["off"], ["Do it"], "batonpass on"),
        (["on"], ["resume line prats"], "no line “prats” to resume"),
        (["on"], [" \n"], "the task must have"),
        (["on"], ["x" * 20_001], "the task must have"),
    ],
)
def test_it_refuses_to_start_what_would_not_be_guarded(desk, before, words, cause):
    desk.script()
    desk.cli(*before)
    done = desk.cli("run", *words)
    assert done.exit_code == 2 and cause in done.output and desk.starts == []


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    "task", ["Fix it", "Why is it slow?", "不要改测试", "is it `odd", "```\nlog", '"Quoted', "yes"]
)
def test_any_task_opens_a_marathon_with_consent(language, task):
    intent = read_message(OPENING.of(consent=CONSENT, task=task)[language])
    assert intent.trigger and intent.consent is True
