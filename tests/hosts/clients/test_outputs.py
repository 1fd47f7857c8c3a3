"""The engine gets a command's own output to its end, and its status, under the id of the call that started it."""

import os
import subprocess
import sys

import pytest

import batonpass
from batonpass.hosts.clients.claude import tools as claude
from batonpass.hosts.clients.tasks import MAX_OUTPUT, saved_output
from support.hooks import CARD, MARATHON

CHECK = "sh check.sh"
LONG = "first\n" + "a line\n" * 100_000 + "7 passed\n"


@pytest.fixture
def results(monkeypatch):
    sent, send = [], batonpass.Engine.send

    def noting(engine, event):
        if event["type"] == "tool_result":
            sent.append(event)
        return send(engine, event)

    monkeypatch.setattr(batonpass.Engine, "send", noting)
    return sent


def saved(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return str(path)


def ends(results, call):
    return [(each.get("exit_code"), each["output"]) for each in results if each["call"] == call]


def closes_the_batch(client):
    client.call(f"mcp{'_batonpass_' if client.name == 'gemini' else '__batonpass__'}marathon_batch_done", {})
    return client.act("marathon_batch_done", done="Wrote it", evidence="It ran", artifacts=["src/hello.txt"]).allowed


def in_marathon(client):
    client.prompt(MARATHON)
    assert client.act("marathon_plan", **CARD | {"batches": [CARD["batches"][0] | {"check": CHECK}]}).allowed
    client.stop("Here is the card.")
    client.prompt("confirm")
    saved(client.project / "src/hello.txt", "hello")
    return client


def preview(path):
    head = f"Output too large (1MB). Full output saved to: {path}\n\nPreview (first 2KB):"
    return f"<persisted-output>\n{head}\nfirst\n...\n</persisted-output>"


class TestFiles:
    def test_a_long_one_gives_both_ends(self, tmp_path):
        output = saved_output(saved(tmp_path / "tasks/b1.output", LONG))
        assert output.startswith("first\n") and output.endswith("7 passed\n") and len(output) < MAX_OUTPUT

    def test_only_a_clients_own_is_read(self, tmp_path):
        notes = saved(tmp_path / "tasks/notes.txt", "private")
        (tmp_path / "tasks/link.output").symlink_to(notes)
        (tmp_path / "tasks/folder.output").mkdir()
        names = ("notes.txt", "link.output", "folder.output", "missing.output")
        assert [saved_output(str(tmp_path / "tasks" / name)) for name in names] == [None] * 4


class TestClaude:
    def start(self, client, **response):
        client.propose(CHECK)
        client.hook("PostToolUse", **client.last, tool_response={"stdout": "", "backgroundTaskId": "b1", **response})
        return client.last["tool_use_id"]

    def notice(self, log="", status="completed", ending="completed (exit code 0)"):
        fields = f"<task-id>b1</task-id>\n<output-file>{log}</output-file>\n<status>{status}</status>"
        return (
            f'<task-notification>\n{fields}\n<summary>Background command "x" {ending}</summary>\n</task-notification>'
        )

    def test_a_saved_output_is_read_to_its_end(self, tmp_path):
        log = saved(tmp_path / "tool-results/b1.txt", LONG)
        assert claude.success({"stdout": "first", "persistedOutputPath": log}).output.endswith("7 passed\n")
        assert claude.outcome(preview(log), {"stdout": "first"}).output.endswith("7 passed\n")

    def test_a_path_that_the_command_printed_is_not_read(self, tmp_path):
        printed = preview(saved(tmp_path / "tool-results/b1.txt", LONG))
        outcomes = (
            claude.success({"stdout": printed}),
            claude.outcome(printed, {"stdout": printed}),
            claude.outcome(printed),
        )
        assert not any("7 passed" in each.output for each in outcomes)

    def test_a_start_is_not_given_as_the_whole(self):
        gone = {"stdout": "3 passed", "persistedOutputPath": "/gone/tool-results/b1.txt"}
        assert claude.success(gone).output == "3 passed\n…"

    def test_the_clients_own_lines_are_left_out(self):
        reset = "\nShell cwd was reset to /w"
        assert claude.success({"stdout": "out", "stderr": f"err{reset}"}).output == "out\nerr"
        assert (
            claude.success({"stdout": "out", "stderr": reset}).output == claude.outcome(f"out{reset}").output == "out"
        )
        assert claude.outcome("(Bash completed with no output)").output == ""

    @pytest.mark.parametrize(("ending", "code"), [("(exit code 0)", 0), ("(exit code 1: No matches found)", 1)])
    def test_a_notice_brings_the_tasks_file(self, connect, results, tmp_path, ending, code):
        client = connect("claude")
        call = self.start(client)
        log = saved(tmp_path / "tasks/b1.output", f"7 passed\n\n[exited with code {code}]\n")
        client.record({"type": "queue-operation", "operation": "enqueue", "content": self.notice(log, ending=ending)})
        client.prompt(self.notice(log, ending=ending))
        assert ends(results, call) == [(code, "7 passed\n")]

    def test_a_task_that_ends_just_before_a_stop_keeps_its_status(self, connect, results, tmp_path):
        client = connect("claude")
        log = saved(tmp_path / "tasks/b1.output", "1 failed\n\n[exited with code 3]\n")
        call = self.start(client, backgroundOutputPath=log)
        client.stop(background_tasks=[])
        assert ends(results, call) == [(3, "1 failed\n")]

    def test_task_output_ends_it(self, connect, results):
        client = connect("claude")
        call = self.start(client)
        for status, code, output in [("running", None, "one"), ("failed", 2, "one two")]:
            client.call("TaskOutput", {"task_id": "b1"})
            task = {"task_id": "b1", "status": status, "exitCode": code, "output": output}
            client.hook("PostToolUse", **client.last, tool_response={"task": task})
        assert ends(results, call) == [(2, "one two")]

    def test_bash_output_brings_it_in_pieces(self, connect, results):
        client = connect("claude")
        call = self.start(client)
        for status, code, out, err in [("running", None, "one", "two"), ("completed", 0, "", "")]:
            client.call("BashOutput", {"bash_id": "b1"})
            look = {"shellId": "b1", "status": status, "exitCode": code, "stdout": out, "stderr": err}
            client.hook("PostToolUse", **client.last, tool_response=look)
        assert ends(results, call) == [(0, "one\ntwo\n")]

    def test_a_task_that_was_stopped_is_interrupted(self, connect, results):
        client = connect("claude")
        call = self.start(client)
        client.call("TaskStop", {"task_id": "b1"})
        client.hook("PostToolUse", **client.last, tool_response={"task_id": "b1"})
        assert [each.get("interrupted") for each in results if each["call"] == call] == [True]

    def test_a_task_outlasts_an_interruption(self, connect):
        client = in_marathon(connect("claude"))
        self.start(client)
        client.interrupt()
        client.prompt("continue")
        client.prompt(self.notice())
        assert closes_the_batch(client)


class TestCodex:
    def test_a_command_outlasts_an_interruption(self, connect):
        client = in_marathon(connect("codex"))
        client.propose(CHECK)
        call, output = client.last["tool_use_id"], "Process running with session ID 7\nOutput:\n"
        item = {"type": "function_call_output", "call_id": call, "output": output}
        client.record({"type": "response_item", "payload": item})
        client.interrupt()
        client.prompt("continue")
        client.complete(type="CommandExecution", id=call, aggregated_output="hello", exit_code=0)
        assert closes_the_batch(client)

    def test_without_a_transcript_the_hooks_output_is_sent(self, connect, results):
        client = connect("codex")
        client.transcript.unlink()
        client.propose("make")
        cut = "Warning: truncated output (original token count: 9)\nTotal output lines: 4\n\n"
        client.hook("PostToolUse", **client.last, tool_response=f"{cut}7 passed")
        assert [(each["status_known"], each["output"]) for each in results] == [(False, "7 passed")]


class TestGemini:
    @pytest.fixture
    def process(self):
        with subprocess.Popen([sys.executable, "-c", "import sys; sys.stdin.read()"], stdin=subprocess.PIPE) as process:
            yield process

    @pytest.fixture
    def log(self, process, tmp_path):
        return saved(tmp_path / f"gemini/background-processes/background-{process.pid}.log", "7 passed\n")

    @pytest.fixture
    def client(self, connect, process, tmp_path):
        client = connect("gemini")
        client.transcript = tmp_path / "gemini/project/chats/s1.jsonl"
        saved(client.transcript, "")
        in_marathon(client).propose(CHECK)
        started = f"Command moved to background (PID: {process.pid}). Output hidden."
        client.hook("AfterTool", **client.last, tool_response={"llmContent": started})
        return client

    def list(self, client, process, status, ending=""):
        client.call("list_background_processes", {})
        text = f"- [PID 1] EXITED: `true` (Exit Code: 0)\n- [PID {process.pid}] {status}: `a\nb`{ending}"
        client.hook("AfterTool", **client.last, tool_response={"llmContent": text})

    @pytest.mark.parametrize("ending", [" (Exit Code: 0)", " (Exit Code: 3)", " (Exit Code: 0) (Signal: 9)"])
    def test_the_list_gives_the_status_and_the_log_the_output(self, client, process, log, results, ending):
        self.list(client, process, "RUNNING")
        assert not closes_the_batch(client)
        self.list(client, process, "EXITED", ending)
        assert [each["output"] for each in results if each["call"] == "call-1"] == ["7 passed\n"]
        assert closes_the_batch(client) == (ending == " (Exit Code: 0)")

    @pytest.mark.skipif(os.name != "posix", reason="asks whether a process exists")
    @pytest.mark.parametrize(("written", "output"), [(None, "7 passed\n"), ((1, 1), "")])
    def test_one_that_is_gone_has_no_status(self, client, process, log, results, written, output):
        os.utime(log, written)
        process.communicate()
        closes_the_batch(client)
        assert [(each["status_known"], each["output"]) for each in results] == [(False, output)]

    def test_it_excuses_no_stop_and_outlasts_one(self, client, process):
        assert client.stop().verdict == "deny"
        client.act("ask_user", question="Which name?")
        assert client.stop().verdict == "pass"
        client.prompt("Call it hello.")
        self.list(client, process, "EXITED", " (Exit Code: 0)")
        assert closes_the_batch(client)

    def test_it_does_not_stand_for_what_was_written_after_its_start(self, client, process):
        client.run("echo more >> src/hello.txt")
        self.list(client, process, "EXITED", " (Exit Code: 0)")
        assert not closes_the_batch(client)
