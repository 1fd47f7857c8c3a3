"""A rollback on a real folder costs nobody anything. The commands here are harmless, and really run."""

import os
import random
import re
import stat
import subprocess
from base64 import b64encode

import pytest

from batonpass.engine.codec import Record
from batonpass.engine.records import key
from batonpass.engine.store import Commit
from batonpass.engine.text import md5
from batonpass.runtime.workspaces import entries
from batonpass.runtime.workspaces.disk import DiskWorkspace
from support.world import FILES

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs links, modes and a POSIX shell")


@pytest.fixture
def folder(make_world):
    return make_world(machines=["marathon"], git=False)


@pytest.fixture
def repository(make_world):
    return make_world(machines=["marathon"])


def sh(world, command):
    subprocess.run(command, shell=True, cwd=world.root, capture_output=True, stdin=subprocess.DEVNULL)


def really(agent, *commands):
    for command in commands:
        assert agent.shell(command, host_approves=True, effect=lambda c=command: sh(agent.world, c)).verdict != "deny"


def snapshot(root):
    found = {}
    for top, folders, files in os.walk(root):
        folders[:] = [name for name in folders if name not in (".git", ".batonpass")]
        for name in (name for name in (*folders, *files) if not name.startswith(".marathon-")):
            full = os.path.join(top, name)
            mode = os.lstat(full).st_mode
            content = os.readlink(full) if stat.S_ISLNK(mode) else None
            if stat.S_ISREG(mode):
                with open(full, "rb") as file:
                    content = file.read()
            found[os.path.relpath(full, root)] = (stat.filemode(mode), content)
    return found


def left_by(decision):
    lists = re.findall(r"^(?:Not rolled back|Left too), [^:]*: (.*)\.$", decision.to_user, re.MULTILINE)
    return {path for paths in lists for path in paths.split("; ")}


def store_rows(world, rows):
    site = world.engine._parts.context
    site.store.transact(site.scope, lambda _: (Commit(rows), None))


def stored(world, prefix):
    site = world.engine._parts.context
    return dict(site.store.transact(site.scope, lambda snapshot: (None, snapshot.scan(prefix))))


SETUP = """
mkdir -p src/pkg/deep src/empty; echo a > src/pkg/a.py; echo b > src/pkg/deep/b.py; echo s > src/secret
chmod 600 src/secret; chmod 750 src/pkg; chmod 755 src/pkg/a.py; ln -s app.py src/link; ln -s pkg src/door
ln -s nowhere src/dangling; echo h > src/hard; ln src/hard docs/hard
"""
UNDONE = [
    ["ln -s app.py src/new"],
    ["ln -sf app.py src/util.py"],
    ["ln -sf util.py src/link"],
    ["ln -sfn empty src/door"],
    ["sed -i s/1/2/ src/link"],
    ["echo more >> src/link"],
    ["echo more > src/dangling"],
    ["echo more >> src/door/a.py"],
    ["sed -i s/a/b/ src/*/a.py"],
    ["mv src/secret src/link"],
    ["cp src/secret src/link"],
    ["rm src/link src/door src/dangling"],
    ["mv src/secret src/app.py"],
    ["cp src/pkg/a.py src/secret"],
    ["mv src/secret src/x", "mv src/x src/y", "mv src/app.py src/secret", "mv src/y src/app.py"],
    ["mv src/pkg src/moved"],
    ["mv src/pkg src/empty"],
    ["mkdir -p src/a/b && mv src/pkg src/a/b"],
    ["cp -r src/pkg src/copy"],
    ["rm -r src"],
    ["rm -r src/pkg", "echo file > src/pkg"],
    ["mv src/pkg src/moved", "ln -s moved src/pkg", "echo more >> src/pkg/a.py"],
    ["rm src/app.py", "mkdir src/app.py", "touch src/app.py/inner"],
    ["sed -i s/1/2/ src/*.py"],
    ["mv src/*.py src/pkg"],
    ["find src -name '*.py' -delete"],
    ["chmod 644 src/secret"],
    ["chmod -R 700 src"],
    ["chmod 555 src/pkg"],
    ["echo more >> src/hard"],
    ["chmod 600 src/hard"],
    ["mv src/hard src/x"],
    ["ln src/app.py src/x", "echo more >> src/x"],
    ["ln -f src/secret src/app.py"],
    ["gzip src/secret"],
]


@pytest.mark.parametrize("commands", UNDONE, ids="; ".join)
def test_all_is_as_before(folder, commands):
    sh(folder, SETUP)
    before, agent = snapshot(folder.root), folder.agent().marathon(1)
    really(agent, *commands)
    assert snapshot(folder.root) != before
    assert left_by(agent.user("terminate")) == set() and snapshot(folder.root) == before
    assert (folder.root / "src/hard").samefile(folder.root / "docs/hard")
    assert (folder.root / "src/app.py").stat().st_nlink == 1


@pytest.mark.parametrize(
    ("steps", "left"),
    [
        (["mv src/app.py src/x", "user: echo mine >> src/x"], "src/app.py src/x"),
        (["mv src/app.py src/x", "user: echo mine > src/app.py"], "src/app.py src/x"),
        (["mv src/app.py src/x", "user: echo mine >> src/x", "mv src/x src/y"], "src/app.py src/y"),
        (["echo 2 > src/app.py", "user: echo mine >> src/app.py", "cp src/app.py src/x", "rm src/app.py"],
         "src/app.py src/x"),
        (["mv docs src/d", "user: touch src/d/mine"], "docs docs/notes.md src/d src/d/notes.md"),
        (["echo 2 > src/app.py", "user: chmod 600 src/app.py"], "src/app.py"),
        (["rm docs/notes.md", "user: rmdir docs; ln -s src docs"], "docs/notes.md"),
        (["rm docs/notes.md", "user: rmdir docs"], "docs/notes.md"),
        (["user: ln src/app.py ../elsewhere", "echo more >> src/app.py"], "src/app.py"),
    ],
)  # fmt: skip
def test_what_cannot_go_back_whole_stays_whole(folder, steps, left):
    agent = folder.agent().marathon(1)
    for step in steps:
        sh(folder, step.removeprefix("user: ")) if step.startswith("user: ") else really(agent, step)
    at_the_end = snapshot(folder.root)
    assert left_by(agent.user("terminate")) == set(left.split()) and snapshot(folder.root) == at_the_end


def test_a_new_folder_stays_for_the_users_file_but_not_for_a_cache(folder):
    agent = folder.agent().marathon(1)
    agent.write("src/one/a.py"), agent.write("src/two/a.py")
    folder.put("src/one/mine", ""), folder.put("src/two/__pycache__/a.pyc", "")
    assert left_by(agent.user("terminate")) == {"src/one"}
    assert os.listdir(folder.root / "src/one") == ["mine"] and not folder.has("src/two")


def test_a_deleted_file_comes_back_though_its_neighbour_cannot(folder):
    folder.put("src/node_modules/x.js", "")
    agent = folder.agent().marathon(1)
    really(agent, "rm -r src")
    assert left_by(agent.user("terminate")) == {"src/node_modules"} and folder.get("src/app.py") == FILES["src/app.py"]


def test_a_call_without_a_result_has_its_changes_listed(folder):
    agent = folder.agent().marathon(1)
    agent.write("src/util.py")
    agent.send("tool_call", call="never", kind="shell", command="rm src/util.py")
    agent.send("tool_call", call="cut", kind="shell", command="cp -r docs src/d"), sh(folder, "cp -r docs src/d")
    assert left_by(agent.user("terminate")) == {"src/d", "src/d/notes.md"}
    assert folder.get("src/util.py") == FILES["src/util.py"]


def test_a_folder_too_large_to_list_is_named_and_its_move_stays(folder, monkeypatch):
    monkeypatch.setattr(entries, "MAX_MATCHES", 2)
    agent = folder.agent().marathon(1)
    really(agent, "mv src lib")
    assert left_by(agent.user("terminate")) >= {"src", "lib"} and folder.has("lib/app.py") and not folder.has("src")


def test_what_is_replaced_is_kept_from_other_users(folder):
    agent = folder.agent().marathon(1)
    really(agent, "echo ours > src/app.py", "chmod 600 src/app.py")
    agent.user("terminate")
    (kept,) = folder.root.glob(".batonpass/rolled-back/*/src/app.py")
    assert kept.read_text() == "ours\n" and [stat.S_IMODE(p.stat().st_mode) for p in (kept, kept.parent)] == [
        0o600,
        0o700,
    ]


def test_a_name_that_is_no_text_is_restored(make_world, tmp_path):
    world = make_world(machines=["marathon"], git=False, store=tmp_path / "state.sqlite3")
    try:
        world.put(os.fsdecode(b"src/caf\xe9"), "old")
    except OSError:
        pytest.skip("this file system refuses the name")
    before, agent = snapshot(world.root), world.agent().marathon(1)
    really(agent, "mv src lib")
    assert agent.user("terminate").to_user.encode() and snapshot(world.root) == before


@pytest.mark.parametrize("edited", [False, True])
def test_thousands_of_files_are_restored_or_all_listed(folder, edited):
    paths = {f"src/many/f{number}.py" for number in range(1200)}
    for path in paths:
        folder.put(path, f"a {path}\n")
    before, agent = snapshot(folder.root), folder.agent().marathon(1)
    really(agent, "sed -i s/a/b/ src/many/*.py")
    if edited:
        folder.put("src/many/f7.py", "mine")
    ended = agent.user("terminate")
    if edited:
        (saved,) = folder.root.glob(".batonpass/rolled-back/*.txt")
        assert left_by(ended) == paths == set(saved.read_text().split()) and saved.name in ended.to_agent
    else:
        assert snapshot(folder.root) == before


def test_git_starts_no_more_often_for_more_files_and_commits(repository, monkeypatch):
    agent = repository.agent().marathon(2)
    paths = [f"src/f{number}.py" for number in range(12)]
    for path in paths:
        agent.write(path)
    agent.batch(1)
    for path in paths:
        repository.commit(), agent.write(path)
    started, run = [], subprocess.run
    monkeypatch.setattr(
        subprocess, "run", lambda command, **options: started.append(command) or run(command, **options)
    )
    assert left_by(agent.user("terminate")) == set(paths[:-1]) and len(started) < len(paths)


GIT = "git -c user.name=test -c user.email=test@example.com -c protocol.file.allow=always"
NESTED = f"mkdir src/sub; cd src/sub; echo 1 > a; echo 1 > b; git init -q; git add -A; {GIT} commit -qm One"


@pytest.mark.parametrize("then", ["", f"{GIT} submodule add ./src/sub src/sub; git submodule absorbgitdirs"])
def test_a_commit_in_a_nested_repository_protects_its_files(repository, then):
    sh(repository, NESTED), sh(repository, then)
    agent = repository.agent().marathon(1)
    agent.write("src/sub/a", "committed\n"), agent.write("src/sub/b")
    sh(repository, f"cd src/sub; {GIT} commit -qm Two a")
    assert left_by(agent.user("terminate")) == {"src/sub/a"}
    assert (repository.get("src/sub/a"), repository.get("src/sub/b")) == ("committed\n", "1\n")


@pytest.mark.parametrize("where", [".", "src"])
def test_a_repository_made_in_the_batch_protects_its_files(folder, where):
    agent = folder.agent().marathon(1)
    agent.write("src/app.py", "committed\n"), agent.write("src/util.py")
    sh(folder, f"git init -q {where}; cd src; git add app.py; {GIT} commit -qm One")
    assert left_by(agent.user("terminate")) == {"src/app.py"} and folder.get("src/util.py") == FILES["src/util.py"]


def test_a_moved_repository_is_not_torn_apart(repository):
    sh(repository, NESTED)
    agent = repository.agent().marathon(1)
    really(agent, "mv src/sub src/moved")
    assert "src/moved/a" in left_by(agent.user("terminate")) and not repository.has("src/sub")


class Killed(BaseException):
    pass


def failing_at(monkeypatch, step, error):
    """That change of the disk raises instead. Gives a list that then is not empty."""
    steps, raised = iter(range(step, -1000, -1)), []

    def mortal(method):
        def change(*arguments):
            if next(steps) == 0:
                raised.append(error)
                raise error
            method(*arguments)

        return change

    for name in ("place", "move"):
        monkeypatch.setattr(DiskWorkspace, name, mortal(getattr(DiskWorkspace, name)))
    return raised


@pytest.mark.parametrize("error", [Killed, PermissionError])
def test_a_crash_is_finished_later_and_a_failure_leaves_the_move_whole(make_world, monkeypatch, error):
    for step in range(100):
        world = make_world(machines=["marathon"], git=False)
        sh(world, SETUP)
        before, agent = snapshot(world.root), world.agent().marathon(1)
        really(
            agent, "mv src/pkg src/moved && mv src/secret src/pkg && ln -sf hard src/app.py && chmod 600 src/util.py"
        )
        at_the_end = snapshot(world.root)
        with monkeypatch.context() as patch:
            raised = failing_at(patch, step, error)
            try:
                ended = agent.user("terminate")
            except Killed:
                world.restart()
                ended = agent.user("Hello")
        if raised and error is PermissionError:
            assert snapshot(world.root) == at_the_end and "src/moved/a.py" in left_by(ended), step
        else:
            assert snapshot(world.root) == before and not left_by(ended), step
        if not raised:
            break
    assert 10 < step < 99


def test_old_bytes_are_only_in_rows_that_exports_leave_out(folder):
    secret = "API_KEY=MadeUpMadeUp\n"
    folder.put("src/.env", secret)
    agent = folder.agent().marathon(1)
    really(agent, "sed -i s/API/THE/ src/.env"), agent.write("src/new.py")
    site = folder.engine._parts.context
    texts = {row: record.text for row, record in stored(folder, "").items()}
    texts |= {entry.seq: entry.body.text for entry in site.store.journal(site.scope)}
    holding = [row for row, text in texts.items() if "MadeUp" in text or b64encode(secret.encode()).decode() in text]
    assert holding == list(stored(folder, "site/kept/importer/")) != []
    store_rows(folder, dict.fromkeys(holding))  # As after an import.
    assert left_by(agent.user("terminate")) == {"src/.env"} and folder.has("src/.env") and not folder.has("src/new.py")


def test_the_pending_effects_of_format_1_are_finished(folder):
    old, new = md5(FILES["src/app.py"].encode()), md5(b"ours\n")
    touch = f'{{"path":"src/app.py","created":false,"batch":1,"before":"{old}","seen":"{new}"}}'
    agent = folder.agent().marathon(1)
    (folder.root / "src/app.py").chmod(0o640)
    for effect in (
        f'"KeepBytes","line":"importer","path":"src/app.py","digest":"{old}"',
        f'"RollBack","line":"importer","touches":[{touch}],"left":[],"folder":".batonpass/rolled-back/1"',
    ):
        store_rows(folder, {key("site/outbox", "1"): Record(text=f'{{"effect":{{"is":{effect}}},"at":1.0}}')})
        folder.restart(), agent.read()
        if "KeepBytes" in effect:
            folder.put("src/app.py", "ours\n")
    assert snapshot(folder.root)["src/app.py"] == ("-rw-r-----", FILES["src/app.py"].encode())


NAMES = ["a", "b", "c", "d", "d/a", "d/b", "e", "e/a", "e/d"]
COMMANDS = [
    *["echo {n} > {p}", "echo {n} >> {p}", "sed -i s/$/{n}/ {p}", "sed -i s/$/{n}/ {glob}", "touch {p}"],
    *["mv {p} {q}", "mv {p} {q}", "mv {glob} {q}", "cp {p} {q}", "cp -a {p} {q}", "mkdir -p {p}"],
    *["ln -s {name} {q}", "ln -sf {name} {q}", "ln {p} {q}", "ln -f {p} {q}"],
    *["rm {p}", "rm -r {p}", "rm {glob}", "chmod 7{mode} {p}", "chmod -R 7{mode} {p}"],
]
USERS = [
    "echo user{n}. >> {p}",
    "echo user{n}. >> {p}",
    "rm {p}",
    "chmod 7{mode} {p}",
    "mv {p} {q}",
    "ln -s {name} {q}",
]


def differing(one, other):
    return {path for path in one.keys() | other.keys() if one.get(path) != other.get(path)}


@pytest.mark.parametrize("seed", range(int(os.environ.get("ROLLBACK_SEEDS", 60))))
def test_every_path_ends_as_it_was_or_is_listed(folder, seed):
    draw, numbers, story = random.Random(seed), iter(range(1000)), []

    def step(choices):
        p, q = (f"src/{name}" for name in draw.sample(NAMES, 2))
        glob, mode = draw.choice(["src/?", "src/d/*", "src/*/a"]), draw.choice(["00", "40", "55"])
        story.append(
            draw.choice(choices).format(p=p, q=q, n=next(numbers), name=draw.choice(NAMES), glob=glob, mode=mode)
        )
        return story[-1]

    sh(
        folder,
        "mkdir src/d; for f in a b d/a d/b; do echo $f > src/$f; done; " + "; ".join(step(COMMANDS) for _ in "123"),
    )
    agent, now = folder.agent().marathon(1), snapshot(folder.root)
    before, users = {}, set()  # What each path held before the batch first changed it; what the user changed last.
    for _ in range(draw.randint(1, 12)):
        by_user = draw.random() < 0.2
        sh(folder, step(USERS)) if by_user else really(agent, step(COMMANDS))
        story[-1] += " # user" * by_user
        earlier, now = now, snapshot(folder.root)
        changed = differing(earlier, now)
        users = users | changed if by_user else users - changed
        before = before if by_user else {path: earlier.get(path) for path in changed} | before
    left, end = left_by(agent.user("terminate")), snapshot(folder.root)

    assert {path for path, entry in before.items() if end.get(path) != entry} <= left, story
    assert differing(now, end) <= before.keys() - left - users, story
    if not any("# user" in line for line in story):
        assert not left, story
    texts = [b"".join(c for _, c in files.values() if isinstance(c, bytes)) for files in (now, end)]
    assert set(re.findall(rb"user\d+\.", texts[0])) <= set(re.findall(rb"user\d+\.", texts[1])), story
    kept = [entry for top in folder.root.glob(".batonpass/rolled-back/*") for entry in snapshot(top).items()]
    replaced = (path for path in differing(now, end) if path in now and now[path][1] != end.get(path, "--")[1])
    assert all((path, now[path]) in kept for path in replaced if now[path][1] is not None), story


@pytest.mark.parametrize(
    ("moves", "delete"),
    [
        (["mv src/mine.py src/new.py"], "rm src/new.py"),
        (["mv src/mine.py src/a.py", "mv src/a.py src/b.py", "echo more >> src/b.py"], "rm src/b.py"),
        (["mv src/drafts src/new"], "rm -rf src/new"),
        (["mv src/mine.py src/app.py"], "git checkout -- src/app.py"),
        (["mv src/mine.py src/mine.tmp"], "rm src/mine.tmp"),
        (["mv src/drafts build"], "rm -rf build"),
        (["mkdir src/.cache", "mv src/mine.py src/.cache"], "rm -r src/.cache"),
        (["mv src/mine.py ../parked.py"], "rm ../parked.py"),
    ],
)
def test_a_new_name_does_not_make_the_users_file_free_to_delete(repository, moves, delete):
    repository.put("src/mine.py", "mine\n"), repository.put("src/drafts/one.md", "mine too\n")
    agent = repository.agent().marathon(1)
    really(agent, *moves)
    assert agent.shell(delete).verdict == "ask"


def test_its_own_file_is_free_to_delete_under_any_name(repository):
    agent = repository.agent().marathon(1)
    really(agent, "echo 1 > src/a.py", "mv src/a.py src/b.py")
    assert agent.shell("rm src/b.py").allowed


def test_what_a_nested_repository_tracks_is_not_free_to_delete(repository):
    sh(repository, NESTED.replace("echo 1 > b", "mkdir _build; echo 1 > _build/b"))
    assert repository.agent().marathon(1).shell("rm -rf src/sub/_build").verdict == "ask"


@pytest.mark.parametrize(
    "commands",
    [
        ["echo agent >> src/app.py", "git add src/app.py"],
        ["git mv src/app.py src/main.py"],
        ["git mv src/new.py src/newer.py"],
        ["echo agent >> src/new.py && git add src/new.py"],
    ],
)
def test_what_the_user_had_staged_is_staged_again(repository, commands):
    sh(repository, "echo staged >> src/app.py; echo new > src/new.py; git add src; echo unstaged >> src/app.py")
    agent, index = repository.agent().marathon(1), ["git", "ls-files", "--stage"]
    before = subprocess.check_output(index, cwd=repository.root), snapshot(repository.root)
    really(agent, *commands)
    agent.user("terminate")
    assert (subprocess.check_output(index, cwd=repository.root), snapshot(repository.root)) == before


@pytest.mark.parametrize("path", ["src/app.py", "src/new.py"])
def test_the_batchs_change_is_unstaged_whoever_staged_it(repository, path):
    agent = repository.agent().marathon(1)
    really(agent, f"echo agent >> {path}"), sh(repository, f"git add {path}"), really(agent, "git add src/util.py")
    agent.user("terminate")
    assert subprocess.check_output(["git", "status", "--porcelain"], cwd=repository.root) == b""


def test_what_a_call_writes_beside_a_move_is_still_its_own(repository):
    agent = repository.agent().marathon(1)
    really(agent, "mv src/util.py src/u.py && rm -rf src/__pycache__ && echo 1 > src/mine && echo 1 > ../log.txt")
    assert all(agent.shell(f"rm -r {path}").allowed for path in ("src/__pycache__", "src/mine", "../log.txt"))


def test_a_folder_moves_back_with_its_caches(folder):
    sh(folder, "mkdir -p src/p/.cache src/p/deep/.cache; cd src/p; touch a .cache/k deep/b deep/.cache/j")
    agent, before = folder.agent().marathon(1), snapshot(folder.root)
    really(agent, "mv src/p src/q")
    agent.user("terminate")
    assert snapshot(folder.root) == before


@pytest.mark.parametrize(
    ("command", "unseen"),
    [
        ('for f in src/*pp.py; do mv "$f" "${f%.py}.md"; done', "src/app.md"),
        ("sed -i.bak s/a/b/ src/app.py", "src/app.py.bak"),
        ("echo 'touch src/made' > ../make.sh; sh ../make.sh", "src/made"),
    ],
)
def test_what_no_call_named_is_listed(repository, command, unseen):
    agent = repository.agent().marathon(1)
    really(agent, command)
    assert f"left as it is: {unseen}." in agent.user("terminate").to_user and repository.has(unseen)
