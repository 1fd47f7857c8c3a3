"""A batch closes on something that could have failed, and a refusal gives its real cause."""

import pytest

from batonpass import Tool
from support.world import asked, denied

GREEN = "....\n4 passed in 0.10s"
RED = "FAILED tests/test_app.py::test_size - assert 1 == 2\n1 failed, 3 passed in 0.10s"
CRASH = 'Traceback (most recent call last):\n  File "src/app.py", line 1, in <module>\nKeyError: 1'


def working(world, check="", deliverable="src/app.py", count=2, **card):
    batches = [{"summary": f"Step {n}", "deliverable": deliverable, "check": check} for n in range(count)]
    return world.agent().marathon(batches=batches, **{"scope": ["src", "tests", "docs"]} | card)


def written(world, check="", **card):
    agent = working(world, check, **card)
    agent.write("src/app.py")
    return agent


@pytest.mark.parametrize(
    ("command", "closes"),
    [
        ("ls src", False),
        ("cat src/app.py", False),
        ("git add -A && git commit -m done", False),
        ("python -c 'print(1)'", False),
        ("python -c 'import yaml'", False),
        ("python -m cowsay hello", False),
        ("python /tmp/fine.py", False),
        ("cd /opt/other && pytest", False),
        ("pip install -e .", False),
        ("pytest --version", False),
        ("make clean", False),
        ("ruff check src", True),
        ("npm run build", True),
        ("python src/app.py --size 2", True),
        ("python -m src.app", True),
        ("python -c 'from src.app import size; assert size'", True),
    ],
)
def test_code_needs_a_test_a_build_a_linter_or_a_run(folder, command, closes):
    agent = written(folder)
    agent.shell(command)
    report = agent.report("src/app.py")
    assert report.allowed if closes else denied(report, "marathon.evidence") and "changed code" in report.to_agent


def test_code_that_a_script_wrote_is_code_too(folder):
    agent = working(folder)
    agent.shell("generate", effect=lambda: folder.put("src/app.py", "size = 2\n")), agent.read("src/app.py")
    assert "changed code" in agent.report("src/app.py").to_agent


@pytest.mark.parametrize(
    ("command", "output", "cause"),
    [
        ("pytest -q -k size", GREEN, "arguments may leave something out"),
        ("PYTEST_ADDOPTS='-k size' pytest -q", GREEN, "arguments may leave something out"),
        ("pytest -q | grep passed", GREEN, "filter"),
        ("pytest -q | tail -3", "....", "no closing summary"),
        ("cat old.log; pytest -q | tail -3", GREEN, "Another part"),
        ("pytest -q | tail -3", RED, "`pytest -q` failed"),
        ("pytest -q", "4 skipped in 0.01s", "ran no test"),
        ("git stash && pytest -q && git stash pop", GREEN, "also changed files"),
        ("tail -3 old.log", GREEN, "has not been run"),
    ],
)
def test_a_refusal_gives_its_real_cause(folder, command, output, cause):
    agent = written(folder, "pytest -q")
    agent.shell(command, output=output)
    refused = agent.report("src/app.py")
    assert denied(refused, "marathon.evidence") and cause in refused.to_agent


def test_an_unknown_result_is_told_at_once_but_only_once_and_spoils_no_pass(folder):
    agent = written(folder, "pytest")
    agent.shell("pytest", output=GREEN)
    told = [agent.shell("pytest | grep -c passed", output="1").to_agent for _ in range(2)]
    assert "is no pass" in told[0] and not told[1] and agent.report("src/app.py").allowed


def test_the_parts_of_a_check_may_run_apart(folder):
    agent = written(folder, "source .venv/bin/activate && ruff check . && pytest -q")
    agent.shell("python -m pytest 2>&1 | tail -5", output=GREEN)
    assert "has not been run" in agent.report("src/app.py").to_agent
    agent.shell("uv run ruff check")
    report = agent.report("src/app.py").to_user
    assert "uv run ruff check → passed; python -m pytest → 4 passed" in report


def test_a_wider_run_stands_for_files_that_exist(folder):
    agent = written(folder, "pytest tests/test_app.py")
    agent.shell("pytest", output=GREEN)
    assert denied(agent.report("src/app.py"), "marathon.evidence")
    agent.write("tests/test_app.py"), agent.shell("pytest", output=GREEN)
    assert agent.report("src/app.py").allowed


@pytest.mark.parametrize(
    ("at_root", "counts"),
    [
        ({"ok": False, "output": "npm error ENOENT: no such file or directory, open 'package.json'"}, True),
        ({"ok": False, "output": "  3 passing (9ms)\n  1 failing"}, False),
        ({"output": "  9 passing (9ms)"}, False),
    ],
)
def test_a_pass_in_another_folder_counts_only_if_the_root_shows_no_more(folder, at_root, counts):
    agent = working(folder, "npm test")
    agent.shell("npm test", **at_root), agent.write("src/app.py")
    agent.shell("cd src && npm run test", output="  4 passing (9ms)")
    assert agent.report("src/app.py").allowed == counts


@pytest.mark.parametrize(("ok", "closes"), [(True, True), (False, False)])
def test_the_card_may_name_any_command_that_can_fail(folder, ok, closes):
    agent = written(folder, "grep -q size src/app.py")
    agent.shell("grep -q size src/app.py"), agent.shell("grep -q size src/app.py", ok=ok)
    assert agent.report("src/app.py").allowed == closes


def test_a_script_that_changes_code_spoils_the_pass_but_its_data_does_not(folder):
    agent = written(folder, "pytest")
    agent.shell("pytest"), agent.shell("export", effect=lambda: folder.put("src/out.csv", "1\n"))
    agent.shell("fixup", effect=lambda: folder.put("src/util.py", "size = 3\n"))
    assert "before the last change" in agent.report("src/app.py").to_agent
    folder.put("src/util.py", "size = 1\n")
    assert agent.report("src/app.py").allowed


@pytest.mark.parametrize(("content", "closes"), [(None, True), ("size = 9\n", False)])
def test_a_formatter_spoils_the_pass_only_if_it_changed_something(folder, content, closes):
    agent = written(folder, "pytest")
    (
        agent.shell("pytest"),
        agent.shell("ruff format src", effect=content and (lambda: folder.put("src/app.py", content))),
    )
    assert agent.report("src/app.py").allowed == closes


@pytest.mark.parametrize(
    ("command", "result", "blocks"),
    [
        ("git commit -m done", {"output": "nothing to commit"}, False),
        ("ls missing", {"output": "No such file"}, False),
        ("mypy src", {"output": "bash: mypy: command not found", "exit_code": 127}, False),
        ("python src/app.py --size x", {"output": "usage: app.py --size N", "exit_code": 2}, False),
        ("python -c 'import src.app; 1/0'", {"output": CRASH}, False),
        ("python src/app.py", {"output": CRASH}, True),
        ("mypy src", {"output": "Found 2 errors in 1 file (checked 2 source files)"}, True),
    ],
)
def test_only_a_fault_that_was_found_needs_a_reason(folder, command, result, blocks):
    agent = written(folder)
    agent.shell("pytest", output=GREEN), agent.shell(command, ok=False, **result)
    assert agent.report("src/app.py").allowed != blocks


def test_a_waiver_holds_in_later_batches_until_the_failure_grows(folder):
    agent = working(folder, count=3)

    def closes(errors, **more):
        agent.write("src/app.py"), agent.shell("pytest")
        agent.shell("mypy src", ok=False, output=f"Found {errors} errors in 1 file (checked 2 source files)")
        return agent.report("src/app.py", **more).allowed

    assert [closes(5, failing="They were there before"), closes(4), closes(6)] == [True, True, False]


@pytest.mark.parametrize(
    ("command", "closes"),
    [
        ("cat README.md", False),
        ("ls -l docs/notes.md docs/more.md", False),
        ("cat docs/notes.md", False),
        ("git diff --stat", False),
        ("head docs/notes.md docs/more.md", True),
        ("grep -rn size docs", True),
        ("git diff", True),
    ],
)
def test_documents_may_be_read_back(world, command, closes):
    agent = working(world, deliverable="docs/notes.md")
    agent.read("docs/notes.md"), agent.write("docs/notes.md"), agent.write("docs/more.md"), agent.shell(command)
    report = agent.report("docs/notes.md", "docs/more.md", "README.md")
    assert "read back" in report.to_user if closes else denied(report, "marathon.evidence")


def test_reading_back_another_file_does_not_make_it_the_artifact(folder):
    agent = working(folder, deliverable="The notes")
    agent.write("docs/notes.md"), agent.read("src/util.py")
    assert "read back docs/notes.md" in agent.report("src/util.py").to_agent


@pytest.mark.parametrize(
    ("deliverable", "lacks"),
    [
        ("src/round.py", "src/round.py"),
        ("round.py and src/app.py", "round.py"),
        ("A helper in `src/round.py::half_up`, with tests.", "src/round.py"),
        ("新增 src/round.py。", "src/round.py"),
        ("src/money/", "src/money/"),
        ("Dockerfile", "Dockerfile"),
        ("round.py with half_up()", "round.py"),
        ("新增 round.py", "round.py"),
        ("util.py with half_up()", ""),
        ("「src/app.py」", ""),
        ("src/app.py:half_up", ""),
        ("app.py", ""),
        ("src/*.py", ""),
        ("Node.js support for input/output, as in upstream/lib/io.js", ""),
        ("src/<name>.py for each format", ""),
    ],
)
def test_a_deliverable_that_names_a_path_must_exist(folder, deliverable, lacks):
    agent = written(folder, deliverable=deliverable)
    agent.shell("pytest")
    report = agent.report("src/app.py")
    assert f"promises {lacks}," in report.to_agent if lacks else report.allowed


def test_a_deliverable_may_be_what_the_batch_removed(world):
    agent = working(world, deliverable="src/util.py")
    agent.shell("git rm src/util.py", effect=(world.root / "src/util.py").unlink, host_approves=True)
    agent.shell("pytest")
    assert agent.report("src/util.py").allowed


@pytest.mark.parametrize(
    "command", ["true", "exit 0", "echo ok", "pytest | tail -5", "pytest; echo done", "pytest || echo failed", "ls"]
)
def test_a_card_whose_command_cannot_fail_is_refused(folder, command):
    agent = folder.agent()
    as_check = agent.plan(batches=[{"summary": "Load", "deliverable": "src/app.py", "check": command}])
    as_acceptance = agent.plan(acceptance=[{"text": "It loads", "command": command}])
    assert all(
        denied(card, "marathon.card") and "checks nothing" in card.to_agent for card in (as_check, as_acceptance)
    )


@pytest.mark.parametrize(("name", "closes"), [("try_it", True), ("run_tests", True), ("list_issues", False)])
def test_an_applications_own_tool_may_be_the_check(make_world, name, closes):
    agent = written(make_world(git=False, tools={"try_it": Tool("run")}))
    agent.tool("other", name=name, input={})
    assert agent.report("src/app.py").allowed == closes


KEEP = [{"text": "Keep the table", "paths": ["src/table", "data/*.db"]}]


@pytest.fixture
def constrained(world):
    world.put(".gitignore", "data\nbuild\n"), world.put("src/table/rates.py", "rate = 1\n"), world.commit()
    world.put("data/live.db", "1")
    agent = written(world, constraints=KEEP)
    agent.shell("pytest")
    return agent


def script(agent, path, content="changed\n"):
    agent.shell("python src/fix.py", effect=lambda: agent.world.put(path, content)), agent.shell("pytest")


@pytest.mark.parametrize("path", ["src/table/rates.py", "src/table/new.py", "data/live.db"])
def test_a_script_cannot_break_a_constraint_unseen(constrained, path):
    script(constrained, path)
    question = constrained.report("src/app.py")
    assert asked(question, "marathon.constraint") and path in question.to_user and "Keep the table" in question.to_user
    constrained.user("yes")
    assert constrained.report("src/app.py").allowed
    constrained.write("src/app.py"), constrained.shell("pytest")
    assert constrained.report("src/app.py").allowed
    summary = constrained.act("marathon_finish").to_user
    assert summary.startswith("Task finished") and f"against a constraint: {path}" in summary


def test_a_breach_that_is_put_back_or_only_build_output_is_none(constrained):
    script(constrained, "src/table/rates.py"), script(constrained, "src/table/rates.py", "rate = 1\n")
    script(constrained, "src/table/__pycache__/rates.pyc"), script(constrained, "src/table/rates.o")
    assert constrained.report("src/app.py").allowed


def test_a_file_in_a_submodule_is_compared(world):
    world.put("vendor/lib/core.py", "1\n")
    for arguments in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "Start")):
        world.git("-C", "vendor/lib", *arguments)
    world.git("-c", "advice.addEmbeddedRepo=false", "add", "-A"), world.commit()
    agent = written(world, constraints=[{"text": "No vendoring changes", "paths": ["vendor"]}])
    script(agent, "vendor/lib/core.py")
    assert "vendor/lib/core.py" in agent.report("src/app.py").to_user


def test_a_breach_after_the_last_batch_is_found_at_the_end(constrained):
    constrained.report("src/app.py"), constrained.write("src/app.py"), constrained.shell("pytest")
    constrained.report("src/app.py"), script(constrained, "data/live.db")
    assert asked(constrained.act("marathon_finish"), "marathon.constraint")


def test_another_lines_leased_files_are_not_put_to_the_user(world):
    other = world.agent()
    other.user("Tidy the notes"), other.package(line="notes", domains=["docs"], artifacts=["docs/notes.md"])
    other.write("docs/first.md")
    agent = written(world, count=1, scope=["src"], constraints=[{"text": "Leave the docs", "paths": ["docs"]}])
    world.put("docs/notes.md", "by the other line's script\n"), agent.shell("pytest")
    assert agent.report("src/app.py").allowed and agent.act("marathon_finish").allowed


def test_a_check_without_a_result_is_said_to_be_running(folder):
    agent = written(folder, "pytest")
    agent.send("tool_call", call="slow", kind="shell", command="pytest -q")
    assert "`pytest -q` has no result yet" in agent.report("src/app.py").to_agent
    agent.send("tool_result", call="slow", ok=True, output=GREEN)
    assert agent.report("src/app.py").allowed


def test_a_read_whose_status_is_unknown_reads_nothing_back(folder):
    agent = working(folder, deliverable="docs/notes.md")
    agent.write("docs/notes.md"), agent.send("tool_call", call="cat", kind="shell", command="cat docs/notes.md")
    agent.send("tool_result", call="cat", ok=True, status_known=False)
    assert denied(agent.report("docs/notes.md"), "marathon.evidence")


def test_a_script_that_rewrites_code_is_no_check_of_it(folder):
    agent = working(folder)
    agent.shell("python src/fix.py", effect=lambda: folder.put("src/app.py", "size = 2\n"))
    assert "also changed files" in agent.report("src/app.py").to_agent


@pytest.mark.parametrize(("check", "folder_used"), [("pytest src", "src"), ("pytest", "vendor/last-release")])
def test_another_folder_is_no_stand_in_where_the_card_means_the_root(folder, check, folder_used):
    agent = written(folder, check)
    agent.shell(f"cd {folder_used} && {check}", output=GREEN)
    assert "in another folder" in agent.report("src/app.py").to_agent


@pytest.mark.parametrize(
    ("command", "kept"), [("python -m pytest", True), ("pytest tests/test_a.py", False), ("", False)]
)
def test_a_card_cannot_narrow_the_users_acceptance_command(folder, command, kept):
    agent = folder.agent()
    agent.user("Fix it in marathon mode\nAcceptance: pytest -q")
    assert agent.plan(acceptance=[{"text": "pytest -q", "command": command}]).allowed == kept


def test_a_constraint_that_bars_a_path_in_words_is_enforced(folder):
    agent = working(folder, constraints=["don't touch src/util.py"])
    assert denied(agent.write("src/util.py"), "marathon.constraint")


def test_the_log_of_a_run_that_may_not_be_over_is_no_pass(folder):
    agent = written(folder, "go test ./...")
    agent.shell("go test ./... > /tmp/log & sleep 5; cat /tmp/log", output="ok  \texample.com/a\t0.01s")
    assert denied(agent.report("src/app.py"), "marathon.evidence")


@pytest.mark.parametrize(
    ("command", "closes"),
    [
        ("pytest tests/ -q", True),
        ("cd tests && pytest", True),
        ("pytest tests/unit", False),
        ("cd tests/unit && pytest", False),
    ],
)
def test_a_folder_stands_for_the_whole_only_if_it_holds_every_test(world, command, closes):
    world.put("tests/test_a.py", ""), world.commit(), world.put("tests/unit/test_b.py", "")
    agent = written(world, "pytest -q")
    agent.shell(command, output=GREEN)
    assert agent.report("src/app.py").allowed == closes


@pytest.mark.parametrize(
    "commands",
    [
        ["pytest && ruff format src && git commit -am done"],
        ["pytest | tee src/test.log", "rm src/test.log"],
        ["ruff format . && ruff check --fix . && pytest"],
    ],
)
def test_tidying_that_changes_no_work_spoils_nothing(world, commands):
    agent = written(world, "pytest", scope=["."], count=1)
    for command in commands:
        log = (lambda: world.put("src/test.log", GREEN)) if "tee" in command else None
        assert agent.shell(command, output=GREEN, effect=log).allowed
    assert agent.report("src/app.py").allowed and agent.act("marathon_finish").allowed


def test_a_check_that_began_beside_the_last_edit_is_to_be_run_again(folder):
    agent = written(folder, "pytest")
    agent.send("tool_call", call="edit", kind="write", path="src/app.py", content="size = 5\n")
    agent.send("tool_call", call="check", kind="shell", command="pytest -q")
    folder.put("src/app.py", "size = 5\n"), agent.send("tool_result", call="edit", ok=True)
    for _ in range(2):
        refusal = agent.report("src/app.py").to_agent
        assert "started before the last change had ended" in refusal and "run it again" in refusal
        agent.send("tool_result", call="check", ok=True, output=GREEN)
