"""From recordings to a workload, and from that to the tasks that are simulated."""

import json
import re
from random import Random

import pytest
from attrs import evolve
from click.testing import CliRunner

from batonpass import Engine, InputError
from batonpass.cli import batonpass
from batonpass.harness.simulation import diligent, fit, simulate
from batonpass.harness.simulation.measuring import measure
from batonpass.harness.simulation.run import Run, Setup
from batonpass.harness.simulation.task import draw_task
from batonpass.harness.simulation.workload import BUILT_IN

CALLS = {
    "r": ({"kind": "read", "path": "a.py"}, True, ""),
    "x": ({"kind": "read", "path": "gone.py"}, False, "No such file"),
    "w": ({"kind": "write", "path": "a.py", "content": "x"}, True, ""),
    "s": ({"kind": "shell", "command": "sed -i s/a/b/ a.py"}, True, ""),
    "t": ({"kind": "shell", "command": "echo hi > /tmp/note"}, True, ""),
    "P": ({"kind": "shell", "command": "pytest"}, True, "3 passed in 1s"),
    "F": ({"kind": "shell", "command": "pytest | tail -1"}, True, "1 failed, 2 passed in 1s"),
}


def events(calls, session="s", growth=1000):
    """A letter for each call, and `|` for a compaction. A call takes ten seconds."""
    tokens = 20_000
    for number, letter in enumerate(calls):
        common = {"session": session, "at": f"2026-01-05T09:{number // 6:02}:{number % 6}0Z"}
        if letter == "|":
            tokens = 20_000
            yield {"type": "session_start", "source": "compact", **common}
            continue
        call, ok, output = CALLS[letter]
        if growth:
            yield {"type": "usage", "context_tokens": tokens, **common}
        yield {"type": "tool_call", "call": f"c{number}", **call, **common}
        yield {"type": "tool_result", "call": f"c{number}", "ok": ok, "output": output, **common}
        tokens += growth


def record(folder, *sessions, encoding="utf-8", **options):
    for number, calls in enumerate(sessions):
        lines = map(json.dumps, events(calls, f"s{number}", **options))
        (folder / f"{number}.jsonl").write_text("\n".join(lines), encoding=encoding)
    return folder


def batches_in(*paths):
    sessions, problems = measure(paths, lambda *_: None)
    assert not problems
    return [[(batch.calls, batch.wrong_attempts) for batch in session.batches] for session in sessions]


@pytest.mark.parametrize(
    ("calls", "batches"),
    [
        ("rrwP", [[(4, 0)]]),
        ("PFrwFFwFwPrsP", [[(10, 2), (3, 0)]]),
        ("wPPrr", [[(5, 0)]]),
        ("wPrw", [[(2, 0), (2, 0)]]),
        ("rrtP", []),
    ],
)
def test_a_batch_ends_at_the_first_pass_after_a_change(tmp_path, calls, batches):
    assert batches_in(record(tmp_path, calls)) == batches


def test_a_store_is_measured_like_a_recording(tmp_path):
    (tmp_path / "work").mkdir()
    with Engine(workspace=tmp_path / "work", store=tmp_path / "state.sqlite3") as engine:
        for event in events("rwFwPrwP"):
            engine.send(event)
    assert batches_in(tmp_path / "state.sqlite3") == [[(5, 1), (3, 0)]]


def test_sessions_in_one_file_are_apart_and_subagents_and_copies_do_not_count(tmp_path):
    helper = [event | {"agent": "scout"} for event in events("rrr", "a")]
    rows = [*events("rwP", "a"), *helper, *events("wP", "b")]
    rows[0]["workspace"] = "/project"
    for name in ("first.jsonl", "copy.jsonl"):
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
    assert batches_in(tmp_path) == [[(3, 0)], [(2, 0)]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_it_recovers_what_the_sessions_did(tmp_path, encoding):
    found = fit(record(tmp_path, *["rrxwwFwP" + "r" * 38 + "wP|"] * 5, encoding=encoding))
    workload = found.workload
    assert (workload.batches, workload.wrong_attempts) == ((0, 5), (5, 5))
    assert (workload.batch_calls[0], workload.batch_calls[-1]) == (8, 40)
    assert (workload.edits, workload.failures) == pytest.approx((1 / 42, 1 / 42), abs=0.001)
    assert (workload.first_tokens, workload.tokens_per_call, workload.seconds_per_call) == (20_000, 1000, 10)
    assert workload.window == round(67_000 / 0.95) and not found.borrowed and not found.matches


def test_the_match_is_with_sessions_that_the_fit_has_not_seen(tmp_path):
    def mean_calls(odd):
        found = fit(record(tmp_path, *("r" * 100 * (number == odd) + "wP" for number in range(30)), growth=0))
        assert found.left_out == 10 and found.workload.batch_calls[-1] == 102
        return next(each[1:] for each in found.matches if each.what == "Calls in a task, mean")

    order = list(range(30))
    Random(0).shuffle(order)
    files = sorted(range(30), key=lambda number: f"{number}.jsonl")
    assert mean_calls(files[order[0]]) == (2, 12)
    modelled, recorded = mean_calls(files[order[-1]])
    assert modelled > 2 == recorded


def test_the_command_says_what_was_measured_borrowed_and_unreadable(tmp_path):
    record(tmp_path, *["rwP"] * 5, growth=0)
    (tmp_path / "broken.jsonl").write_text("{not json")
    (tmp_path / "settings.json").write_text("{}")
    result = CliRunner().invoke(batonpass, ["simulate", "--fit", str(tmp_path), "--runs=1", "--agent=diligent"])
    text = " ".join(result.stdout.split())
    assert result.exit_code == 0 and "broken.jsonl" in result.stderr and "settings" not in result.stderr
    assert re.search(r"Measured in 5 recorded sessions: .* from the built-in fit: context growth .* Assumed: ", text)


def test_a_reading_that_is_no_number_is_not_passed_over(tmp_path):
    for name, tokens in (("whole.jsonl", 5000.0), ("text.jsonl", "many")):
        rows = [{"type": "usage", "session": "s", "context_tokens": tokens}, *events("wP", growth=0)]
        (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
    (session,), (problem,) = measure([tmp_path], lambda *_: None)
    assert session.tokens == 10_000 and problem.endswith("text.jsonl: line 1: context_tokens must be a number")


def test_too_few_or_unreadable_recordings_are_named(tmp_path):
    record(tmp_path, "wP", "wP", "rr")
    (tmp_path / "broken.jsonl").write_text("{not json")
    with pytest.raises(InputError, match=r"at least 5 .* these have 2\. 1 could not be read: .*broken\.jsonl"):
        fit(tmp_path)
    for name in ("broken.jsonl", "absent"):
        with pytest.raises(InputError, match=f"^{re.escape(str(tmp_path / name))}: "):
            fit([tmp_path / name])


def test_a_simulated_task_takes_the_calls_that_were_drawn():
    for seed in range(10):
        run = Run(Setup({"diligent": diligent}, 0, 8), None, seed).play()
        for task, line in zip(run.tasks, run.result().lines, strict=True):
            # It checks once more before it finishes, and in each new session.
            assert line.completed and 0 <= line.calls - task.calls <= line.sessions + task.pushes


def test_fewer_batches_divide_the_same_work():
    for seed in range(50):
        free, tight = (draw_task("search", Random(seed), BUILT_IN, most) for most in (20, 2))
        assert len(tight.batches) <= 2 and tight.calls == free.calls and evolve(tight, batches=free.batches) == free


def test_the_built_in_tasks_put_each_call_limit_to_the_test():
    longest = [max(map(len, next(zip(*BUILT_IN.draw(Random(seed)), strict=True)))) for seed in range(1000)]
    over = [sum(calls > limit for calls in longest) for limit in (25, 60, 200)]
    assert over[0] > 400 and 100 < over[1] < 250 and 0 < over[2] < 30


def test_longer_recordings_meet_the_limit_that_shorter_ones_do_not(tmp_path):
    def refusals(calls):
        found = fit(record(tmp_path, *["r" * calls + "wP"] * 5))
        return simulate(1, 1, agents=["diligent"], faults=False, fit=found).policies["balanced"]["refusals"]

    assert "marathon.batch-limit" in refusals(70) and "marathon.batch-limit" not in refusals(5)
