"""A team's gates, workflows and classes hold alike under every adapter, in each way of running it."""

import pytest

import batonpass
from batonpass.harness.check import check_paths
from batonpass.hosts.frameworks import Guard, Shell, ToolCall
from support.frameworks import MODES, runtime_class
from support.frameworks.common import DECLARED, Model
from support.rig.script import call, say, shell, write

WAYS = [(adapter, mode) for adapter, modes in MODES.items() for mode in modes]
PRODUCTION = {"gate": {"production": {"ask": {"tool": "deploy", "if": "input.target.startsWith('prod')"}}}}
CHECKED = {
    "gate": {"checked": {"deny": {"stop": True}, "since": {"write": "src/**"}, "until": {"passed": "test -d src"}}}
}
REVIEW = {
    "workflow": {
        "review": {
            "start": "drafting",
            "states": {
                "drafting": {"deny": {"tool": "deploy"}, "on": [{"write": "src/**", "to": "waiting"}]},
                "waiting": {
                    "deny": {"tool": "deploy"},
                    "question": "Is this change good?",
                    "on": [{"confirmed": True, "to": "accepted"}],
                },
                "accepted": {"message": "Next: ship it."},
            },
        }
    }
}


def deploy(target="staging"):
    return call("deploy", {"target": target})


class Chat:
    def __init__(self, world, adapter, mode, policy, **options):
        self.world, self.model, self.asked, self.told = world, Model(), [], []
        self.engine = batonpass.Engine(world.root, store="memory", policy=policy)
        options["on_user"] = lambda _, text: self.told.append(text)
        self.runtime = runtime_class(adapter)(self.engine, self.model, world.root, mode, **options)

    def turn(self, text, *steps, approves=False):
        self.model.steps = list(steps)
        last = self.runtime.turn(text, lambda question: self.asked.append(question) or approves)
        assert self.model.steps == []
        return last

    @property
    def heard(self):
        return self.model.requests[-1].text

    @property
    def deployed(self):
        return sorted(self.world.get(".git/deployed").split()) if self.world.has(".git/deployed") else []


@pytest.fixture(autouse=True)
def deploy_is_undeclared(monkeypatch):
    monkeypatch.delitem(DECLARED, "deploy")


@pytest.fixture(params=WAYS, ids="-".join)
def chat_under(request, world):
    return lambda policy, **options: Chat(world, *request.param, policy, **options)


def test_a_gate_asks_only_where_its_condition_holds(chat_under):
    chat = chat_under(PRODUCTION)
    chat.turn("Ship it", deploy() + deploy("prod-eu"), approves=True)
    assert len(chat.asked) == 1 and chat.deployed == ["prod-eu", "staging"]

    chat.turn("ok", deploy("prod-us"), deploy("prod-eu"))  # Neither the earlier yes nor this word will do.
    assert len(chat.asked) == 3 and chat.deployed == ["prod-eu", "staging"]


def test_a_gate_asks_in_the_chat(chat_under):
    chat = chat_under(PRODUCTION, ask_in_chat=True)
    chat.turn("Ship it", deploy("prod"), say("May I?"))
    assert chat.deployed == [] and "prod" in chat.told[-1]
    chat.turn("yes", deploy("prod"), deploy("prod"))
    assert chat.deployed == ["prod"]


def test_a_gate_holds_the_stop(chat_under):
    chat = chat_under(CHECKED)
    steps = write("src/new.py", "x"), say("That should do."), shell("test -d src"), say("It is checked.")
    assert chat.turn("Add a module", *steps) == "It is checked."
    assert "[gate.checked]" in chat.heard


def test_a_workflow_waits_for_its_answer(chat_under):
    chat = chat_under(REVIEW)
    chat.turn("Add a module", deploy(), write("src/new.py", "x"), deploy(), say("Please look."))
    assert "Is this change good?" in chat.told[0]
    chat.turn("no", deploy(), say("Please look again."))
    assert chat.deployed == []
    chat.turn("yes", deploy())
    assert chat.deployed == ["staging"] and "Next: ship it." in chat.heard


@pytest.mark.parametrize("approves", [True, False])
def test_the_answer_about_a_call_leaves_a_workflow_s_question_open(chat_under, approves):
    chat = chat_under(REVIEW | {"gate": {"notes": {"ask": {"write": "docs/**"}}}})
    steps = write("src/new.py", "x"), write("docs/new.md", "x"), deploy(), say("Please look.")
    chat.turn("Add a module", *steps, approves=approves)
    assert chat.deployed == [] and chat.world.has("docs/new.md") == approves
    chat.turn("yes", deploy())
    assert chat.deployed == ["staging"]


def test_a_class_depends_on_the_arguments(chat_under):
    cases = [
        {"if": "input.target == 'staging'", "class": "read"},
        {"if": "input.target == 'moon'", "class": "forbidden"},
        {"class": "risky"},
    ]
    chat = chat_under({"tools": {"deploy": cases}})
    chat.turn("Ship it", deploy(), deploy("moon"), deploy("eu"), approves=True)
    assert len(chat.asked) == 1 and chat.deployed == ["eu", "staging"]


@pytest.mark.parametrize("adapter", MODES)
@pytest.mark.parametrize(("answer", "deployed"), [("yes", ["staging"]), ("no", [])])
def test_a_relay_puts_a_workflow_s_question(adapter, answer, deployed, world):
    chat, answers = Chat(world, adapter, "sync", REVIEW), [answer]
    chat.model.steps = [write("src/new.py", "x"), say("Please look."), deploy()]
    result = chat.runtime.relay(
        "Add a module", name="job", ask=lambda text: chat.asked.append(text) or (answers.pop() if answers else None)
    )
    assert "Is this change good?" in chat.asked[0]
    assert (result.status, chat.deployed) == ("done" if deployed else "waiting", deployed)


@pytest.mark.parametrize("adapter", MODES)
def test_the_policy_classes_a_tool_of_a_known_kind_by_its_name(adapter, world):
    cases = [{"if": "input.file == 'src/no.py'", "class": "forbidden"}, {"class": "risky"}]
    chat = Chat(world, adapter, "sync", {"tools": {"save": cases, "*": "forbidden"}})
    chat.turn("Add two", write("src/no.py", "x"), write("src/yes.py", "x"), shell("touch src/made.py"), approves=True)
    assert len(chat.asked) == 1
    assert [world.has(f"src/{name}.py") for name in ("no", "yes", "made")] == [False, True, True]


def test_a_risky_tool_of_a_known_kind_still_meets_the_gates_live_and_recorded(world, tmp_path_factory):
    policy, runs = {"gate": {"protected": {"deny": {"write": "db/**"}}}}, tmp_path_factory.mktemp("runs")
    engine = batonpass.Engine(None, store="memory", policy=policy, tools={"bash": "risky"}, record=runs)
    guard = Guard(engine, "s", tools={"bash": Shell()})
    assert "[gate.protected]" in guard.check(ToolCall("c1", "bash", {"command": "touch db/x"})).answer
    assert guard.check(ToolCall("c2", "bash", {"command": "ls"})).question
    [run] = check_paths([runs], policy=policy).runs
    assert {finding.rule for finding in run.findings} == {"gate.protected", "engine.declared-tool"}


def test_the_status_of_a_tool_that_the_policy_says_runs_is_read():
    states = {"red": {"on": [{"failed": "run_tests", "to": "green"}]}, "green": {}}
    policy = {"tools": {"run_tests": "run"}, "workflow": {"tdd": {"start": "red", "states": states}}}
    engine = batonpass.Engine(None, store="memory", policy=policy)
    guard, tests = Guard(engine, "s"), ToolCall("c1", "run_tests", {})
    assert guard.check(tests)
    guard.report(tests, {"exit_code": 1, "output": "1 failed"})
    assert list(engine.journal())[-1]["states"]["tdd"] == "green"


@pytest.mark.parametrize("adapter", MODES)
def test_a_gate_names_a_tool_of_a_known_kind(adapter, world):
    chat = Chat(world, adapter, "sync", {"gate": {"by-hand": {"deny": {"tool": "save"}}}})
    chat.turn("Add two", write("src/no.py", "x"), shell("touch src/made.py"))
    assert not world.has("src/no.py") and world.has("src/made.py") and "[gate.by-hand]" in chat.heard
