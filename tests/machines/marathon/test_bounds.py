"""Scope, constraints and risk."""

import pytest

from batonpass.analysis.shell.model import Hazard
from batonpass.harness import explain
from batonpass.machines.marathon import messages
from batonpass.runtime.workspaces.disk import DiskWorkspace
from support.relay import archive, modes
from support.world import asked, denied, quiet, rules


@pytest.mark.parametrize(
    ("scope", "inside", "outside"),
    [
        ("src", "src/deep/new.py", "src2/new.py"),
        ("./src/", "docs/../src/app.py", "src/../README.md"),
        ("src/app.py", "src/app.py", "src/util.py"),
        ("src/*.py", "src/new.py", "src/new.txt"),
        ("我的 文档", "我的 文档/第 1 章.md", "我的/第 1 章.md"),
        ("package.json", "package-lock.json", "Cargo.lock"),
    ],
)
def test_a_write_outside_the_scope_asks(folder, scope, inside, outside):
    agent = folder.agent().marathon(scope=[scope])
    assert quiet(agent.write(inside))
    question = agent.write(outside)
    assert asked(question, "marathon.scope") and outside.removeprefix("src/../") in question.to_user


def test_paths_are_resolved_first(folder):
    (folder.root / "src/link").symlink_to(folder.root / "docs")
    (folder.root / "alias").symlink_to(folder.root / "src")
    agent = folder.agent().marathon(scope=[str(folder.root / "alias")])
    assert quiet(agent.write("src/app.py")) and quiet(agent.shell("touch new.py", cwd="src"))
    assert asked(agent.write("src/link/notes.md"), "marathon.scope")
    assert asked(agent.shell("cd docs && touch new.md"), "marathon.scope")
    assert asked(agent.write("docs/notes.md", agent="scout"), "marathon.scope")


def test_the_temp_folder_and_the_scopes_parents_are_free(folder):
    agent = folder.agent().marathon(scope=["out/tables"])
    assert quiet(agent.shell("echo x > /tmp/scratch.txt")) and quiet(agent.shell("mkdir -p out"))
    assert asked(agent.shell("mkdir other"), "marathon.scope") and asked(agent.write("out"), "marathon.scope")


@pytest.mark.parametrize("by_host", [False, True])
def test_approval_adds_that_path_only(folder, by_host):
    agent = folder.agent().marathon()
    agent.write("docs/notes.md", "new\n", host_approves=by_host)
    if not by_host:
        agent.user("yes")
        assert quiet(agent.write("docs/notes.md", "new\n"))
    assert quiet(agent.write("docs/notes.md", "newer\n"))
    assert denied(folder.agent().write("docs/notes.md"), "handoff.lock")
    agent.batch(1)
    assert archive(folder)["scope"] == ["src", "docs/notes.md"]
    assert asked(agent.write("docs/other.md"), "marathon.scope")


@pytest.mark.parametrize(
    "reply", ["allow it once", "Yes, just this once.", "ok but only this time", "只此一次", "可以，就这一次"]
)
def test_a_yes_for_once_adds_nothing_to_the_scope(folder, reply):
    agent = folder.agent().marathon()
    assert "just this once" in agent.write("docs/notes.md", "new\n").to_user
    assert "(write docs/notes.md)" in agent.user(reply).to_agent
    assert quiet(agent.write("docs/notes.md", "new\n"))
    assert asked(agent.write("docs/notes.md", "newer\n"), "marathon.scope")


@pytest.mark.parametrize(
    "reply",
    ["not this time", "ok thanks this time", "no, not even once", "don't allow it once", "once?", "不行，就这一次"],
)
def test_once_does_not_turn_a_no_into_a_yes(folder, reply):
    agent = folder.agent().marathon()
    agent.shell("git push"), agent.user(reply), agent.user("go on with the rest of the batches")
    assert not agent.shell("git push").allowed


def test_a_warning_adds_nothing_to_the_scope(make_world):
    agent = make_world(policy=modes(marathon__scope="warn"), git=False).agent().marathon()
    for _ in range(2):
        write = agent.write("docs/notes.md")
        assert write.allowed and rules(write, "warn") == {"marathon.scope"}


def test_a_constraint_denies_its_paths_and_commands(folder):
    constraints = [
        "Be brief",
        {"text": "Leave the vendor code", "paths": ["./src/lib/vendor"]},
        {"text": "No new packages", "commands": ["pip install"]},
    ]
    agent = folder.agent().marathon(constraints=constraints)
    for refused in (agent.write("src/lib/vendor/a.py"), agent.shell("rm -r src/lib")):
        assert denied(refused, "marathon.constraint") and "Leave the vendor code" in refused.to_agent
    assert "No new packages" in agent.shell("cd src && /usr/bin/pip -q install six").to_agent
    harmless = ("pip list", "npm install", "cat src/lib/vendor/a.py", "mkdir -p src/lib", "echo pip install")
    assert all(quiet(agent.shell(command)) for command in harmless)


@pytest.mark.parametrize(
    ("command", "why"),
    [
        ("rm src/app.py", "deletes files (src/app.py)"),
        ("git push", "git history"),
        ("git restore src/app.py", "throws away changes"),
        ("mv src/app.toml src/old.toml", "moves a config"),
        ("git config --global user.name x", "global settings"),
        ("sed -i s/a/b/ docs/*.md", "many files"),
        ("echo x > batonpass.toml", "policy or hooks"),
        ("echo x > .claude/settings.json", "policy or hooks"),
    ],
)
def test_a_risky_call_asks_only_in_a_marathon(folder, command, why):
    assert quiet(folder.agent().shell(command))
    question = folder.agent().marathon(high_risk=[command]).shell(command)
    assert asked(question, "marathon.high-risk") and why in question.to_user


def test_a_bulk_edit_inside_the_scope_is_not_risky(folder):
    assert quiet(folder.agent().marathon().shell("sed -i s/a/b/ src/*.py"))


def test_approving_a_bulk_edit_does_not_open_its_folder(folder):
    agent = folder.agent().marathon()
    agent.shell("sed -i s/a/b/ docs/*.md", host_approves=True)
    assert asked(agent.write("docs/notes.md"), "marathon.scope")


@pytest.mark.parametrize("by_host", [False, True])
def test_a_yes_to_a_risky_call_is_for_that_call_alone(world, by_host):
    agent = world.agent().marathon(1)
    question = agent.shell("rm README.md", host_approves=by_host, effect=(world.root / "README.md").unlink)
    assert asked(question, "marathon.scope") and "adds" not in question.to_user
    if not by_host:
        agent.user("yes")
        assert agent.shell("rm README.md", effect=(world.root / "README.md").unlink).allowed
    assert "adds README.md to the scope" in agent.write("README.md").to_user
    agent.user("no"), agent.batch(1), agent.shell("pytest")
    assert agent.act("marathon_finish").states["marathon"] == "done"


def test_a_change_after_the_one_that_was_allowed_meets_the_last_gate(world):
    agent = world.agent().marathon(1)
    agent.shell("rm README.md", host_approves=True, effect=(world.root / "README.md").unlink)
    world.put("README.md", "by a script\n")
    agent.batch(1), agent.shell("pytest")
    assert asked(agent.act("marathon_finish"), "marathon.gates")


@pytest.mark.parametrize(
    ("item", "risky", "harmless"),
    [
        ("./go.sh live", "./go.sh live", "./go.sh trial"),
        ("./go.sh live", "cd . && bash -x go.sh --now live | tail", "cat go.sh live"),
        ("pytest && ./go.sh | tee /tmp/log", "./go.sh", "pytest"),
        ("Go live: ./go.sh live (cannot be undone)", "./go.sh live", "go test"),
        ("上线：./go.sh live（不可撤销）", "./go.sh live", "./go.sh"),
        ("Rename with `mv src/app.py src/main.py`", "mv ./src/app.py ./src/main.py", "mv src/util.py src/main.py"),
        ("echo 2 > src/version", "echo 2 > src/version", "echo 2"),
        ("python scripts/purge.py", "uv run --with x python3 -u scripts/purge.py", "cat scripts/purge.py"),
        ("python scripts/purge.py", "python -m scripts.purge", "python scripts/other.py"),
        ("uv run python scripts/purge.py", "cd scripts && ./purge.py", "uv run pytest"),
        ("python -m alembic upgrade head", ".venv/bin/alembic upgrade head", "alembic history"),
        ("npm run build && ./a.sh; ./b.sh", "./a.sh", "npm run build"),
        ("Run make sync on the live host", "make sync", "make"),
        ("Rebuild the index with ./reindex.sh against production", "./reindex.sh", "chmod +x src/reindex.sh"),
        ("运行 ./sync.sh 同步", "./sync.sh", "cat sync.sh"),
        ("1. ./go.sh.", "./go.sh", "./stop.sh"),
        ("Run migrate.py with --apply", "python migrate.py --apply", "python migrate.py --dry-run"),
        ("cat src/keys", "cat src/keys", "cat src/app.py"),
        ("rm -rf build", "rm -rf build", "rm -rf dist"),
    ],
)
def test_what_the_card_lists_asks_whatever_its_class(world, item, risky, harmless):
    agent = world.agent().marathon(high_risk=["none", item])
    assert quiet(agent.shell(harmless))
    question = agent.shell(risky)
    assert asked(question, "marathon.high-risk") and "the card lists it" in question.to_user


@pytest.mark.parametrize(
    ("item", "harmless"),
    [
        ("git 推送到 main", "git status"),
        ("Run pytest against the production database", "pytest"),
        ("delete src/old.py", "uv run ruff check src/old.py"),
        ("Edit manage.py", "python manage.py test"),
        ("python run.py", "uv run pytest"),
        ("Delete ./build", "python -m build"),
        ("source .venv/bin/activate && python manage.py migrate", "source .venv/bin/activate && pytest"),
        ("git fetch && git add -A && git push", "git fetch && git add -A"),
        ("./build.sh && ./ship.sh", "./build.sh"),
    ],
)
def test_what_an_item_only_mentions_does_not_ask(folder, item, harmless):
    assert quiet(folder.agent().marathon(high_risk=[item]).shell(harmless))


def test_a_listed_tool_asks(folder):
    agent = folder.agent().marathon(high_risk=["send_invoices to all customers"])
    assert asked(agent.tool("other", name="send_invoices", input={"to": "all"}), "marathon.high-risk")
    assert quiet(agent.tool("other", name="list_invoices"))


@pytest.mark.parametrize("listed", [["git push"], []])
def test_a_card_with_risky_operations_says_how_to_allow_them_ahead(folder, listed):
    agent = folder.agent()
    agent.user("marathon: tidy up")
    assert ("approve the risky steps" in agent.plan(high_risk=listed).to_user) is bool(listed)


@pytest.mark.parametrize("command", ["./go.sh live", "rm docs/notes.md"])
def test_a_listed_command_that_was_approved_beforehand_runs_once(folder, command):
    agent = folder.agent().marathon(high_risk=[command])
    agent.user("approve the risky steps")
    assert quiet(agent.shell(command)) and asked(agent.shell(command), "marathon.high-risk")


@pytest.mark.parametrize("machines", [None, ["ledger"]])
def test_a_declared_tool_is_held_in_any_session(make_world, machines):
    agent = make_world(git=False, machines=machines, tools={"deploy": "risky", "wipe": "forbidden"}).agent()
    assert asked(agent.tool("other", name="deploy"), "engine.declared-tool")
    agent.user("yes")
    assert quiet(agent.tool("other", name="deploy")) and not agent.tool("other", name="deploy").allowed
    assert denied(agent.tool("other", name="wipe"), "engine.declared-tool")


@pytest.mark.parametrize("ignores_case", [False, True])
def test_paths_compare_as_the_file_system_does(make_world, monkeypatch, ignores_case):
    monkeypatch.setattr(DiskWorkspace, "ignores_case", lambda _: ignores_case)
    world = make_world(git=False)
    agent = world.agent().marathon(scope=["src", "*.toml"], constraints=[{"text": "Keep", "paths": ["src/*.sql"]}])
    found = [rules(agent.shell(f"touch {path}")) for path in ("src/A.SQL", "SRC/new.py", "BatonPass.toml")]
    if ignores_case:
        assert found == [{"marathon.constraint"}, set(), {"marathon.high-risk"}]
        assert denied(agent.shell(f"touch {str(world.root).upper()}/src/a.sql"), "marathon.constraint")
    else:
        assert found == [set(), {"marathon.scope"}, set()]


def test_two_names_that_differ_in_case_do_not_make_a_file_system_ignore_it(tmp_path):
    (tmp_path / "a").write_text("small"), (tmp_path / "A").write_text("large")
    assert DiskWorkspace(str(tmp_path)).ignores_case() == ((tmp_path / "a").read_text() == "large")


def test_a_declared_tool_keeps_its_class(make_world):
    agent = make_world(git=False, tools={"deploy": "risky", "wipe": "forbidden"}).agent().marathon()
    assert "known to be dangerous" in agent.tool("other", name="deploy").to_user
    assert denied(agent.tool("other", name="wipe"), "marathon.forbidden")
    assert quiet(agent.tool("other", name="unheard_of"))


@pytest.mark.parametrize("command", ["rm -rf /", "rm -rf .", "git push --force origin main", "mkfs.ext4 /dev/sda1"])
def test_a_forbidden_call_is_beyond_asking(folder, command):
    assert quiet(folder.agent().shell(command))
    agent = folder.agent().marathon(high_risk=[command])
    agent.user("approve the risky steps")
    refused = agent.shell(command)
    assert denied(refused, "marathon.forbidden") and "marathon.high-risk" not in rules(refused)
    assert not refused.to_user


@pytest.mark.parametrize("phrase", ["批准高风险操作", "approve the risky steps"])
def test_the_cards_exact_commands_can_be_approved_once_each(folder, phrase):
    agent = folder.agent().marathon(high_risk=["git push origin work", "Drop the stub: `rm src/util.py`"])
    assert "git push origin work" in agent.user(phrase).to_user
    for other in ("git push origin main", "git push origin work && rm src/app.py", "rm src/app.py"):
        assert asked(agent.shell(other), "marathon.high-risk")
    for command in ("git push  origin work", "rm src/util.py"):
        assert quiet(agent.shell(command))
        assert asked(agent.shell(command), "marathon.high-risk")


def test_risky_steps_cannot_be_approved_before_the_card_is(folder):
    agent = folder.agent().planned(high_risk=["git push"])
    assert agent.user("approve the risky steps").states["marathon"] == "planned"
    agent.user("yes")
    assert asked(agent.shell("git push"), "marathon.high-risk")


def test_a_new_card_takes_the_approvals_back(folder):
    agent = folder.agent().marathon(high_risk=["git push"])
    agent.user("approve the risky steps")
    agent.plan(high_risk=["git push"]), agent.user("yes")
    assert asked(agent.shell("git push"), "marathon.high-risk")


def test_approving_the_risky_steps_answers_the_agents_question(folder):
    agent = folder.agent().marathon(high_risk=["git push"])
    agent.act("ask_user", question="May I push?")
    assert agent.user("approve the risky steps").states["marathon"] == "running"
    assert quiet(agent.shell("git push"))


@pytest.mark.parametrize("profile", ["original", "balanced"])
def test_only_balanced_cleans_up_freely(make_world, profile):
    agent = make_world(profile).agent().marathon()
    agent.write("src/new/draft.py"), agent.write("src/app.py")
    litter = ["rm -rf build", "rm -r src/__pycache__", "rm /tmp/no-such-scratch.txt"]
    for command in (*litter, "rm -r src/new", "rm src/new/*.py", "git restore src/app.py"):
        assert agent.shell(command).verdict == ("allow" if profile == "balanced" else "ask"), command


@pytest.mark.parametrize(
    ("path", "before", "command", "free"),
    [
        ("build/release.sh", "committed", "rm -rf build", False),
        ("build/release.sh", "committed", "rm -rf build/*", False),
        ("build/notes.txt", "untracked", "rm -rf build", False),
        ("build/app.bin", "ignored", "rm -rf build", True),
        ("build/.env", "ignored", "rm build/.env", False),
        ("out/run-3/results.csv", "ignored", "rm -rf out", False),
        ("out/run-3/results.csv", "later", "rm -rf out", True),
        ("target/clone/.git/HEAD", "ignored", "rm -rf target", False),
        ("site/out/results.csv", "ignored", "rm -rf site/out", False),
        ("target/site/jacoco/jacoco.csv", "ignored", "rm -rf target", True),
        ("build/_deps/fmt-src/.git/HEAD", "ignored", "rm -rf build", True),
        ("build/app.o", "untracked", "rm -rf build", True),
        ("build/app.bin", "later", "rm -rf build", True),
        ("node_modules/a/index.js", "untracked", "rm -rf node_modules", True),
        ("node_modules/a/index.js", "committed", "rm -rf node_modules", False),
        ("src/a/__pycache__/b.pyc", "untracked", "find . -name '*.pyc' -delete", True),
        ("src/a/fixture.o", "committed", "find . -name '*.o' -delete", False),
        ("src/data/.cache/answers", "committed", "rm -r src/data", False),
        ("tmp/results.csv", "ignored", "rm -rf tmp", False),
        ("tmp/results.csv", "later", "rm -rf tmp", True),
        ("src/thesis.bak", "ignored", "rm src/thesis.bak", False),
        ("src/thesis.bak", "later", "find . -name '*.bak' -delete", False),
        ("../earlier/data.csv", "untracked", "rm -r ../earlier", False),
        ("../earlier/data.csv", "later", "rm -r ../earlier", True),
    ],
)
def test_cleaning_up_is_free_only_for_what_can_be_made_again(world, path, before, command, free):
    if before != "later":
        world.put(path, "data\n")
    if before == "ignored":
        world.put(".gitignore", path.partition("/")[0] if "src" not in path else "*.bak")
    if before == "committed":
        world.commit()
    agent = world.agent().marathon()
    if before == "later":
        world.put(path, "data\n")
    assert agent.shell(command).verdict == ("allow" if free else "ask")


@pytest.mark.parametrize(
    "command",
    [
        "rm /var/backups/db.bak",
        "rm -rf /home/dev/.gradle",
        "rm -rf /srv/app/__pycache__",
        "rm -r /var/tmp/*",
        "find / -name '*.bak' -delete",
    ],
)
def test_no_name_makes_a_delete_outside_the_workspace_free(world, command):
    assert asked(world.agent().marathon().shell(command), "marathon.high-risk")


def test_a_marathon_may_delete_a_link_that_it_made(world):
    agent = world.agent().marathon()
    agent.shell("ln -s app.py src/main.py", effect=lambda: (world.root / "src/main.py").symlink_to("app.py"))
    assert quiet(agent.shell("rm src/main.py"))


def test_without_a_commit_no_revert_is_free(make_world):
    agent = make_world(git=False).agent().marathon()
    agent.write("src/app.py")
    assert asked(agent.shell("git restore src/app.py"), "marathon.high-risk")


def test_a_step_that_was_approved_beforehand_passes_the_last_gate(world):
    agent = world.agent().marathon(1, high_risk=["rm README.md"])
    agent.user("approve the risky steps")
    assert quiet(agent.shell("rm README.md", effect=(world.root / "README.md").unlink))
    agent.batch(1), agent.shell("pytest")
    assert agent.act("marathon_finish").states["marathon"] == "done"


def test_cleaning_up_never_loses_what_others_wrote(world):
    world.put("src/util.py", "uncommitted\n")
    agent = world.agent().marathon()
    for path in ("src/app.py", "src/util.py", "src/edited.py", "src/shared.py", "src/new/ours.py"):
        agent.write(path)
    for path in ("src/edited.py", "src/shared.py", "src/new/theirs.py"):
        world.put(path, "by the user\n")
    agent.write("src/shared.py")
    doomed = ["src/app.py", "src/edited.py", "src/shared.py", "-r src/new", "$TARGET"]
    for command in ("git restore src/util.py", *(f"rm {path}" for path in doomed)):
        assert asked(agent.shell(command), "marathon.high-risk"), command


def test_a_folder_too_large_to_look_through_is_not_the_marathons_own(make_world):
    world = make_world(git=False)
    agent = world.agent().marathon()
    agent.write("src/new/ours.py")
    for number in range(200):
        world.put(f"src/new/__pycache__/{number}.pyc", "")
    assert asked(agent.shell("rm -r src/new"), "marathon.high-risk")


@pytest.mark.parametrize("hazard", Hazard)
def test_every_hazard_has_words(hazard):
    assert hazard in explain._HAZARDS and (hazard in messages.HAZARDS or hazard is Hazard.DECLARED)


def test_a_denial_does_not_carry_a_question_that_is_not_asked(folder):
    agent = folder.agent().marathon(constraints=[{"text": "Leave the docs", "paths": ["docs"]}])
    refused = agent.write("docs/notes.md")
    assert denied(refused, "marathon.constraint") and "A yes" not in refused.to_agent and not refused.question
