"""An answer in the client's own dialog settles the question that the dialog asked, and no other."""

import json

import pytest

from batonpass.hosts import host_named
from support.hooks import DECLINED

ONE, TWO = "git push origin one", "git push origin two"
LABELS = ("Yes", "Go ahead", "Approve (Recommended)", "确认", "No", "Pause", "Postgres")


def answer(client, given, *, filled_in=None, **more):
    """The agent opens the dialog with these questions, and their answers come back. What is no label was typed."""
    if client.name == "copilot":  # It has one question to a dialog.
        for question, each in given.items():
            client.call("AskUserQuestion", {"question": question, "choices": LABELS})
            reply = client.returns(f"User responded: {each}")
        return reply
    options = [{"label": label} for label in LABELS]
    questions = [
        {"id": f"q{n}", "question": question, "options": options, "multiSelect": "," in given[question]}
        for n, question in enumerate(given)
    ]
    client.call(host_named(client.name).dialog_tool, {"questions": questions} | (filled_in or {}))
    numbered = dict(enumerate(given.values()))
    response = {
        "claude": {"answers": given} | more,
        "codex": json.dumps({"answers": {f"q{n}": {"answers": [each]} for n, each in numbered.items()}}),
        "gemini": {"llmContent": json.dumps({"answers": numbered})},
        "opencode": {"metadata": {"answers": [each.split(", ") for each in given.values()]}},
        "codebuddy": "".join(f" · {question} → {each}\n" for question, each in given.items()),
    }[client.name]
    if client.name == "codebuddy":
        client.last["tool_input"] |= {"answers": given}
    return client.hook("AfterTool" if client.name == "gemini" else "PostToolUse", **client.last, tool_response=response)


def passes(client, command):
    return client.propose(command, permission_mode="bypassPermissions").verdict == "pass"


def hold(client, *commands):
    client.marathon()
    assert not any(passes(client, command) for command in commands)
    return client


def waiting(client):
    return [each.text for each in client.engine.queries.session(client.session).questions]


def heard(client):
    """After the request and the yes to the card."""
    entries = client.engine.journal(client.session)
    return [entry["type"] for entry in entries if entry["type"] in ("user_message", "answer")][2:]


@pytest.mark.parametrize("given", ["Yes", "Yes, Go ahead", "yes", "yes, delete it", "just this once", "all"])
def test_an_answer_to_another_question_approves_nothing(client, given):
    (client.project / "src/old.txt").write_text("keep me")
    [ours] = waiting(hold(client, "rm src/old.txt"))
    for question in ("Do you like tabs?", "Shall I leave out `rm src/old.txt`?", "ok", "delete it", "Run `rm src`?"):
        assert ours in answer(client, {question: given}).to_agent and not passes(client, "rm src/old.txt")


@pytest.mark.parametrize("given", ["Yes", "yes", "确认，自动接续", "terminate"])
@pytest.mark.parametrize("question", ["Shall I drop the plan?", "Approve the plan for the docs?", "要改方案吗？"])
def test_an_answer_to_another_question_leaves_the_card_as_it_is(connect, question, given):
    client = connect("claude")
    client.plan()
    answer(client, {question: given})
    assert client.states["marathon"] in ("planned", "paused") and not client.engine.queries.session("s1").consent
    assert client.write("src/hello.txt").verdict == "deny"


@pytest.mark.parametrize(
    ("question", "label"),
    [
        ("", "Yes"),
        ("Approve the plan?", "Approve (Recommended)"),
        ("Shall I proceed with this plan?", "Go ahead"),
        ("确认这个方案吗？", "确认"),
    ],
)
def test_a_dialog_that_asks_for_the_card_confirms_it_without_words(client, question, label):
    client.plan()
    answer(client, {question or waiting(client)[0]: label})
    assert client.states["marathon"] == "running"
    assert (len(client.journal("user_message")), len(client.journal("answer"))) == (1, 1)


def test_a_question_about_the_plan_approves_no_call(client):
    answer(hold(client, ONE), {"Approve the plan?": "Yes"})
    assert not passes(client, ONE)


@pytest.mark.parametrize("given", ["Yes", "yes please"])
@pytest.mark.parametrize("question", ["", f"May I run `{ONE}`?", f"是否允许执行 `{ONE}`？"])
def test_of_several_that_wait_only_the_one_that_was_asked_is_settled(client, question, given):
    first, second = waiting(hold(client, ONE, TWO))
    answer(client, {question or first: given})
    assert (waiting(client), heard(client)) == ([second], ["answer"])
    assert passes(client, ONE) and not passes(client, TWO)


def test_one_dialog_may_answer_several(client):
    first, second = waiting(hold(client, ONE, TWO))
    answer(client, {"Which database?": "Postgres", first: "No", second: "Yes"})
    assert not waiting(client) and passes(client, TWO) and not passes(client, ONE)


def test_what_the_user_types_in_answer_to_our_question_is_their_message(client):
    answer(hold(client, ONE), {waiting(client)[0]: "yes, push it"})
    assert heard(client) == ["user_message"] and passes(client, ONE)


def test_an_answer_to_another_question_is_kept_for_the_next_context(connect):
    client = hold(connect("claude"))
    answer(client, {"Which database?": "Postgres", "Keep v1?": "only until June"})
    kept = client.compact().to_agent
    assert all(text in kept for text in ("Which database?", "Postgres", "Keep v1?", "only until June"))


@pytest.mark.parametrize(("given", "state"), [("Pause", "running"), ("pause", "paused"), ("terminate", "paused")])
def test_only_a_halt_that_the_user_types_into_another_question_pauses(client, given, state):
    answer(hold(client), {"What should the player do on a click?": given})
    assert client.states["marathon"] == state


def test_an_ordinary_session_hears_nothing_of_its_dialogs(client):
    client.prompt("Add a cache")
    assert answer(client, {"Which database?": "Postgres", "Now?": "yes"}).raw == {}


@pytest.mark.parametrize("given", ["Yes", "yes please"])
@pytest.mark.parametrize("case", ["filled in", "away", "skipped", "qualified", "taken back"])
def test_a_dialog_that_no_human_answered_with_a_plain_yes_approves_nothing(connect, case, given):
    client = hold(connect("claude"), ONE)
    [question] = waiting(client)
    more = {
        "filled in": {"filled_in": {"answers": {question: given}}},
        "away": {"afkTimeoutMs": 60_000},
        "skipped": {"annotations": {question: {"unanswered": "dismissed"}}},
        "qualified": {"annotations": {question: {"notes": "but not to that branch"}}},
        "taken back": {"response": "but not to that branch"},
    }[case]
    answer(client, {question: given}, **more)
    assert not passes(client, ONE)


class TestTheClientsOwnPrompt:
    @pytest.fixture
    def client(self, connect):
        return hold(connect("claude"))

    @pytest.mark.parametrize(("result", "waits"), [(DECLINED, False), ("[marathon.high-risk] Nobody was asked.", True)])
    def test_a_call_that_the_user_declined_stops_waiting(self, client, result, waits):
        assert client.propose(ONE).verdict == "ask"
        block = {"type": "tool_result", "tool_use_id": client.last["tool_use_id"], "is_error": True, "content": result}
        client.record({"type": "user", "message": {"content": [block]}})
        client.prompt("ok")
        assert passes(client, ONE) == waits

    def test_an_approved_call_that_goes_to_the_background_is_approved_once_and_keeps_its_status(self, client):
        assert client.propose(ONE).verdict == "ask"
        call = client.last["tool_use_id"]
        client.hook("PostToolUse", **client.last, tool_response={"stdout": "", "backgroundTaskId": "b1"})
        assert not waiting(client) and heard(client) == ["answer"]
        notice = f"<tool-use-id>{call}</tool-use-id><status>failed</status><summary>exit code 1</summary>"
        client.prompt(f"<task-notification>{notice}</task-notification>")
        assert client.journal("tool_result")[-1]["summary"].startswith("failed") and not passes(client, ONE)
