"""While nobody watches: limits, parked questions, and a notice for every end."""

import pytest

from support.world import EDITS, REQUEST, asked, denied

AUTOMATIC = f"{REQUEST}, in marathon mode, and continue automatically in a new session"


def notices(world):
    return [notice["text"] for notice in world.engine.status()["inbox"]]


def open_items(agent):
    return agent.act("longhorizon_status").result["total"]


def successor(world, agent):
    world.tick(), agent.tokens(175_000, window=200_000), agent.stop()
    return world.agent().boot(world.launches(after_minutes=10)[0]["prompt"])


@pytest.fixture
def asleep(folder):
    agent = folder.agent().marathon(batches=EDITS[:1])
    folder.wait(20)
    return agent


@pytest.mark.parametrize(
    ("profile", "failures", "renews"),
    [("balanced", (5, 4), True), ("balanced", (5, 5), False), ("original", (5, 4), False)],
)
def test_a_check_that_improves_renews_the_batchs_calls(make_world, profile, failures, renews):
    agent = make_world(profile, machines=["marathon"], git=False).agent().marathon(limits={"calls_per_batch": 2})
    for count in failures:
        agent.shell("pytest | tail", output=f"{count} failed, 1 passed in 1s")
    assert agent.read().allowed == renews


def test_breaking_and_mending_in_turn_renews_nothing(make_world):
    agent = make_world(machines=["marathon"], git=False).agent().marathon(limits={"calls_per_batch": 3})
    for count in (2, 1, 2, 1, 2):
        agent.shell("pytest | tail", output=f"{count} failed, 1 passed in 1s")
    assert denied(agent.read(), "marathon.batch-limit")


def test_contexts_without_progress_pause_and_the_user_is_told(folder):
    agent = folder.agent().marathon()
    agent.compact(), agent.compact(), agent.write("src/app.py"), agent.say("I keep reading")
    assert [agent.compact().states["marathon"] for _ in range(4)] == ["running"] * 3 + ["paused"]
    (notice,) = notices(folder)
    assert "3 times in a row" in notice and "resume line importer" in notice and "I keep reading" in notice
    assert agent.user("continue").states["marathon"] == "running" and not notices(folder)
    assert agent.compact().states["marathon"] == "running"


def test_tokens_add_up_down_the_chain_and_continue_grants_as_many_again(world):
    agent = world.agent()
    agent.user(AUTOMATIC)
    assert (
        "Pauses after: 12 h; 200,000 tokens (used so far: none)" in agent.plan(limits={"total_tokens": 200_000}).to_user
    )
    agent.user("yes")
    agent = successor(world, agent)
    assert [agent.tokens(10_000).states["marathon"] for _ in range(5)] == [
        "running"
    ] * 5  # One request, told five times.
    assert agent.tokens(20_000, agent="scout").states["marathon"] == "paused"
    assert "205,000 tokens" in notices(world)[-1] and denied(agent.write("src/app.py"), "marathon.unconfirmed")
    agent.user("continue")
    assert agent.tokens(100_000, agent="scout").states["marathon"] == "running"
    assert "305,000 tokens)" in agent.plan(limits={"total_tokens": 500_000}).to_user


def test_only_working_time_counts(folder):
    agent = folder.agent().marathon(limits={"total_minutes": 60})
    folder.wait(40), agent.read(), agent.user("pause"), folder.wait(600), agent.user("continue")
    agent.end(), folder.wait(600), agent.send("session_start", source="resume")
    assert agent.read().states["marathon"] == "running"
    folder.wait(25)
    assert agent.read().states["marathon"] == "paused" and "limit of 1 h" in notices(folder)[-1]


@pytest.mark.parametrize(
    ("running", "minutes", "excused"),
    [(["pytest"], 0, True), (["npm run dev", "pytest"], 0, True), (["npm run dev"], 0, False), (["./app"], 130, False)],
)
def test_only_work_that_will_end_excuses_a_stop(folder, running, minutes, excused):
    agent = folder.agent().marathon()
    for command in running:
        agent.send("tool_call", call=command, kind="shell", command=command)
    folder.wait(minutes)
    assert agent.stop(background=True).allowed == excused


def test_a_server_whose_start_was_reported_excuses_none_either(folder):
    agent = folder.agent().marathon()
    assert agent.stop(background=True).allowed
    agent.shell("npm run dev", output="Running in the background")
    assert denied(agent.stop(background=True), "marathon.early-stop")


def test_a_question_reaches_the_inbox_although_the_user_began_the_session(folder):
    agent = folder.agent().marathon()
    assert asked(agent.shell("git push"), "marathon.high-risk") and "git push" in notices(folder)[0]
    agent.user("no")
    assert not notices(folder)


def test_when_the_user_is_away_a_call_is_parked_and_the_work_goes_on(asleep):
    refused = asleep.shell("git push")
    assert denied(refused, "marathon.high-risk") and "does not depend on it" in refused.to_agent
    asleep.compact(), asleep.shell("git push"), asleep.write("src/app.py")
    assert len(notices(asleep.world)) == open_items(asleep) == 1 and denied(asleep.stop(), "marathon.early-stop")
    asleep.shell("pytest"), asleep.report("src/app.py")
    summary = asleep.act("marathon_finish").to_user
    assert summary.startswith("Task finished (1 point") and "git push" in summary


def test_a_question_just_after_the_confirmation_does_not_stop_the_work(folder):
    agent = folder.agent().marathon(batches=EDITS[:1])
    question = agent.shell("git push")
    assert asked(question, "marathon.high-risk")
    assert "Next: go on" in question.to_agent and "stop and wait" not in question.to_agent
    agent.write("src/app.py"), agent.shell("pytest"), agent.report("src/app.py")
    summary = agent.act("marathon_finish").to_user
    assert summary.startswith("Task finished (1 point") and "git push" in summary


def test_a_yes_is_to_the_last_question_though_an_earlier_one_was_not_parked(folder):
    agent = folder.agent().marathon()
    agent.shell("git push"), folder.wait(20), agent.write("README.md"), agent.stop(), agent.user("yes")
    assert agent.write("README.md").allowed and not agent.shell("git push").allowed


def test_continue_only_resumes_and_a_parked_call_needs_its_own_yes(asleep):
    asleep.shell("git push")
    assert asleep.stop(text="Only the push is left").allowed and "Only the push is left" in notices(asleep.world)[0]
    assert "git push" in asleep.user("continue").to_user and asked(asleep.shell("git push"), "marathon.high-risk")
    asleep.user("yes")
    assert asleep.shell("git push").allowed and open_items(asleep) == 0 and not notices(asleep.world)


@pytest.mark.parametrize("by_button", [False, True])
def test_a_yes_to_a_parked_call_is_needed_only_once(asleep, by_button):
    question = asleep.shell("git push").question
    asleep.stop(), asleep.send("answer", question=question.id, approve=True) if by_button else asleep.user("yes")
    assert asleep.shell("git push").allowed


@pytest.mark.parametrize("reply", ["morning. yes", "Good morning! Yes, go ahead", "i'm back, approved", "早，确认"])
def test_a_greeting_may_come_before_the_yes(asleep, reply):
    asleep.shell("git push"), asleep.stop(), asleep.user(reply)
    assert asleep.shell("git push").allowed and open_items(asleep) == 0


@pytest.mark.parametrize("reply", ["morning", "good morning, ok", "yes, in the morning", "早"])
def test_a_greeting_approves_nothing(asleep, reply):
    asleep.shell("git push"), asleep.stop(), asleep.user(reply)
    assert not asleep.shell("git push").allowed


def test_an_agent_that_needs_the_parked_answer_may_stop(asleep):
    asleep.shell("git push"), asleep.write("src/app.py")
    assert denied(asleep.stop(), "marathon.early-stop")
    assert denied(asleep.act("ask_user", question="May I run `git push`?"), "engine.action")
    assert asleep.stop().allowed


def test_the_agents_own_questions_are_parked_and_one_reply_answers_them(asleep):
    for question in ("Which key?", "Keep v1?"):
        assert asleep.act("ask_user", question=question).states["marathon"] == "running"
    assert asleep.write("src/app.py").allowed and open_items(asleep) == 2
    asleep.user("use the id, and drop v1")
    assert open_items(asleep) == 0 and denied(asleep.stop(), "marathon.early-stop")


def test_a_refused_new_file_is_told_where_scratch_files_go(folder):
    agent = folder.agent().marathon()
    assert "put it in /tmp" in agent.write("debug.py").to_agent and "scratch" not in agent.write("README.md").to_agent
    folder.wait(20)
    assert "put it in /tmp" in agent.write("debug.py").to_agent


@pytest.mark.parametrize(
    ("profile", "calls", "asks"), [("balanced", 0, False), ("balanced", 2, True), ("original", 0, True)]
)
def test_shall_i_continue_is_no_reason_to_stop_except_at_a_limit(make_world, profile, calls, asks):
    agent = make_world(profile, git=False).agent().marathon(limits={"calls_per_batch": 2})
    for _ in range(calls):
        agent.read()
    assert agent.act("ask_user", question="Shall I continue?").allowed == asks == agent.stop().allowed


def test_the_summary_reaches_the_inbox_with_the_words_that_follow_it(folder):
    agent = folder.agent().marathon(1)
    agent.batch(1), agent.act("marathon_finish"), agent.stop(text="All 240 records load")
    (notice,) = notices(folder)
    assert notice.startswith("Task complete") and notice.endswith('"All 240 records load"')
    agent.user("thanks")
    assert not folder.agent().user("Good morning").to_user


def test_a_stall_at_the_stop_cap_is_told(folder):
    agent = folder.agent().marathon()
    assert [agent.stop(text="I give up").allowed for _ in range(4)] == [False, False, False, True]
    assert "I give up" in notices(folder)[0]


def test_a_chain_that_is_no_marathon_ends_and_does_not_start_again(folder):
    folder.agent().baton()
    agent = folder.agent().boot(folder.launches(after_minutes=6)[0]["prompt"])
    assert not notices(folder)
    agent.shell("python src/util.py --merge"), agent.stop(text="Merged; 240 are left"), agent.end()
    (notice,) = notices(folder)
    assert "has ended its work" in notice and "240" in notice and not folder.launches(after_minutes=600)
    assert folder.agent().user("resume line importer").states["boot"] == "none"


def test_a_chain_that_stops_at_its_limit_can_be_resumed(make_world):
    world = make_world(policy={"boot": {"calls": 1}}, git=False)
    world.agent().baton()
    agent = world.agent().boot(world.launches(after_minutes=6)[0]["prompt"])
    agent.read(), agent.read(), agent.stop(), agent.end()
    assert "resume line importer" in notices(world)[-1]
    assert world.agent().user("resume line importer").states["boot"] == "verifying"


@pytest.mark.parametrize("reply", ["looks good", "ok thanks", "好的", "continue", "how far are you?"])
def test_only_a_clear_yes_approves_a_parked_call(asleep, reply):
    asleep.shell("rm -rf docs")
    assert all("rm -rf docs" in asleep.user(reply).to_user for _ in range(2))
    asleep.compact()
    assert "Your yes was for: rm -rf docs" in asleep.user("yes").to_user.replace("你确认的是：", "Your yes was for: ")


def test_parked_questions_go_down_the_chain(world):
    agent = world.agent().marathon(request=AUTOMATIC)
    world.wait(20), agent.shell("git push")
    agent = successor(world, agent)
    agent.user("yes")
    assert agent.shell("git push").allowed and open_items(agent) == 0


def test_a_halt_declines_what_is_parked(asleep):
    asleep.shell("git push"), asleep.user("pause")
    assert open_items(asleep) == 0


def test_a_chain_that_ends_on_a_question_can_be_resumed(folder):
    folder.agent().baton()
    agent = folder.agent().boot(folder.launches(after_minutes=6)[0]["prompt"])
    agent.stop(text="Which database should I use?"), agent.end()
    assert folder.agent().user("resume line importer").states["boot"] == "verifying"


def test_a_question_that_is_left_behind_by_resuming_elsewhere_is_not_said_to_wait(folder):
    first, second = folder.agent().marathon(), folder.agent()
    first.act("ask_user", question="Which format?"), first.end()
    assert "Which format?" in second.user("resume line importer").to_user
    second.user("yes")
    assert not folder.engine.status()["inbox"]
