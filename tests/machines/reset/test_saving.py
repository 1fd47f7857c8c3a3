"""Saving PROGRESS, by the agent or for it, and taking it up again."""

import pytest
from click.testing import CliRunner

from batonpass import Engine
from batonpass.cli import batonpass
from batonpass.formats.progress import parse_progress
from batonpass.stores.memory import MemoryStore
from support.loops import (
    CHECK,
    E010,
    ERROR,
    PROGRESS,
    declare,
    fail,
    progress_files,
    resize,
    restore,
    restored,
    save,
    saved,
    signalled,
    stuck,
)
from support.world import asked, denied, quiet, rules

BY_HAND = """## 目标
读完所有行
## 已排除方案
* [换解析库] 尝试于 昨天，失败原因：ValueError: empty row
## 当前假设
末尾有空行
## 下一动作
跳过空行
"""


def test_the_file_has_the_agents_entries_and_the_engines(world):
    assert save(signalled(world)).result["path"] == PROGRESS
    progress = parse_progress(world.get(PROGRESS), PROGRESS)
    assert (progress.change, progress.task, progress.trigger) == ("import", "rows", "repeated-failure")
    assert progress.failure_count == 3
    assert [entry.approach for entry in progress.excluded] == [
        f"edit src/app.py (`+ size = 20`), then {CHECK}",
        f"edit src/app.py (`+ size = 300`), then {CHECK}",
        CHECK,
        "Raise the buffer size",
    ]


@pytest.mark.parametrize(
    "changes",
    [{"goal": " "}, {"next_action": ""}, {"excluded": []}, {"hypothesis": "Increase the buffer size again"}],
)
def test_an_incomplete_file_is_refused(world, changes):
    agent = signalled(world)
    assert denied(save(agent, **changes), "reset.progress")
    assert agent.states["reset"] == "signalled" and not progress_files(world)


def test_later_files_keep_earlier_exclusions_and_overwrite_nothing(world):
    agent = saved(world)
    first = world.get(PROGRESS)
    other = [{"approach": "Change the encoding", "reason": "UnicodeError"}]
    assert denied(save(agent, excluded=other, hypothesis="raise the buffer size"), "reset.progress")
    paths = set()
    for _ in range(2):
        world.now -= 1  # Both in one second.
        paths.add(save(agent, excluded=other, change="", task="").result["path"])
    assert len(paths) == 2 and world.get(PROGRESS) == first
    assert all("Raise the buffer size" in world.get(path) and "encoding" in world.get(path) for path in paths)


def test_names_stay_inside_the_root(make_world):
    world = make_world(policy={"reset": {"root": "notes"}})
    path = save(world.agent(), change="../..", task="a/[*]").result["path"]
    assert (world.root / path).resolve().parents[2] == world.root / "notes/changes"


def test_an_unwritable_file_is_shown_and_still_restored(world):
    world.put("specforge", "in the way")
    agent = stuck(world)
    assert "ends with a blank line" in save(agent).to_user
    assert "Raise the buffer size" in agent.compact().to_agent and restore(agent).allowed


@pytest.mark.parametrize("leave", ["compact", "session_end"])
def test_an_unsaved_signal_is_saved_for_the_agent(world, leave):
    calm = world.agent()
    fail(calm)
    assert quiet(calm.send(leave)) and not progress_files(world)
    assert "reset.autosave" in rules(signalled(world).send(leave))
    [file] = progress_files(world)
    assert ERROR in file.read_text(encoding="utf-8") and "read every row" in file.read_text(encoding="utf-8")


def test_a_clear_without_warning_saves_too(world):
    agent = signalled(world)
    after = world.agent().send("session_start", source="clear", previous=agent.name)
    assert after.states["reset"] == "restoring" and len(progress_files(world)) == 1


@pytest.mark.parametrize("rule", ["reset.autosave", "reset.restore-first"])
@pytest.mark.parametrize("mode", ["warn", "off"])
def test_unenforced_rules_hold_nothing_up_after_compaction(make_world, rule, mode):
    agent = signalled(make_world(policy={"rules": {rule: mode}}))
    assert (rule in rules(agent.compact())) == (mode == "warn")
    assert agent.write("docs/notes.md").allowed


def test_only_the_file_may_be_read_before_the_restore(world):
    agent, briefing = saved(world).cleared()
    assert "Raise the buffer size" in briefing.to_agent
    assert agent.read(world.root / PROGRESS).allowed and agent.shell(f"cat {PROGRESS} | head").allowed
    for refused in (agent.read(), agent.shell(f"cat {PROGRESS} README.md"), agent.shell("ls"), agent.shell("make")):
        assert denied(refused, "reset.restore-first")
    assert denied(restore(agent, difference="try again more carefully"), "reset.restore-first")
    assert save(agent).states["reset"] == "restoring"
    assert "Skip blank lines" in restore(agent).to_user and agent.read().allowed


def test_another_session_takes_the_task_up_by_naming_it(original):
    saved(original).end()
    other = original.agent()
    assert quiet(other.write("docs/notes.md")) and quiet(other.compact())
    assert not restore(other).allowed and not restore(other, task="columns").allowed
    assert restore(other, task="rows").states["reset"] == "guarded"
    assert denied(resize(other, 300, 4000), E010)


def test_several_matching_tasks_are_listed(world):
    save(world.agent()), save(world.agent(), task="columns")
    assert "task=columns" in restore(world.agent(), change="import").to_agent


def test_a_file_from_elsewhere_is_restored_and_its_error_recognised(original):
    original.put(PROGRESS, BY_HAND.replace("\n", "\r\n").encode("gbk"))
    agent = original.agent()
    assert "换解析库" in restore(agent, change="import", task="rows").to_agent
    assert agent.write("src/util.py").allowed and fail(agent).allowed
    assert denied(agent.write("docs/notes.md"), E010)


def test_a_file_edited_by_hand_is_read_back(world):
    agent = saved(world)
    world.put(PROGRESS, BY_HAND)
    briefing = agent.compact().to_agent
    assert "换解析库" in briefing and "末尾有空行" in briefing and "Raise the buffer size" in briefing
    assert world.get(PROGRESS) == BY_HAND


def test_a_damaged_file_is_reported_and_left(world):
    agent = saved(world)
    world.put(PROGRESS, "## Goal\nonly this\n")
    assert "rows-PROGRESS.md" in agent.compact().to_user and restore(agent).allowed
    assert world.get(PROGRESS) == "## Goal\nonly this\n"


def test_only_the_failing_calls_success_closes(world):
    agent = restored(world)
    fail(agent, "make docs", "OSError: no pandoc")
    assert agent.shell("make docs").states["reset"] == "guarded"
    assert agent.shell(CHECK).states["reset"] == "working"
    assert quiet(agent.compact()) and resize(agent, 300, 4000).allowed and not world.engine.status()["progress"]


def test_closing_asks_the_user_while_the_failure_stands(world):
    agent = restored(world)
    assert denied(agent.act("progress_close", note=" "), "reset.progress")
    assert asked(agent.act("progress_close", note="The file format was dropped"), E010)
    agent.user("yes")
    assert agent.act("progress_close", note="The file format was dropped").states["reset"] == "working"
    assert fail(agent).allowed


def test_closing_is_free_without_a_failure_but_is_no_way_round_a_save(original):
    agent = original.agent()
    agent.tokens(60_000)
    assert denied(agent.act("progress_close", note="Done"), "reset.progress")
    save(agent)
    assert agent.act("progress_close", note="Done").states["reset"] == "working"


def test_setting_aside_frees_the_session_and_keeps_the_task(original):
    agent = restored(original)
    assert agent.user("set it aside").states["reset"] == "working" and resize(agent, 300, 4000).allowed
    assert restore(agent, task="rows").states["reset"] == "guarded"


def test_without_a_workspace_the_store_has_the_file():
    with Engine(None, store="memory", machines=["reset"]) as engine:
        session = engine.session("s")
        note = {"goal": "Read rows", "excluded": [], "hypothesis": "A blank line", "next_action": "Skip it"}
        first, second = (session.act("progress_write", note).result["path"] for _ in range(2))
        assert first != second and "A blank line" in engine.document(first)


def test_archiving_moves_the_change_and_closes_its_progress(world):
    def archive(name):
        return CliRunner().invoke(batonpass, ["archive", name, "--workspace", str(world.root)])

    agent = saved(world)
    assert archive("imports").exit_code == 2 and archive("..").exit_code == 2
    assert archive("import").exit_code == 0
    assert world.has(PROGRESS.replace("changes", "archive")) and not world.has("specforge/changes/import")
    assert agent.compact().states["reset"] == "working"
    assert save(agent).result["path"] == PROGRESS
    assert archive("specforge/changes/import/").exit_code == 0 and world.has("specforge/archive/import-2")


def test_the_end_of_a_marathon_closes_the_file(world):
    agent = stuck(world, world.agent().marathon())
    assert save(agent, change="", task="").result["path"] == "specforge/changes/importer/progress/importer-PROGRESS.md"
    assert world.engine.status()["lines"][0]["states"]["reset"] == "saved"
    assert agent.user("terminate").states["reset"] == "working"


def test_a_successor_boots_first_and_then_restores(original):
    agent = saved(original)
    agent.baton()
    [launch] = original.launches(after_minutes=6)
    successor = original.agent().boot(launch["prompt"])
    assert denied(successor.write("src/util.py"), "reset.restore-first")
    assert restore(successor).allowed and denied(resize(successor, 300, 4000), E010)


@pytest.mark.parametrize(
    ("name", "args"),
    [
        ("progress_write", {"goal": "Read rows", "excluded": [], "hypothesis": "A blank line", "next_action": "Skip"}),
        ("progress_restore", {"approach": "Skip blank lines", "difference": "It changes read()"}),
        ("progress_close", {"note": "Solved"}),
    ],
)
def test_the_file_is_not_a_subagents_to_write_restore_or_close(world, name, args):
    refusal = saved(world).send("action", agent="scout", name=name, args=args)
    assert refusal.verdict == "deny" and "main agent" in refusal.to_agent
    assert refusal.states["reset"] == "saved" and len(progress_files(world)) == 1


def test_a_closed_task_leaves_none_of_its_records(make_world):
    store, of_a_task = MemoryStore(), {"declared", "excluded", "failed", "progress", "reset", "tried"}

    def kinds():
        [scope] = store.scopes()
        return {name.partition("/")[0] for name, _ in store.transact(scope, lambda snapshot: (None, snapshot.scan("")))}

    agent = restored(make_world(store=store, git=False, machines=["reset"]))
    assert declare(agent).allowed and of_a_task <= kinds()
    assert agent.shell(CHECK).states["reset"] == "working" and not of_a_task & kinds()
