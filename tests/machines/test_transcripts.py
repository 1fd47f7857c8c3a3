"""A few whole stories, to be read as examples. Each is compared with its text in `transcripts/`.

They show the wording. Behaviour has ordinary tests, so a new case belongs there.
"""

from contextlib import contextmanager
from pathlib import Path

import pytest

from support.ledgers import LEDGER, close, opened, update
from support.loops import CHECK, PROGRESS, declare, fail, resize, restore, save, saved, signalled
from support.relay import ARCHIVE, CONSENT, FIRST_STEP, asked_for_work, launched
from support.transcripts import Story, assert_matches
from support.world import REQUEST

PACKAGE = ".batonpass/handoff/importer.md"


@pytest.fixture
def story(request, tmp_path):
    """`with story(profile, policy) as world:` compares all that happens with the test's text file."""

    @contextmanager
    def tell(profile="balanced", policy=None, **options):
        world = Story(tmp_path / "project", profile, policy, **options)
        with world.engine:
            yield world
        name = request.node.name.removeprefix("test_")
        assert_matches(world.text, Path(__file__).with_name("transcripts") / f"{name}.txt")

    return tell


def test_marathon(story):
    with story() as world:
        agent = world.agent()
        world.begin("Nothing changes before the user confirms the card")
        agent.user(f"{REQUEST}, in marathon mode\nScope: src"), agent.read(), agent.write("src/app.py")
        agent.plan(2), agent.user("yes")
        world.begin("A batch ends with evidence, and the agent does not stop between batches")
        agent.report("src/step1.py"), agent.batch(1), agent.stop(), world.show(ARCHIVE)
        world.begin("A compaction brings the card back")
        agent.compact(), agent.batch(2)
        world.begin("The gates and the summary")
        agent.act("marathon_finish"), agent.stop()


def test_marathon_in_chinese(story):
    with story() as world:
        agent = world.agent()
        world.begin()
        agent.user("按长跑模式把重复的记录合并掉\n范围：src\n约束：不改接口")
        agent.plan(
            goal="合并重复的记录",
            constraints=[{"text": "不改接口"}],
            acceptance=[{"text": "测试通过", "command": "pytest"}],
            stop_condition="没有重复的记录",
            batches=[{"summary": "按编号合并", "deliverable": "src/merge.py"}],
            line="合并",
        )
        agent.user("确认"), agent.write("src/merge.py"), agent.shell("git push"), agent.user("不行")
        agent.shell("pytest")
        agent.act("marathon_batch_done", done="已按编号合并", evidence="4 个测试通过", artifacts=["src/merge.py"])
        agent.act("marathon_finish")


def test_marathon_approvals(story):
    with story() as world:
        agent = world.agent().marathon(constraints=[{"text": "Keep util as it is", "paths": ["src/util.py"]}])
        world.begin("A risky call")
        agent.shell("git push"), agent.user("yes"), agent.shell("git push")
        world.begin("A write outside the scope")
        agent.write("docs/notes.md"), agent.user("no")
        world.begin("A write against a constraint")
        agent.write("src/util.py")


def test_marathon_paused_and_terminated(story):
    with story() as world:
        agent = world.agent().marathon()
        agent.batch(1)
        world.begin()
        agent.write("src/app.py"), agent.user("pause"), agent.write("src/util.py"), agent.user("continue")
        agent.user("terminate"), world.show("src/app.py")


def test_marathon_resumed(story):
    with story() as world:
        first = world.agent().marathon()
        first.batch(1), first.end()
        agent = world.agent()
        world.begin()
        agent.user("resume the marathon"), agent.user("yes"), agent.act("status")


def test_marathon_handed_on(story):
    with story() as world:
        first = world.agent().marathon(2)
        first.user(CONSENT), first.batch(1)
        world.begin("The context is nearly full")
        first.tokens(300_000), first.stop()
        world.begin("A new session goes on with the second batch")
        world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])


def test_handoff(story):
    with story(policy={"handoff": {"levels_everywhere": True}}) as world:
        agent = world.agent()
        world.begin("The context fills up")
        agent.user(REQUEST), agent.tokens(120_000), agent.tokens(200_000), agent.tokens(300_000)
        agent.package(), world.show(PACKAGE)
        world.begin("A baton needs the user's consent")
        agent.act("baton_register", line="importer"), agent.user(CONSENT)
        agent.act("baton_register", line="importer"), agent.stop()
        world.begin("The successor checks the package and restates it before it works")
        world.agent().boot(world.launches(after_minutes=6)[0]["prompt"]).shell(FIRST_STEP)


def test_handoff_whose_check_fails(story):
    with story() as world:
        agent = world.agent()
        check = agent.user(launched(world)[2]["prompt"]).result["check"]
        world.begin()
        agent.write("src/app.py"), agent.shell(check["command"], output="7"), agent.shell(FIRST_STEP)
        agent.user("yes"), agent.act("handoff_accept", restatement="The duplicates are left"), agent.shell(FIRST_STEP)


def test_handoff_resumed_by_hand(story):
    with story() as world:
        first = asked_for_work(world)
        world.begin()
        first.user("write a handoff")
        world.show(first.package(domains=["src"]).result["entry"])
        world.agent().boot("resume line importer")
        world.begin("The first session no longer has the line")
        first.write("src/app.py")


def test_reset(story):
    with story() as world:
        world.begin("The same failure comes three times")
        agent = signalled(world)
        save(agent), world.show(PROGRESS)
        world.begin("A new context starts from the file")
        agent.compact(), agent.write("src/util.py"), restore(agent)
        agent.write("src/util.py", "skip_blank = True\n"), agent.shell(CHECK)


def test_reset_blocks_a_similar_attempt_in_the_original_profile(story):
    with story("original") as world:
        agent = saved(world)
        world.begin("The agent says what is different, and gets one attempt")
        resize(agent, 300, 4000), declare(agent), resize(agent, 300, 4000), fail(agent)
        world.begin("Or it asks the user")
        resize(agent, 4000, 5), agent.act("ask_user", question="May blank rows be dropped?")
        agent.user("Yes, drop them"), resize(agent, 4000, 5)


def test_ledger(story):
    with story() as world:
        agent = world.agent()
        world.begin("An open task holds the stop, and one that waits does not")
        item = opened(agent, "Export the records", refs=["src/app.py"])
        agent.stop(), update(agent, item, kind="waiting", blockedBy="Ann's review"), agent.stop(), world.show(LEDGER)
        world.begin("The next session is told")
        later = world.agent()
        later.send("session_start"), later.act("longhorizon_status"), close(later, item, "Shipped")
