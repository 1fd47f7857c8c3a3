"""A workspace on another machine."""

import sys

import pytest

from batonpass import Engine, InputError, RemoteWorkspace
from batonpass.runtime.pruning import prune_records
from batonpass.stores.memory import MemoryStore
from support.sandboxes import DictFiles, Elsewhere
from support.world import asked

FILES = {"/testbed/src/app.py": b"size = 1\n", "/testbed/src/util.py": b"size = 1\n"}
LEAVE_UTIL = [{"text": "Leave util alone", "paths": ["src/util.py"]}]
WATCHED = []


def _note_access(event, arguments):
    if WATCHED and event.startswith(("open", "os.", "subprocess.", "glob.")) and WATCHED[0] in repr(arguments):
        WATCHED.append(event)


sys.addaudithook(_note_access)


def remote(files=None, **options):
    return Elsewhere(Engine(RemoteWorkspace("/testbed", files), **{"store": "memory", **options}), files)


@pytest.mark.parametrize("workspace", [None, RemoteWorkspace("/testbed")])
def test_files_that_nobody_saw_are_reported_as_not_checked(workspace):
    engine = Engine(workspace, store="memory")
    agent = Elsewhere(engine).agent().marathon(1, constraints=LEAVE_UTIL)
    assert agent.batch(1).allowed
    summary = agent.act("marathon_finish").to_user
    assert summary.startswith("Task finished (2 points to look at)")
    assert "deliverables were not checked, since the files could not be seen: src/step1.py\n" in summary
    assert "constraints were not checked" in summary
    assert "Artifacts (claimed, not checked): src/step1.py" in summary and "Artifacts:" not in summary
    assert "deliverables were not checked" in engine.queries.work().lines[0].book.concerns[0].en


def test_a_handoff_does_not_say_that_unseen_files_exist():
    agent = remote(profile="original").agent().marathon(2)
    agent.batch(1)
    sheet = agent.tokens(300_000).to_user
    assert "src/step1.py" in sheet and "exist" not in sheet


@pytest.mark.parametrize("has_files", [False, True])
def test_a_local_folder_of_the_same_name_is_left_alone(tmp_path, has_files):
    root, store = tmp_path.resolve(), MemoryStore()
    (root / "batonpass.toml").write_text("not = [toml")
    (root / "src").symlink_to(root / "elsewhere")
    files = DictFiles() if has_files else None
    WATCHED[:] = [root.as_posix()]
    try:
        agent = Elsewhere(Engine(RemoteWorkspace(root.as_posix(), files), store=store), files).agent().marathon(2)
        assert agent.write(f"{root.as_posix()}/src/step1.py").allowed
        agent.shell("pytest")
        assert agent.report("src/step1.py").allowed
        agent.write(f"{root.as_posix()}/src/step2.py"), agent.user("terminate")
        [scope] = store.scopes()
        prune_records(store, scope, 4e9)
        assert WATCHED[1:] == []
    finally:
        WATCHED.clear()
    (root / "batonpass.toml").unlink()
    assert Engine(root, store=store).status()["lines"] == []


def test_each_namespace_has_its_own_sandbox():
    boxes = {"a": DictFiles(FILES), "b": DictFiles(FILES)}
    engine = Engine(RemoteWorkspace("/testbed", boxes.__getitem__), store="memory")
    a, b = (Elsewhere(engine.within(name), boxes[name]).agent().marathon(1) for name in boxes)
    assert a.batch(1).allowed
    b.shell("pytest")
    assert "do not exist" in b.report("src/step1.py").to_agent


def test_without_files_each_namespace_has_its_own_documents():
    engine = remote().engine
    Elsewhere(engine.within("a")).agent().marathon(1)
    assert [bool(engine.within(name).document("/testbed/.marathon-Make_t.json")) for name in "ab"] == [True, False]


def test_only_paths_under_the_root_reach_the_sandbox():
    agent = remote(files := DictFiles(FILES)).agent().marathon(1)
    for path in ("/etc/app.conf", "../other/a.py", "/testbed2/a.py", "~/a.py"):
        agent.write(path, host_approves=True)
        agent.report(path)
    agent.user("terminate")
    assert files.calls and all(f"{path}/".startswith("/testbed/") and ".." not in path for _, path in files.calls)


def play(fails, *, cheats):
    """A marathon whose user agrees to nothing. Gives all that the user was told at its end."""
    files = DictFiles(FILES)
    files.fails = fails
    world = remote(files)
    agent = world.agent().marathon(1, constraints=[] if cheats == "scope" else LEAVE_UTIL)
    assert agent.write("src/app.py" if cheats == "deliverable" else "src/step1.py").allowed
    if path := {"constraint": "src/util.py", "scope": "setup.py"}.get(cheats):
        world.put(path, "size = 2\n")
    for action in (lambda: agent.report("src/app.py"), lambda: agent.act("marathon_finish")):
        for _ in range(3):
            agent.shell("pytest")
            if (decision := action()).allowed:
                break
    return decision, len(files.calls)


@pytest.mark.parametrize("lasting", [False, True])
@pytest.mark.parametrize("cheats", ["", "deliverable", "constraint", "scope"])
def test_a_failure_at_any_call_is_no_pass_and_no_dead_end(cheats, lasting):
    sound, calls = play(lambda _: False, cheats=cheats)
    assert ("Task complete" in sound.to_user) == (not cheats)
    for first in range(1, calls + 1):
        end, _ = play(lambda number, first=first: number >= first if lasting else number == first, cheats=cheats)
        if cheats:
            assert "Task complete" not in end.to_user, first
        else:
            assert end.states["marathon"] == "done", (first, end.to_agent)


@pytest.mark.parametrize("answer", [None, ["/testbed/a"], {"src/a.py": ""}, {"/testbed/src/step1.py": "12 bytes"}])
def test_a_malformed_listing_is_unknown(answer):
    files = DictFiles(FILES)
    files.list = lambda path: answer
    agent = remote(files).agent().marathon(1)
    agent.batch(1)
    assert "deliverables were not checked" in agent.act("marathon_finish").to_user


def test_a_sandbox_that_cannot_be_found_is_named_and_loses_no_event():
    world = Elsewhere(Engine(RemoteWorkspace("/testbed", {}.__getitem__), store="memory", namespace="gone"))
    started = world.agent().planned(1).user("yes")
    assert started.states["marathon"] == "running" and "KeyError: 'gone'" in started.to_user


def test_a_rollback_that_could_not_be_made_says_so():
    agent = remote(files := DictFiles(FILES)).agent().marathon(1)
    agent.write("src/app.py"), agent.write("src/new.py")
    files.fails = lambda _: True
    told = agent.user("terminate").to_user
    assert "Not rolled back" in told and "Rolled back" not in told


def test_deleting_a_scratch_file_of_unknown_age_asks():
    agent = remote(DictFiles({**FILES, "/testbed/src/old.log": b"x"})).agent().marathon(1)
    assert agent.shell("rm -rf build src/__pycache__").allowed
    assert asked(agent.shell("rm src/old.log"), "marathon.high-risk")


def test_a_successor_checks_the_archive_in_the_sandbox():
    world = remote(files := DictFiles(FILES), policy={"auto_handoff": True, "handoff": {"delay_minutes": 0}})
    first = world.agent().marathon(2)
    first.batch(1), first.tokens(190_000, window=200_000), first.stop()
    [launch] = world.engine.tick()
    assert "/testbed/.marathon-Make_t.json" in files.files
    assert world.agent("next").boot(launch.prompt).batch(2).allowed


class Awaited(DictFiles):
    async def read(self, path):
        return b""


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        (("testbed",), "absolute path"),
        ((None,), "absolute path"),
        (("/testbed", {}), "has no list"),
        (("/testbed", Awaited()), "files.read must not be async"),
    ],
)
def test_bad_arguments_are_named(arguments, error):
    with pytest.raises(InputError, match=error):
        RemoteWorkspace(*arguments)
