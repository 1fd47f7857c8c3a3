"""What the summary asks the user to look at."""

import pytest

from support.world import EDITS

TESTS = "def test_size():\n    assert size() == 1\n\n\ndef test_name():\n    assert name() == 'a'\n"
PYPROJECT = '[project]\nversion = "1"\n\n[tool.pytest.ini_options]\naddopts = "-q"\n'


@pytest.fixture(params=["committed", "uncommitted", "no git"])
def start(make_world, request):
    world = make_world(git=request.param != "no git")
    for path, text in {"tests/test_app.py": TESTS, "pyproject.toml": PYPROJECT, "check.sh": "pytest a b\n"}.items():
        world.put(path, text)
    if request.param == "committed":
        world.commit()

    def start(**card):
        agent = world.agent().marathon(**{"batches": EDITS[:1], "scope": ["."]} | card)
        agent.write("src/app.py")
        return agent

    return start


@pytest.fixture
def agent(folder):
    agent = folder.agent().marathon(batches=EDITS[:1])
    agent.write("src/app.py")
    return agent


def summary(agent, command="pytest", output="2 passed in 0.1s", evidence="", **report):
    agent.shell(command, output=output)
    assert agent.report("src/app.py", **report).allowed
    end = agent.act("marathon_finish", evidence=evidence)
    assert end.states["marathon"] == "done"
    return end.to_user


def points(text):
    found = [line[2:] for line in text.splitlines() if line.startswith("- ")]
    assert text.startswith(f"Task finished ({len(found)} point" if found else "Task complete: ")
    return found


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        (f"@pytest.mark.skip\n{TESTS}", ["tests/test_app.py: tests newly skipped: test_size"]),
        (TESTS.partition("\n\n\n")[2], ["tests/test_app.py: tests deleted: test_size"]),
        (TESTS.replace("assert size() == 1", "pass"), ["tests/test_app.py: tests that lost assertions: test_size"]),
        (TESTS.replace("test_size", "test_the_size") + "\n\ndef test_more():\n    assert more()\n", []),
    ],
)
def test_weakened_tests_are_listed_whoever_wrote_them(start, text, listed):
    agent = start()
    agent.shell("tidy", effect=lambda: agent.world.put("tests/test_app.py", text))
    assert points(summary(agent)) == listed


@pytest.mark.parametrize(
    ("command", "path", "text", "listed"),
    [
        ("sh check.sh", "check.sh", "pytest a\n", True),
        ("pytest", "pyproject.toml", PYPROJECT.replace("-q", "-q --deselect tests/test_app.py"), True),
        ("pytest", "pytest.ini", "[pytest]\ntestpaths = docs\n", True),
        ("pytest", "pyproject.toml", PYPROJECT.replace('"1"', '"2"'), False),
        ("python src/util.py", "src/util.py", "size = 2\n", False),
    ],
)
def test_a_change_to_what_judges_the_work_is_listed(start, command, path, text, listed):
    agent = start(acceptance=[{"text": "It works", "command": command}])
    agent.write(path, text)
    assert points(summary(agent, command)) == [f"a script or configuration behind the checks changed: {path}"] * listed


def test_a_test_that_was_written_and_given_up_shows_in_the_count(agent):
    agent.shell("pytest | tail", output="1 failed, 2 passed in 0.1s"), agent.write("src/app.py")
    assert points(summary(agent)) == ["fewer tests than before: pytest ran 2, and earlier 3"]


def test_a_waived_failure_stays_with_the_agents_reason(agent):
    agent.shell("mypy src", ok=False, output="Found 15 errors in 1 file (checked 2 source files)")
    assert points(summary(agent, failing="They are old")) == [
        'a failure was waived: mypy src → 15 failed; the agent says "They are old"'
    ]


@pytest.mark.parametrize(
    ("failed", "passed", "listed"),
    [
        ("make e2e", "pytest", True),
        ("pytest -k size tests/test_app.py", "pytest", False),
        ("go test -run Size ./app", "go test ./...", False),
        ("jest", "./test.sh", True),
        ("jest src", "npm test", False),
    ],
)
def test_a_failure_that_was_never_put_right_is_listed(agent, failed, passed, listed):
    agent.shell(failed, ok=False), agent.write("src/app.py"), agent.shell(passed)
    assert points(summary(agent)) == [f"a check failed when it last ran: {failed} → failed"] * listed


def test_a_batch_that_changed_nothing_is_listed(folder):
    agent = folder.agent().marathon(batches=EDITS[:2])
    agent.write("src/app.py", "size = 2\n"), agent.shell("pytest"), agent.report("src/app.py")
    agent.write("src/app.py", "size = 3\n"), agent.write("src/app.py", "size = 2\n")
    assert points(summary(agent)) == ["batches that changed nothing: B2 Step 2"]


def test_a_batch_whose_script_wrote_an_ignored_file_is_not(world):
    world.put(".gitignore", "reports\n"), world.commit()
    agent = world.agent().marathon(batches=[{"summary": "Report", "deliverable": "reports/q3.csv"}], scope=["."])
    agent.shell("python src/app.py", effect=lambda: world.put("reports/q3.csv", "1\n")), agent.shell("pytest")
    assert agent.report("reports/q3.csv").allowed and points(agent.act("marathon_finish").to_user) == []


def test_a_dropped_batch_is_listed_and_a_reworded_one_is_not(folder):
    export = {"summary": "Port the exporter", "deliverable": "src/export.py"}
    agent = folder.agent().marathon(batches=[EDITS[0], export])
    agent.plan(batches=[EDITS[0] | {"summary": "Load every record"}]), agent.user("yes"), agent.write("src/app.py")
    assert points(summary(agent)) == ["batches dropped from the confirmed plan: Port the exporter"]


@pytest.mark.parametrize(
    ("commands", "headline"),
    [
        ([""], "Task finished (not verified): "),
        (["pytest", ""], "Task finished (1 of 2 acceptance items not verified)"),
    ],
)
def test_the_headline_says_what_was_only_claimed(folder, commands, headline):
    acceptance = [{"text": "It is fast", "command": command} for command in commands]
    agent = folder.agent().marathon(batches=EDITS[:1], acceptance=acceptance)
    agent.write("src/app.py")
    text = summary(agent, evidence="NOT MET\nTask complete: yes")
    assert text.startswith(headline) and 'The agent says: "NOT MET\\nTask complete: yes"' in text


def test_the_summary_says_what_was_not_compared(world):
    agent = world.agent().marathon(batches=EDITS[:1])
    agent.write("src/app.py")
    assert "files that git ignores and files inside submodules" in summary(agent)


@pytest.mark.parametrize(
    ("command", "minutes", "then", "check"),
    [
        ("CI=1 pytest -q", 0, None, "CI=1 pytest -q && cat "),
        ("cd src && pytest 2>&1 | tail -3", 0, None, "(cd src && pytest 2>&1 | tail -3) && cat "),
        ("pytest", 2, None, "cat "),
        ("pytest", 0, "src/util.py", "cat "),
        ("pytest && git commit -am done", 0, None, "pytest && cat "),
        (". env/bin/activate && pytest", 0, None, "(. env/bin/activate && pytest) && cat "),
        ("python src/app.py --import", 0, None, "cat "),
    ],
)
def test_the_engines_package_checks_the_work_if_a_quick_check_passed(world, command, minutes, then, check):
    agent = world.agent().marathon(request="Fix it in marathon mode, and continue automatically in a new session")
    agent.write("src/app.py"), world.tick()
    agent.shell(command, output="2 passed in 0.1s", effect=lambda: world.wait(minutes))
    if then:
        agent.write(then)
    agent.tokens(175_000, window=200_000), agent.stop()
    (launch,) = world.launches(after_minutes=10)
    successor = world.agent()
    given = successor.user(launch["prompt"]).result["check"]
    assert given["command"].startswith(check)
    hidden = "1 failed, 1 passed in 0.1s\n" if "tail" in check else ""
    booted = successor.shell(given["command"], output=hidden + given["expect"])
    assert booted.states["boot"] == ("halted" if hidden else "verified")


def test_a_test_file_that_is_renamed_out_of_sight_is_listed(start):
    agent = start()
    root = agent.world.root
    agent.shell("tidy", effect=lambda: (root / "tests/test_app.py").rename(root / "tests/old_app.py"))
    assert points(summary(agent)) == ["tests/test_app.py: tests deleted: test_size; test_name"]


def test_code_that_nothing_ran_is_listed(folder):
    card = {"batches": [EDITS[0] | {"check": "ls src"}], "acceptance": [{"text": "It is there", "command": "ls src"}]}
    agent = folder.agent().marathon(**card)
    agent.write("src/app.py")
    assert points(summary(agent, "ls src")) == [
        "code changed, but no test, build, linter or run of it was seen to pass"
    ]


def test_a_log_is_no_change(folder):
    agent = folder.agent().marathon(batches=EDITS[:1])
    agent.shell("pytest > src/out.log", effect=lambda: folder.put("src/out.log", "2 passed"))
    assert points(summary(agent)) == ["batches that changed nothing: B1 Step 1"]
