"""`batonpass report` tells of the work, in every state that the work can be in."""

import json
import re
import shutil
import time

import pytest

from batonpass.harness.reports.telling import Teller
from batonpass.machines.marathon import logbook
from batonpass.runtime.home import default_store
from support.situations import FIXTURES, VirtualWorld
from support.world import REQUEST

AUTOMATIC = f"{REQUEST}, in marathon mode, and continue automatically in a new session"
HOSTILE = "<script>alert(1)</script>[red]{0}{{7*7}}\x1b[2J\u202e"
INNER_NAMES = re.compile(r"marathon[_.]\w|handoff[_.]\w|handed_off|baton_|Standing|None\b(?!\.)")


@pytest.fixture
def project(make_world, request):
    world = make_world("balanced", store=default_store(), **getattr(request, "param", {}))
    world.now = time.time() - 600
    return world


@pytest.fixture
def text(cli):
    def above_the_timeline(*arguments):
        told = re.split(r"\n(?:Timeline|时间线)", cli("report", "--format", "text", *arguments).stdout)[0]
        assert not INNER_NAMES.search(told), told
        return re.sub(" +", " ", told)

    return above_the_timeline


def finished(agent, **card):
    agent.marathon(1, **card).write("src/step1.py", "a\nb\n"), agent.shell("pytest", output="88 passed in 1s")
    agent.report("src/step1.py")
    assert agent.act("marathon_finish").states["marathon"] == "done"
    return agent


def successor(world, agent):
    world.tick(), agent.tokens(300_000), agent.stop()
    return world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])


def files_of(cli, world):
    [line] = json.loads(cli("report", "--format", "json", "--workspace", world.root).stdout)["work"]
    return {file["path"]: (file["how"], file["lines"]) for file in line["book"]["files"]}


def test_it_leads_with_the_work_in_order(project, cli, text):
    finished(project.agent()).stop(text="All is well")
    parts = ["Done\n", REQUEST, "Needs you", "B1 Step 1", "pytest → 88 passed", "The agent says", '"It loads"']
    parts += ["Final checks", "Files changed", "src/step1.py", "Worth a look", "“All is well”", "Sessions, waits"]
    page = cli("report").stdout.partition("<body>")[2].replace("&#34;", '"').replace("</h2>", "\n")
    for told in (text(), page):
        places = [told.index(part) for part in parts]
        assert places == sorted(places)
    assert page.index("Sessions, waits") < page.index('class="timeline"')


def test_it_outlasts_the_journal_and_the_session_until_it_is_old(project, cli, text):
    project.now -= 5 * 86400
    agent = project.agent().marathon(1)
    project.now += 5 * 86400
    agent.batch(1), agent.act("marathon_finish"), agent.user("Now tidy the notes, in marathon mode"), agent.end()
    store = project.engine._parts.context
    store.store.prune(store.scope, project.now + 1)
    assert not cli("log", "--format", "json").stdout.strip("[]\n")
    cli("store", "prune", "--older-than", "1d")
    assert "pytest → passed" in text() and "src/step1.py" in text()
    assert store.read(lambda records: logbook.expired(records, project.now + 1)) == ["logbook/importer"]


def test_one_that_has_not_ended_never_expires(project):
    project.agent().marathon(2).batch(1)
    assert not project.engine._parts.context.read(lambda records: logbook.expired(records, project.now + 10**9))


def pauses(world, agent):
    agent.user("pause")


def asks(world, agent):
    agent.act("ask_user", question="Which key?"), agent.stop()


def stalls(world, agent):
    for _ in range(5):
        agent.read(), agent.compact()


def overspends(world, agent):
    agent.tokens(300_000_000, agent="helper")


def fails(agent, cause):
    agent.end(), agent.send("client_ended", cause=cause)


def hands_off(world, agent):
    agent.user("Continue automatically in a new session"), world.tick(), agent.tokens(300_000), agent.stop()


@pytest.mark.parametrize(
    ("then", "outcome", "need"),
    [
        (lambda world, agent: None, "Under way", "Nothing."),
        (pauses, "Paused\n", "“resume line importer”"),
        (asks, "Waiting for your answer", "Which key?"),
        (lambda world, agent: agent.shell("git push"), "Waiting for your answer", "git push"),
        (stalls, "Stalled", "without changing a file"),
        (overspends, "Paused at its limit", "300,000,000 tokens"),
        (hands_off, "Moving to a new session", "Nothing."),
        (lambda world, agent: fails(agent, "usage_limit"), "Waiting for the usage limit", "Nothing."),
        (lambda world, agent: fails(agent, "crash"), "About to restart", "Nothing."),
        (lambda world, agent: fails(agent, "login"), "Failed", "Log in"),
        (lambda world, agent: agent.end(), "Unfinished, and no session", "“resume line importer”"),
        (lambda world, agent: agent.user("terminate"), "Ended early", "Nothing."),
    ],
)
def test_outcomes(project, text, then, outcome, need):
    agent = project.agent().marathon(3)
    agent.batch(1), then(project, agent)
    told = text()
    needs = told.partition("Needs you")[2].partition("Batches")[0]
    assert told.startswith(outcome) and need in needs and needs.count("resume line") <= 1
    assert "1 of 3" in told and "+1 −0 src/step1.py new" in told and "B3 Step 3 not begun" in told


def test_a_killed_client_is_not_called_under_way(project, text):
    project.now -= 5 * 3600
    project.agent().marathon(1)
    assert text().startswith("Unfinished, and silent for 5 h")


def test_a_claim_is_not_called_done(project, text):
    finished_by_word = project.agent().marathon(1, acceptance=[{"text": "It reads well"}])
    finished_by_word.batch(1), finished_by_word.act("marathon_finish", evidence="I read it")
    assert text().startswith("Finished, but no check") and "It reads well only claimed" in text()


def test_a_run_whose_end_is_unknown_is_not_shown_as_passed(project, text):
    project.agent().marathon(1).shell("pytest | head -1")
    assert "passed" not in text()


def test_a_weakened_test_and_an_open_question_are_in_the_outcome(project, text):
    project.put("src/test_a.py", "def test_a():\n    assert 1\ndef test_b():\n    assert 2\n"), project.commit()
    agent = successor(project, project.agent().marathon(1, request=AUTOMATIC))
    agent.shell("git push"), agent.write("src/test_a.py", "def test_a():\n    assert 1\n")
    agent.batch(1), agent.act("marathon_finish")
    assert text().startswith("Done, with 1 point to look at; a question is open")
    assert "test_b" in text().partition("Worth a look")[2] and text().count("git push") == 1


def test_waits_for_a_limit_and_restarts(project, text):
    project.now -= 5 * 3600
    agent = project.agent().marathon(1)
    for cause, minutes in (("usage_limit", 130), ("server_error", 1), ("server_error", 2), ("hang", 0.6)):
        fails(agent, cause), project.wait(minutes), project.send("tick", resume=agent.name)
        agent.send("session_start", source="resume"), agent.read()
    agent.batch(1), agent.act("marathon_finish")
    waits = re.findall("Waited (.*?)(?:, from.*)?\n", text())
    assert waits == [
        "2 h 10 min for the usage limit",
        "3 min after a server error (2 times together)",
        "under 1 min after the client hung",
    ]


def test_sessions_waits_and_tokens_of_a_chain(project, text):
    project.now -= 3600
    agent = project.agent().marathon(2, request=AUTOMATIC)
    agent.batch(1), agent.user("pause"), agent.stop(), project.wait(20), agent.user("continue")
    agent = successor(project, agent)
    agent.tokens(5_000), agent.batch(2), agent.act("marathon_finish")
    for part in ("Sessions 2", "20 min for you", "6 min for a new session", "305,000", "2 of 2", "src/step1.py"):
        assert part in text()


@pytest.mark.parametrize("project", [{"git": True}, {"git": False}], indirect=True)
@pytest.mark.parametrize("end", ["runs", "finishes", "is terminated"])
def test_lines_are_counted_from_the_confirmation(project, cli, end):
    project.put("src/util.py", "size = 1\nthe user's\n"), project.put("src/left.py", "alone\n")
    project.put("src/old.py", "a\nb\n")
    agent = project.agent().marathon(1 if end == "finishes" else 2)
    agent.write("src/util.py", "size = 1\nthe user's\nmore\n"), agent.write("src/app.py", "size = 2\nb\n")
    project.put("src/a b\t图.bin", b"\0\1"), (project.root / "src/old.py").unlink()
    if project.has(".git"):
        project.commit()
    agent.batch(1)
    if end == "finishes":
        agent.act("marathon_finish"), project.put("src/app.py", "later\n" * 9)
    elif end == "is terminated":
        for path in ("src/util.py", "src/app.py", "src/left.py", "src/step2.py"):
            agent.write(path, "x\n" * 7)
        agent.user("terminate")
    assert files_of(cli, project) == {
        "src/app.py": ("changed", [2, 1]),
        "src/util.py": ("changed", [1, 0]),
        "src/step1.py": ("new", [1, 0]),
        "src/old.py": ("deleted", [0, 2]),
        "src/a b\t图.bin": ("new", None),
    }


def test_the_record_is_bounded(project, text):
    agent = project.agent().marathon(1)
    for number in range(300):
        project.put(f"src/made/{number}.py", "a\n")
    agent.write("src/step1.py"), agent.shell("pytest")
    agent.act("marathon_batch_done", done="long " * 20_000, evidence="e", artifacts=["src/step1.py"])
    agent.act("marathon_finish")
    book = project.engine._parts.context.read(lambda records: logbook.of_line("importer", records))
    assert len(repr(book)) < 30_000 and "301 files" in text() and "276 more" in text()


def test_several_lines_and_what_needs_the_user_first(project, text):
    waiting = project.agent().marathon(1, line="notes", scope=["docs"], goal="Tidy the notes")
    waiting.write("docs/notes.md", "new\n"), waiting.user("pause")
    done = finished(project.agent())
    first, second = text().split("────\n")
    assert first.startswith("Paused") and "docs/notes.md" in first and "src/step1.py" not in first
    assert "docs/notes.md" not in second and text("--session", done.name).startswith("Done")


def test_work_that_ended_days_before_is_folded(project, cli, text):
    project.now -= 3 * 86400
    finished(project.agent())
    project.now += 3 * 86400
    project.agent().marathon(1, line="notes", scope=["docs"])
    assert "Done" in text() and "88 passed" not in text() and "88 passed" in cli("report").stdout


def test_a_new_marathon_on_the_same_line_starts_a_new_record(project, text):
    finished(project.agent())
    project.agent().marathon(2)
    assert "0 of 2" in text() and "88 passed" not in text() and "Sessions 1" in text()


def test_a_terminated_one_that_is_taken_up_keeps_its_batches(project, text):
    agent = project.agent().marathon(2)
    agent.batch(1), agent.user("terminate")
    agent = project.agent()
    agent.user("resume the marathon"), agent.user("yes")
    assert text().startswith("Under way") and "pytest → passed" in text()


@pytest.mark.parametrize("pruned", [False, True])
def test_a_chain_that_is_no_marathon(project, text, pruned):
    agent = project.agent()
    agent.write("src/app.py", "size = 1\nb\n"), agent.baton()
    assert text().startswith("Moving") and '"Merge the duplicates"' in text()
    agent = project.agent().boot(project.launches(after_minutes=6)[0]["prompt"])
    agent.stop(text="240 are left"), agent.end()
    if pruned:
        context = project.engine._parts.context
        context.store.prune(context.scope, project.now + 1)
    assert text().startswith("Finished, but no check") and REQUEST in text() and "“240 are left”" in text()
    assert ("+1 −0 src/app.py" in text()) is not pruned and ("Not known" in text()) is pruned


def test_it_speaks_the_users_language(project, cli, text):
    project.agent().planned(1, request="按长跑模式做：把文献去重做完").user("确认")
    assert text().startswith("进行中") and '<html lang="zh">' in cli("report").stdout


@pytest.mark.parametrize("output", ["text", "html", "json"])
def test_words_stay_text_and_secrets_are_masked(project, cli, output):
    secret = "ghp_" + "a1B2" * 9
    words = f"{HOSTILE} {secret}\nNeeds you"
    batches = [{"summary": words, "deliverable": "src/app.py"}] * 2
    agent = project.agent().marathon(goal=words, batches=batches, line="<i>{x}")
    project.put("src/<b>\x1b[2J\nNeeds you", "a\n"), agent.write("src/app.py"), agent.shell("pytest")
    agent.act("marathon_batch_done", done=words, evidence=words, artifacts=["src/app.py"])
    agent.act("ask_user", question=words), agent.stop(text=words)
    printed = cli("report", "--format", output, color=True).stdout
    assert "alert(1)" in printed and "{{7*7}}" in printed and secret not in printed
    assert "\x1b[2J" not in printed and "\u202e" not in printed
    assert output != "html" or not re.search("<script>|<i>|<b>", printed)
    assert output != "text" or cli("report", "--format", "text").stdout.count("\nNeeds you") == 1


def test_it_changes_nothing(project, cli):
    project.agent().marathon(2).batch(1)
    before = cli("store", "export").stdout
    cli("report")
    assert cli("store", "export").stdout == before


@pytest.mark.parametrize("store", sorted(FIXTURES.glob("*.sqlite3")), ids=lambda store: store.stem)
def test_what_earlier_formats_stored(store, tmp_path):
    copy = shutil.copy(store, tmp_path)
    for name, saved in json.loads(store.with_suffix(".json").read_text(encoding="utf-8")).items():
        with VirtualWorld(copy, name, saved).engine as engine:
            story = Teller(engine.queries.work(), "en", saved["now"]).story("")
        chapters = {chapter.line: chapter for chapter in story.chapters}
        for line in saved["status"]["lines"]:
            if line["resume"] or line["states"].get("marathon") == "done":
                chapter = chapters[line["line"]]
                assert chapter.outcome.startswith(("Finished", "Done")) is not bool(line["resume"]), name
                assert not line.get("batches") or line["batches"].replace("/", " of ") in chapter.aside, name
