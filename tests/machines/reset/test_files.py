"""Which PROGRESS file rules, what a new one is called, and what it carries on."""

import shutil

import pytest

from batonpass.formats.progress import parse_progress
from support.loops import CHECK, E010, PROGRESS, declare, fail, listed, resize, restore, restored, save, saved, stuck
from support.world import REQUEST, denied, quiet, rules

FOLDER = "specforge/changes/import/progress"


def by_hand(world, name, hypothesis="A blank line", timestamp="", excluded="- [Another parser] reason: OSError"):
    front = f"---\ntimestamp: {timestamp}\n---\n" if timestamp else ""
    body = f"## Goal\nRead rows\n## Excluded\n{excluded}\n## Hypothesis\n{hypothesis}\n## Next action\nSkip it\n"
    world.put(f"{FOLDER}/{name}.md", front + body)
    return f"{FOLDER}/{name}.md"


def opened(world):
    return world.engine.status()["progress"]


def newest(world):
    [path] = opened(world)
    return parse_progress(world.get(path), path)


@pytest.mark.parametrize(
    "files",
    [
        {"rows-PROGRESS": "", "rows-PROGRESS-090000": ""},
        {"rows-PROGRESS-090000": "2026-03-02T09:00:00Z", "rows-PROGRESS-230000": ""},
        {"rows-PROGRESS-230000": "2026-03-01T23:00:00Z", "rows-PROGRESS-090000": "2026-03-02T09:00:00Z"},
        {"rows-PROGRESS-1": "2026-03-01T12:00:00+08:00", "rows-PROGRESS": "2026-03-01T05:00:00"},
        {"rows-PROGRESS-1": "2026-03-01T05:00:00", "rows-PROGRESS": "2026-03-01T01:00:00-08:00"},
        {"rows-PROGRESS-copy": "", "rows-PROGRESS-1-PROGRESS": "", "rows-PROGRESS": ""},
    ],
    ids=["by name", "one has no time", "by day", "zoned first", "zoned last", "other names"],
)
def test_the_last_of_these_files_rules(world, files):
    paths = [by_hand(world, name, timestamp=timestamp) for name, timestamp in files.items()]
    assert restore(world.agent(), task="rows").result == {"path": paths[-1]} and opened(world) == paths[-1:]


def test_a_time_without_a_zone_is_in_the_events_own(world):
    by_hand(world, "rows-PROGRESS", timestamp="2026-03-01T05:00:00")
    later = by_hand(world, "rows-PROGRESS-1", timestamp="2026-03-01T00:00:00Z")
    args = {"approach": "Skip blank lines", "difference": "It changes read()", "task": "rows"}
    restored = world.agent().send("action", name="progress_restore", args=args, at="2026-03-02T09:00:00+08:00")
    assert restored.result["path"] == later


@pytest.mark.parametrize(
    ("change", "task", "path"),
    [
        ("", "", "session/progress/chat-PROGRESS.md"),
        (" ", "rows", "session/progress/rows-PROGRESS.md"),
        ("import", "", "import/progress/chat-PROGRESS.md"),
        ("v[1]", "t" * 61, f"v_1_/progress/{'t' * 60}-PROGRESS.md"),
    ],
)
def test_the_names_of_a_first_file(world, change, task, path):
    assert save(world.agent("chat"), change=change, task=task).result["path"] == f"specforge/changes/{path}"


def test_files_of_one_second_take_the_following_seconds(world):
    agent, paths = world.agent(), []
    for _ in range(4):
        paths.append(save(agent).result["path"])
        world.now -= 1
    assert paths == [f"{FOLDER}/rows-PROGRESS{end}.md" for end in ("", "-141321", "-141322", "-141323")]


def test_the_name_of_a_file_that_was_deleted_is_not_used_again(world):
    agent = saved(world)
    (world.root / PROGRESS).unlink()
    assert agent.compact().states["reset"] == "restoring" and save(agent).result["path"] != PROGRESS


def test_an_archived_namesake_does_not_close_a_file_that_is_there(world):
    agent = saved(world)
    shutil.copytree(world.root / "specforge/changes", world.root / "specforge/archive")
    assert agent.compact().states["reset"] == "restoring"


def test_a_second_change_in_the_archive_closes_its_file_too(world):
    agent = saved(world)
    shutil.move(world.root / "specforge/changes/import", world.root / "specforge/archive/import-2")
    assert "PROGRESS is closed" in agent.compact().to_agent and opened(world) == []


def test_a_save_under_new_names_closes_the_old_ones(world):
    agent = saved(world)
    path = save(agent, task="columns").result["path"]
    assert opened(world) == [path] and len(newest(world).excluded) == 4


def test_closing_leaves_a_file_that_another_session_saved_since(world):
    first, second = world.agent(), world.agent()
    save(first)
    path = save(second).result["path"]
    assert first.act("progress_close", note="Done").allowed and opened(world) == [path]


def test_a_new_file_carries_on_an_open_one_of_another_session(world):
    saved(world)
    assert listed(world.agent())[-1] == "Raise the buffer size"


def test_a_new_file_carries_on_the_newest_from_elsewhere(world):
    by_hand(world, "rows-PROGRESS", excluded="- [An older idea] reason: OSError")
    by_hand(world, "rows-PROGRESS-1")
    assert listed(world.agent()) == ["Another parser"]


def test_a_new_file_starts_afresh_after_the_last_was_closed(world):
    agent = saved(world)
    save(world.agent(), task="columns"), save(world.agent(), change="export")
    agent.write("src/util.py"), agent.shell(CHECK)
    assert listed(agent) == []


def test_an_entry_is_listed_once_however_it_is_spelt(world):
    entries = [(" Raise it ", " OSError "), ("raise IT", "oserror"), ("Raise it", "KeyError"), ("Skip it", "OSError")]
    save(world.agent(), excluded=[{"approach": approach, "reason": reason} for approach, reason in entries])
    kept = [(entry.approach, entry.reason) for entry in newest(world).excluded]
    assert kept == [("Raise it", "OSError"), ("Raise it", "KeyError"), ("Skip it", "OSError")]


def test_a_mistyped_path_is_listed_only_when_it_repeats(world):
    agent = world.agent()
    agent.read("missing", ok=False, output="File does not exist")
    assert save(agent, excluded=[]).allowed and (newest(world).excluded, newest(world).failure_count) == ((), 0)
    agent.read("missing", ok=False, output="File does not exist")
    assert listed(agent) == ["read missing"]


def test_an_open_file_that_lists_nothing_does_not_excuse_an_empty_list(world):
    agent = world.agent()
    save(agent, excluded=[]), fail(agent)
    assert denied(save(agent, excluded=[]), "reset.progress")


def test_the_first_signal_is_the_files_reason(original):
    agent = original.agent()
    agent.tokens(60_000), agent.user("We are going in circles"), save(agent)
    assert newest(original).trigger == "token-limit"


def test_an_older_file_of_ours_does_not_replace_one_that_was_lost(world):
    agent = saved(world)
    path = save(agent, hypothesis="The header is read twice").result["path"]
    (world.root / path).unlink()
    assert "The header is read twice" in agent.compact().to_agent and opened(world) == [path]


def test_a_file_by_hand_replaces_one_that_was_lost(world):
    agent = saved(world)
    (world.root / PROGRESS).unlink()
    path = by_hand(world, "rows-PROGRESS-1")
    assert "Hypothesis: A blank line" in agent.compact().to_agent and opened(world) == [path]


def test_a_newer_file_of_another_session_rules(world):
    agent = saved(world)
    save(world.agent(), hypothesis="The header is read twice")
    assert "The header is read twice" in agent.compact().to_agent


def test_a_session_may_turn_to_a_closed_file_by_its_name(world):
    agent = world.agent()
    save(agent), agent.act("progress_close", note="Done"), save(agent, task="columns")
    assert restore(agent, task="rows").result["path"] == PROGRESS and opened(world) == [PROGRESS]


def test_a_file_by_hand_that_excludes_nothing_closes_on_restore(world):
    by_hand(world, "rows-PROGRESS")
    by_hand(world, "rows-PROGRESS-1", excluded="none")
    assert restore(world.agent(), task="rows").states["reset"] == "working" and opened(world) == []


def test_a_briefing_is_bounded_and_the_file_is_whole(world):
    agent = world.agent()
    entries = [{"approach": f"Size {n}\n{'a' * 300}", "reason": f"OSError:\n{n}"} for n in range(1, 53)]
    save(agent, goal="g" * 700, excluded=entries)
    lines = agent.compact().to_agent.splitlines()
    assert lines[1:5] == [
        f"Goal: {'g' * 300}…{'g' * 299}",
        "Excluded approaches:",
        "…",
        f"3. Size 3 {'a' * 113}…{'a' * 119} → OSError: 3",
    ]
    declaration = restore(agent).to_agent
    assert "Size 2\\n" not in declaration and "Size 3" in declaration and len(newest(world).excluded) == 52


class TestAutosave:
    def test_the_goal_is_the_files_then_the_lines_then_the_first_request(self, original):
        agent = original.agent()
        agent.user(f"Tidy the notes {'a' * 700}"), agent.tokens(60_000), agent.compact()
        assert len(newest(original).goal) == 600 and newest(original).goal.startswith("Tidy the notes")
        restore(agent), agent.marathon(), agent.tokens(60_000), agent.compact()
        assert newest(original).goal == f"{REQUEST}, in marathon mode"
        save(agent), agent.tokens(60_000), agent.compact()
        assert newest(original).goal == "Read every row"

    @pytest.mark.parametrize(
        ("reach", "hypothesis", "step"),
        [(saved, "The file ends with", "Skip blank lines"), (restored, "None recorded", "Read the excluded")],
    )
    def test_a_plan_is_kept_until_it_has_had_its_context(self, original, reach, hypothesis, step):
        agent = reach(original)
        agent.tokens(60_000), agent.end()
        assert newest(original).hypothesis.startswith(hypothesis) and newest(original).next_action.startswith(step)
        assert (newest(original).change, newest(original).task) == ("import", "rows")

    def test_a_signal_while_restoring_is_owed_afterwards(self, original):
        agent = saved(original)
        agent.compact()
        assert rules(agent.tokens(60_000)) == {"reset.tokens"} and agent.states["reset"] == "restoring"
        assert restore(agent).states["reset"] == "signalled" and denied(agent.shell("make"), "reset.save-first")

    def test_switched_off_a_signal_goes_with_its_context(self, make_world):
        world = make_world("original", policy={"rules": {"reset.autosave": "off"}}, git=False)
        blocked, on_file = stuck(world), saved(world)
        fail(blocked), on_file.tokens(60_000)
        assert quiet(blocked.compact()) and blocked.shell("make").allowed
        on_file.compact()
        assert restore(on_file).states["reset"] == "guarded"


class TestClosing:
    def test_a_file_saved_without_a_signal_is_about_the_failure_that_repeats(self, world):
        agent = stuck(world)
        fail(agent, "make docs", "OSError: no pandoc"), fail(agent, "make lint", "OSError: no ruff"), save(agent)
        agent.write("src/util.py")
        assert agent.shell("make lint && make docs").states["reset"] == "saved"
        assert agent.shell(CHECK).states["reset"] == "working"

    def test_or_else_about_the_latest(self, world):
        agent = world.agent()
        fail(agent, "make docs", "OSError: no pandoc"), fail(agent), save(agent)
        assert agent.shell(CHECK).states["reset"] == "working"

    def test_a_signalled_failure_keeps_it_whatever_failed_later(self, world):
        agent = stuck(world)
        resize(agent, 300, 4000), fail(agent)
        fail(agent, "make docs", "OSError: no pandoc"), fail(agent, "make docs", "OSError: no pandoc")
        save(agent), agent.write("src/util.py")
        assert quiet(agent.shell(CHECK)) and agent.states["reset"] == "working" and opened(world) == []
        fail(agent, "make docs", "OSError: no pandoc")
        assert "make docs" in fail(agent, "make docs", "OSError: no pandoc").to_agent

    def test_it_waits_for_every_signalled_failure(self, eager):
        agent = saved(eager)
        fail(agent, "make docs", "OSError: no pandoc"), fail(agent, "make docs", "OSError: no pandoc")
        save(agent), agent.write("src/util.py")
        assert agent.shell(CHECK).states["reset"] == "saved"
        assert agent.shell("make docs").states["reset"] == "working"

    def test_it_waits_through_another_error_of_the_same_call(self, world):
        agent = saved(world)
        agent.write("src/util.py"), fail(agent, error="OSError: closed")
        assert agent.shell(CHECK).states["reset"] == "working"

    @pytest.mark.parametrize("beside", [0, 2], ids=["alone", "beside another failure"])
    def test_success_does_not_answer_another_signal(self, world, beside):
        agent = stuck(world)
        for _ in range(beside):
            fail(agent, "make docs", "OSError: no pandoc")
        resize(agent, 300, 4000), fail(agent), agent.user("We are going in circles"), agent.write("src/util.py")
        assert agent.shell(CHECK).states["reset"] == "signalled"
        assert "reset.autosave" in rules(agent.end()) and newest(world).trigger == "user-feeling-stuck"

    def test_closing_forgets_attempts_counts_and_declarations(self, make_world):
        agent = saved(make_world("original", policy={"reset": {"stuck_failures": 3}}, git=False))
        declare(agent), agent.act("progress_close", note="Dropped"), agent.user("yes")
        agent.act("progress_close", note="Dropped"), agent.shell("make")
        assert quiet(fail(agent)) and fail(agent).allowed and listed(agent) == [CHECK]
        assert resize(agent, 300, 4000).allowed and declare(agent).allowed

    def test_a_loop_can_be_closed_without_a_file(self, world):
        agent = stuck(world)
        assert agent.act("progress_close", note="Dropped").verdict == "ask"
        agent.user("yes")
        assert "PROGRESS is closed" in agent.act("progress_close", note="Dropped").to_agent and fail(agent).allowed


class TestResuming:
    def test_a_session_resumes_its_own_task_before_anothers(self, world):
        agent = saved(world)
        save(world.agent(), task="zones", hypothesis="The zone is missing")
        briefing = agent.user("resume line import").to_agent
        assert PROGRESS in briefing and "Set aside" not in briefing

    def test_a_session_leaves_its_own_work_for_the_change(self, world):
        saved(world)
        agent = world.agent().marathon()
        states = agent.user("resume line import").states
        assert (states["reset"], states["marathon"]) == ("restoring", "idle")

    def test_a_line_does_not_take_the_task_of_a_namesake(self, world):
        saved(world)
        world.agent().marathon(line="import")
        assert world.agent().user("resume line import").states["reset"] == "working"

    def test_of_files_from_elsewhere_the_newest_that_was_never_closed_here(self, world):
        paths = [by_hand(world, f"{task}-PROGRESS{end}") for task in ("a", "b", "c") for end in ("", "-1")]
        for path in paths[::-2]:
            agent = world.agent()
            assert path in agent.user("resume line import").to_agent
            restore(agent), agent.act("progress_close", note="Done")
        assert quiet(world.agent().user("resume line import"))

    def test_a_line_reports_its_progress_that_cannot_be_read(self, world):
        world.agent().marathon(line="import")
        world.put(PROGRESS, "## Goal\nonly this\n")
        assert f"left as it is: {PROGRESS}" in world.agent().user("resume line import").to_user

    def test_a_line_keeps_the_task_that_its_session_named(self, world):
        saved(world)
        agent = world.agent().marathon()
        restore(agent, task="rows")
        assert world.engine.status()["lines"][0]["states"]["reset"] == "guarded"
        assert denied(fail(agent), E010)
