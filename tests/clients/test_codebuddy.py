"""What only a person at CodeBuddy can do. The SDK has no terminal for it, so this speaks as an editor does."""

import json
import re
import threading
from subprocess import PIPE

import pytest

from support.hooks import CARD, MARATHON
from support.rig import act, call, say, shell, write
from support.rig.clients.codebuddy import deferred
from support.rig.model import messages, text_of
from support.rig.rig import TIMEOUT_SECONDS

pytestmark = pytest.mark.parametrize("host", ["codebuddy"])
CLOSE = act("marathon_batch_done", done="Wrote it", evidence="The check ran", artifacts=["src/hello.txt"])


class Editor:
    """Its user allows all that the client asks, and answers each question with "Yes"."""

    def __init__(self, rig):
        self._rig, self.asked = rig, []
        argv = [rig.client.program(rig.host), "--input-format", "stream-json", "--output-format", "stream-json"]
        self._client = rig.start(argv, stdin=PIPE, stdout=PIPE, text=True)
        watchdog = threading.Timer(2 * TIMEOUT_SECONDS, self._client.kill)
        watchdog.daemon = True
        watchdog.start()
        self.request("initialize", capabilities={"askUserQuestion": True})

    def request(self, subtype, **fields):
        self._put(type="control_request", request_id=subtype, request={"subtype": subtype, **fields})

    def send(self, text, *steps):
        self._rig.model.script(steps)
        self._put(type="user", message={"role": "user", "content": text})
        self.await_turn()

    def await_turn(self):
        for row in map(json.loads, self._client.stdout):
            if row["type"] == "result":
                return
            if row["type"] == "control_request":
                self.asked.append(row["request"]["tool_name"])
                given = row["request"]["input"]
                if questions := given.get("questions"):
                    given["answers"] = {each["question"]: "Yes" for each in questions}
                allowed = {"allowed": True, "behavior": "allow", "updatedInput": given}
                response = {"subtype": "success", "request_id": row["request_id"], "response": allowed}
                self._put(type="control_response", response=response)
        raise AssertionError("the client has ended")

    def _put(self, **row):
        print(json.dumps(row), file=self._client.stdin, flush=True)


def plan_with_the_card(request):
    heard = text_of(messages(request))
    card = re.findall(r"(?s)---Plan card---.*?---End of plan card---", heard)[-1]
    card = json.loads(f'"{card}"')  # The model gets an MCP result as JSON.
    return write(re.findall(r"/\S+/plans/[\w-]+\.md", heard)[-1], f"# Greeting\n\n```\n{card}\n```\n")


def planning(**card):
    return call("EnterPlanMode", {}), act("marathon_plan", **CARD | card), plan_with_the_card, call("ExitPlanMode", {})


def dialog(question, **more):
    options = [{"label": label, "description": label} for label in ("Yes", "No")]
    asked = {"question": question, "header": "Choice", "options": options, "multiSelect": False}
    return call("AskUserQuestion", {"questions": [asked], **more})


def test_the_command_plan_mode_a_background_check_a_dialog_and_an_interrupt(rig):
    (rig.project / "Makefile").write_text("test:\n\t@until [ -e .git/go ]; do sleep 0.1; done; echo fine\n")
    (old := rig.project / "src/old.txt").parent.mkdir()
    old.write_text("keep me")
    editor, remove, question = Editor(rig), shell("rm src/old.txt"), "May I run `rm src/old.txt`?"

    def is_there(_):
        assert old.exists()
        return dialog(question)

    steps = (*planning(batches=[CARD["batches"][0] | {"check": "make"}]), write("src/hello.txt", "hello"))
    steps += (remove, dialog(question, answers={question: "Yes"}), remove, is_there, remove)
    steps += (call("Bash", {"command": "make", "run_in_background": True}), CLOSE, say("Waiting for the check."))
    editor.send("/marathon add the greeting", *steps)
    assert rig.journal("user_message")[0]["summary"] == "add the greeting" and "ExitPlanMode" in editor.asked
    assert rig.journal("plan_answered")[0]["states"]["marathon"] == "running"
    assert len(rig.journal("answer")) == 1 and not old.exists()
    assert [(each["verdict"], each["states"]["marathon"]) for each in rig.journal("stop")] == [("allow", "running")]

    def interrupt(_):
        editor.request("interrupt")
        threading.Event().wait(TIMEOUT_SECONDS)

    rig.model.script([CLOSE, interrupt])
    (rig.project / ".git/go").touch()
    editor.await_turn()
    closings = [each["verdict"] for each in rig.journal("action") if each["summary"].startswith("marathon_batch_done")]
    assert closings == ["deny", "allow"] and rig.journal("stop")[-1]["states"]["marathon"] == "paused"


def test_headless_it_approves_no_plan_of_its_own_and_its_deferred_tools_meet_the_gates(rig):
    notebook = deferred("NotebookEdit", notebook_path=str(rig.project / "a.ipynb"), new_source="x")
    first = rig.prompt(MARATHON, notebook, *planning(), write("src/hello.txt", "hello"), say("Held."), flags=["-y"])
    assert "[marathon.unconfirmed]" in first.before(1) and not (rig.project / "src").exists()
    assert rig.journal("stop")[-1]["states"]["marathon"] == "planned"


def test_the_card_follows_it_into_a_worktree(rig):
    rig.commit()
    editor, hello = Editor(rig), rig.project / ".codebuddy/worktrees/w/src/hello.txt"
    editor.send("Plan it.", deferred("EnterWorktree", name="w"), act("marathon_plan", **CARD), say("Please confirm."))
    discard = deferred("LeaveWorktree", action="remove", force=True)
    editor.send("confirm", write(hello, "hello"), write("src/stray.txt", "x"), discard, say("May I?"))
    _, stray, discarding = rig.journal("tool_call", hello.parents[1])
    assert "from a worktree" in stray["to_agent"] and "high-risk" in discarding["to_agent"]
    assert hello.exists() and not (rig.project / "src").exists()
