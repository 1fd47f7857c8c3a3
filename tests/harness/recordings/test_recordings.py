"""Each format, written here as its tool writes it."""

import hashlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass.formats import jsonlines
from batonpass.harness.check import check_paths
from batonpass.harness.recordings import open_runs
from support.recordings import TRACE, Run, faults_of, save_lines

AT = "2026-03-02T09:00:00Z"


def claude_row(type, content, **more):
    message = {"content": content, **more.pop("message", {})}
    return {"type": type, "sessionId": "s", "cwd": "/w", "timestamp": AT, "message": message, **more}


def claude_call(number, command, output, **more):
    use = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": command}}
    result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": output, "is_error": "error" in more}
    usage = {"id": f"m{number}", "usage": {"input_tokens": 10, "cache_read_input_tokens": 990}}
    return [claude_row("assistant", [use], message=usage), claude_row("user", [result], **more)]


def claude(times):
    calls = (claude_call(n, "python a.py", f"Exit code 1\n{TRACE}", error=True) for n in range(times))
    rows = [{"type": "summary"}, claude_row("user", "Fix it."), *(row for call in calls for row in call)]
    return [*rows, {"type": "novelty"}, claude_row("assistant", [{"type": "text", "text": "I give up."}])]


def codex_row(type, /, **payload):
    return {"timestamp": AT, "type": type, "payload": payload}


def codex_call(call, name, arguments, status, output=""):
    return [
        codex_row("response_item", type="function_call", name=name, call_id=call, arguments=json.dumps(arguments)),
        codex_row("response_item", type="function_call_output", call_id=call, output=f"{status}\nOutput:\n{output}"),
    ]


def codex(times):
    rows = [codex_row("session_meta", id="s", cwd="/w"), codex_row("novelty")]
    rows.append(codex_row("response_item", type="message", role="user", content=[{"text": "Fix it."}]))
    for n in range(times):
        rows += codex_call(f"t{n}", "exec_command", {"cmd": "python a.py"}, "Process exited with code 1", TRACE)
    return rows


def gemini(times):
    rows = [{"sessionId": "s", "projectHash": hashlib.sha256(b"/w").hexdigest()}, {"type": "novelty"}]
    rows.append({"id": "u", "type": "user", "timestamp": AT, "content": [{"text": "Fix /w/a.py"}]})
    for n in range(times):
        message = {"id": f"m{n}", "type": "gemini", "content": "Again.", "tokens": {"input": 1000}}
        call = {"id": f"t{n}", "name": "run_shell_command", "args": {"command": "python a.py"}, "status": "scheduled"}
        output = f"Output: {TRACE}\nExit Code: 1\nProcess Group PGID: {n}"
        done = {**call, "status": "success", "result": [{"functionResponse": {"response": {"output": output}}}]}
        rows += [message, {**message, "toolCalls": [call]}, {"$set": {}}, {**message, "toolCalls": [done]}]
    return rows


def gemini_whole(times):
    head, *rows = gemini(times)
    return {**head, "messages": [row for row in rows if "type" in row]}


def atif(times):
    call = {"function_name": "bash_command", "arguments": {"keystrokes": "python a.py\n"}}
    step = {"source": "agent", "tool_calls": [call], "observation": {"results": [{"content": TRACE}]}}
    steps = [{"source": "user", "message": "Fix it."}, {"source": "novelty"}, *[step] * times]
    return {"schema_version": "ATIF-v1.4", "steps": steps}


def atif_with_subagent(times):
    steps = [{"source": "user", "message": "Fix it."}]
    return {**atif(0), "steps": steps, "subagent_trajectories": [{**atif(times), "trajectory_id": "helper"}]}


def mini(times, turn=None):
    turn = turn or [
        {"role": "assistant", "content": "THOUGHT: run it\n```bash\npython a.py\n```"},
        {"role": "user", "content": f"<returncode>1</returncode>\n<output>\n{TRACE}</output>"},
    ]
    malformed = [
        {"role": "assistant", "content": "```bash\nls\n```\n```bash\nls\n```"},
        {"role": "user", "content": "One!"},
    ]
    messages = [{"role": "user", "content": "Fix it."}, {"role": "novelty"}, *malformed, *turn * times]
    return {"trajectory_format": "mini-swe-agent-1", "info": {}, "messages": messages}


def mini_with_tools(times):
    call = {"id": "t", "function": {"name": "bash", "arguments": '{"command": "python a.py"}'}}
    result = {"role": "tool", "content": TRACE, "extra": {"returncode": 1}}
    return mini(times, [{"role": "assistant", "content": None, "tool_calls": [call]}, result])


def mini_with_responses(times):
    call = {"type": "function_call", "call_id": "t", "name": "bash", "arguments": '{"command": "python a.py"}'}
    words = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Again."}]}
    response = {"object": "response", "output": [{"type": "reasoning"}, words, call], "usage": {"input_tokens": 1000}}
    result = {"type": "function_call_output", "call_id": "t", "output": TRACE, "extra": {"returncode": 1}}
    return mini(times, [response, result])


def mini_with_tags(times):
    command = {"role": "assistant", "content": "<mswea_bash_command>python a.py</mswea_bash_command>"}
    return mini(times, [command, {"role": "user", "content": f"<returncode>1</returncode>{TRACE}"}])


def swe(times, action="python a.py", observation=TRACE):
    step = {"action": action, "observation": observation, "state": '{"open_file": "/w/a.py", "working_dir": "/w"}'}
    return {"trajectory": [step] * times, "history": [{"role": "user", "content": "Fix it."}]}


def openhands(times):
    rows = [{"id": 0, "source": "user", "action": "message", "args": {"content": "Fix it."}}]
    for n in range(1, times + 1):
        rows.append({"id": n, "source": "agent", "action": "run", "args": {"command": "python a.py"}})
        status = {"metadata": {"exit_code": 1, "working_dir": "/w"}}
        rows.append({"source": "agent", "cause": n, "observation": "run", "content": TRACE, "extras": status})
    return [*rows, {"source": "agent", "action": "novelty"}]


def openhands_output(times):
    return {"instance_id": "one", "history": openhands(times)}


def sdk_message(text, source="user", **more):
    return {"kind": "MessageEvent", "source": source, "llm_message": {"content": [{"text": text}]}, **more}


def sdk_call(call, tool, action, **observation):
    named = {"tool_name": tool, "tool_call_id": call}
    return [
        {"kind": "ActionEvent", "source": "agent", "action": {"kind": "SomeAction", **action}, **named},
        {"kind": "ObservationEvent", "source": "environment", "observation": observation, **named},
    ]


def openhands_sdk(times):
    rows = [{"kind": "SystemPromptEvent", "source": "agent"}, sdk_message("Fix it.")]
    failed = {"content": [{"text": TRACE}], "exit_code": 1, "metadata": {"working_dir": "/w"}}
    for n in range(times):
        rows += sdk_call(f"t{n}", "terminal", {"command": "python a.py"}, **failed)
    return [*rows, {"kind": "novelty", "source": "agent"}]


def openhands_sdk_output(times):
    return {"instance_id": "one", "history": openhands_sdk(times)}


def events(times):
    return [*Run(workspace="/w").user("Fix it.").fail(times=times).events, {"type": "novelty"}]


FORMATS = {
    claude: "claude-code",
    codex: "codex",
    gemini: "gemini-cli",
    gemini_whole: "gemini-cli",
    atif: "atif",
    atif_with_subagent: "atif",
    mini_with_responses: "mini-swe-agent",
    mini_with_tags: "mini-swe-agent",
    mini: "mini-swe-agent",
    mini_with_tools: "mini-swe-agent",
    swe: "swe-agent",
    openhands: "openhands",
    openhands_output: "openhands",
    openhands_sdk: "openhands",
    openhands_sdk_output: "openhands",
    events: "events",
}
SAVED = {
    "bom and crlf": lambda text: b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.encode("utf-16"),
    "gbk": lambda text: text.replace("Fix", "修好这个问题").encode("gbk"),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "python's NaN": lambda text: text.replace("{", '{"cost": NaN, "limit": -Infinity, ', 1).encode(),
    "blank lines": lambda text: ("\n" + text.replace("\n", "\n\n")).encode(),
}


def save(folder, run):
    if isinstance(run, list):
        return save_lines(folder / "run.jsonl", run)
    (folder / "run.json").write_text(json.dumps(run, indent=1))
    return folder / "run.json"


def read(folder, run, *types):
    return [e for recording in open_runs(save(folder, run)) for _, e in recording.events if e["type"] in types]


@pytest.mark.parametrize("make", FORMATS)
def test_every_format_shows_the_same_loop(tmp_path, make):
    report = check_paths([save(tmp_path, make(3))])
    [run] = report.runs
    assert (run.format, run.calls, report.problems) == (FORMATS[make], 3, ())
    assert faults_of(run) == [("reset.repeated-failure", "deny")]
    assert run.skipped == ({} if make is swe else {"novelty": 1})


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("make", [events, claude, mini])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, make, saved):
    path = save(tmp_path, make(3))
    path.write_bytes(SAVED[saved](path.read_text()))
    report = check_paths([path])
    assert (report.runs[0].calls, report.runs[0].denied, report.problems) == (3, True, ())


@pytest.mark.parametrize(
    "write",
    [
        json.dumps,
        lambda rows: json.dumps(rows, indent=2),
        lambda rows: "\n".join(json.dumps(r, indent=2) for r in rows),
    ],
    ids=["array", "indented array", "indented records"],
)
def test_records_need_not_be_one_a_line(tmp_path, write):
    (tmp_path / "run.json").write_text(write(events(3)))
    report = check_paths([tmp_path])
    assert (report.runs[0].calls, report.problems) == (3, ())


@pytest.mark.parametrize("place", [0, 3, 9])
@pytest.mark.parametrize(
    "damage", ['{"type": "tool_', "[1]", "[" * 5000, '{"type": "stpo", "session": "s"}', "x" * 20_000]
)
def test_a_damaged_line_is_named_and_the_rest_is_checked(tmp_path, monkeypatch, place, damage):
    monkeypatch.setattr(jsonlines, "MAX_LINE_BYTES", 10_000)
    lines = [json.dumps(event) for event in events(3)]
    (tmp_path / "run.jsonl").write_text("\n".join([*lines[:place], damage, *lines[place:]]))
    report = check_paths([tmp_path])
    assert [problem.message.partition(":")[0] for problem in report.problems] == [f"line {place + 1}"]
    assert report.runs[0].denied


def test_a_heading_of_several_lines_does_not_hide_the_run(tmp_path):
    path = save(tmp_path, events(3))
    path.write_text("$ agent --log\nStarting\n" + path.read_text())
    report = check_paths([path])
    assert (report.runs[0].denied, len(report.problems)) == (True, 2)


def test_a_file_of_faults_is_given_up_on(tmp_path):
    report = check_paths([save(tmp_path, [{"type": "stop"}] * 10_000)])
    assert report.runs == () and len(report.problems) < 50


def test_each_line_of_an_evaluation_is_a_run(tmp_path):
    path = save(tmp_path, [openhands_output(3), {**openhands_output(1), "instance_id": "two"}])
    assert [(run.path[-4:], run.denied) for run in check_paths([path]).runs] == [("#one", True), ("#two", False)]


@pytest.mark.parametrize("make", [claude, codex, gemini, swe, openhands, openhands_sdk, events])
def test_the_workspace_is_found(tmp_path, make):
    assert [recording.reader.root for recording in open_runs(save(tmp_path, make(1)))] == ["/w"]


def test_a_claude_code_session_in_which_nothing_was_said_is_no_fault(tmp_path):
    report = check_paths([save(tmp_path, [{"type": "summary", "summary": "x", "leafUuid": "1"}])])
    assert ([run.calls for run in report.runs], report.problems) == ([0], ())


def test_a_stray_record_among_whole_runs_is_a_fault(tmp_path):
    report = check_paths([save(tmp_path, [openhands_output(1), {"hello": 1}])])
    assert (len(report.runs), [problem.message for problem in report.problems]) == (
        1,
        ["line 2: not a run of openhands"],
    )


def test_claude_code_tells_people_from_notices(tmp_path):
    rows = [
        claude_row("user", "<command-name>/go</command-name><command-args>in marathon mode</command-args>"),
        claude_row("user", "<task-notification>yes</task-notification>"),
        claude_row("user", "yes", isCompactSummary=True),
        claude_row("user", "yes", isSidechain=True),
        claude_row("user", [{"type": "tool_result", "tool_use_id": "q"}], toolUseResult={"answers": {"Go?": "Sure"}}),
    ]
    heard = read(tmp_path, rows, "user_message")
    assert [event["text"] for event in heard if event["origin"] == "human"] == ["in marathon mode", "Sure"]


def test_claude_code_stops_only_where_a_turn_ends(tmp_path):
    words = claude_row("assistant", [{"type": "text", "text": "Look."}])
    rows = [words, *claude_call(1, "make", "", toolUseResult={"backgroundTaskId": "b7"}), words]
    rows += [claude_row("user", "<task-notification>b7</task-notification>"), words, claude_row("user", "More.")]
    rows += [
        *claude_call(2, "ls", ""),
        claude_row("user", "[Request interrupted by user]"),
        words,
        *claude_call(3, "ls", ""),
    ]
    stops = [(stop["background"], stop["interrupted"]) for stop in read(tmp_path, rows, "stop")]
    assert stops == [(True, False), (False, False), (False, True)]


def test_claude_code_records_approvals_and_refusals(tmp_path):
    rows = claude_call(1, "git push", "", permissionDecision={"decision": "accept", "source": "user_temporary"})
    rows += claude_call(2, "git push", "", permissionDecision={"source": "user_permanent", "reasonType": "rule"})
    rows += claude_call(3, "git push", "This command requires approval", error=True)
    results = [(result["approved"], result.get("refused")) for result in read(tmp_path, rows, "tool_result")]
    assert results == [(True, None), (False, None), (False, True)]
    assert [usage["context_tokens"] for usage in read(tmp_path, rows, "usage")] == [1000] * 3


def test_a_codex_mcp_call_fails_by_its_item(tmp_path):
    call, output = codex_call("m", "mcp__batonpass__marathon_finish", {}, "Wall time: 0.1 seconds", "Not yet.")
    item = codex_row("event_msg", type="item_completed", item={"type": "McpToolCall", "id": "m", "status": "failed"})
    assert [result["ok"] for result in read(tmp_path, [call, output, call, item, output], "tool_result")] == [
        True,
        False,
    ]


def test_a_codex_command_ends_in_a_later_poll(tmp_path):
    rows = codex_call("run", "exec_command", {"cmd": "make"}, "Process running with session ID 7", "one ")
    rows += codex_call("poll", "write_stdin", {"session_id": 7, "chars": ""}, "Process exited with code 2", "two")
    last = read(tmp_path, rows, "tool_result")[-1]
    assert (last["call"], last["exit_code"], last["output"]) == ("run", 2, "one two")


def ends_of(tmp_path, rows, call):
    results = read(tmp_path, rows, "tool_result")
    return [(each.get("exit_code"), each["output"]) for each in results if each["call"] == call]


def test_a_codex_command_outlasts_a_failed_poll_and_ends_by_its_event(tmp_path):
    rows = codex_call("run", "exec_command", {"cmd": "make"}, "Process running with session ID 7", "one ")
    rows += codex_call("bad", "write_stdin", {"session_id": 7, "chars": "y"}, "write_stdin failed: stdin is closed")
    item = {"type": "CommandExecution", "id": "run", "exit_code": 2, "aggregated_output": "one two"}
    rows.append(codex_row("event_msg", type="item_completed", item=item))
    assert ends_of(tmp_path, rows, "run") == [(2, "one two")]
    rows += codex_call("poll", "write_stdin", {"session_id": 7}, "Process exited with code 2", "two")
    assert ends_of(tmp_path, rows, "run") == [(2, "one two")]


def test_a_claude_code_command_ends_with_its_notice(tmp_path):
    log = tmp_path / "tasks/b7.output"
    log.parent.mkdir()
    log.write_text("1 failed\n\n[exited with code 1]\n")
    fields = f"<task-id>b7</task-id><output-file>{log}</output-file><status>failed</status>"
    notice = f"<task-notification>{fields}<summary>It failed with exit code 1</summary></task-notification>"
    started = claude_call(1, "make", "Command running in background with ID: b7. It goes to /tmp/tasks/b7.output")
    rows = [*started, claude_row("assistant", [{"type": "text", "text": "I wait."}]), claude_row("user", "Well?")]
    assert ends_of(tmp_path, rows, "t1") == [(None, "")]
    rows += [{"type": "queue-operation", "operation": "enqueue", "content": notice}, claude_row("user", notice)]
    assert ends_of(tmp_path, rows, "t1") == [(1, "1 failed\n")]


def test_the_approval_of_a_background_command_comes_before_the_next_reply(tmp_path):
    more = {"toolUseResult": {"backgroundTaskId": "b7"}, "permissionDecision": {"source": "user_temporary"}}
    rows = [*claude_call(1, "git push", "", **more), claude_row("user", "And then?")]
    result, reply = read(tmp_path, rows, "tool_result", "user_message")
    assert result["approved"] and reply["text"] == "And then?"


def gemini_calls(*calls):
    def call(number, name, args, output):
        result = [{"functionResponse": {"response": {"output": output}}}]
        return {"id": f"g{number}", "name": name, "args": args, "status": "success", "result": result}

    made = [call(number, *each) for number, each in enumerate(calls)]
    return [{"sessionId": "s", "projectHash": "h"}, {"id": "m", "type": "gemini", "toolCalls": made}]


@pytest.mark.parametrize(("looks", "code"), [("read list", 3), ("list read", 3), ("read", None)])
def test_a_gemini_command_ends_in_the_list_of_processes(tmp_path, looks, code):
    known = {
        "read": ("read_background_output", {"pid": 7}, "Full Log Output:\n1 failed"),
        "list": ("list_background_processes", {}, "- [PID 7] EXITED: `make` (Exit Code: 3)"),
    }
    start = ("run_shell_command", {"command": "make"}, "Command is running in background. PID: 7. Initial output:")
    assert ends_of(tmp_path, gemini_calls(start, *map(known.get, looks.split())), "g0") == [(code, "1 failed")]


def test_geminis_note_on_a_long_output_hides_no_status(tmp_path):
    note = "Output too large. Showing first 8 and last 32 characters. For full output see: /a.txt"
    text = f"{note}\n<untrusted_context>\nOutput: end\nExit Code: 2\nProcess Group PGID: 7\n</untrusted_context>"
    assert ends_of(tmp_path, gemini_calls(("run_shell_command", {"command": "make"}, text)), "g0") == [(2, "end")]


@pytest.mark.parametrize(
    ("action", "observation", "call", "ok"),
    [
        (
            "edit 3:4\nx = 1\nend_of_edit",
            "",
            {"kind": "edit", "path": "/w/a.py", "new": "x = 1", "lines": [3, 4]},
            True,
        ),
        ("open b.py 10", TRACE, {"kind": "read", "path": "b.py"}, True),
        ("cat error.log", TRACE, {"kind": "shell"}, True),
        ("str_replace_editor create /w/c.py --file_text 'x'", "", {"kind": "write", "content": "x"}, True),
        ("g++ a.cpp", "bash: g++: command not found", {"kind": "shell"}, False),
    ],
)
def test_swe_agents_commands(tmp_path, action, observation, call, ok):
    called, returned = read(tmp_path, swe(1, action, observation), "tool_call", "tool_result")
    assert call.items() <= called.items() and returned["ok"] is ok


def humans(folder, run):
    return [event["text"] for event in read(folder, run, "user_message") if event["origin"] == "human"]


def statuses(folder, run):
    def status(result):
        marks = [mark for mark in ("refused", "interrupted") if result.get(mark)]
        return marks[0] if marks else result["ok"] if result.get("status_known", True) else "unknown"

    return list(map(status, read(folder, run, "tool_result")))


def renamed(run, old, new):
    assert old in json.dumps(run)
    return json.loads(json.dumps(run).replace(old, new))


@pytest.mark.parametrize(
    ("make", "old", "new"),
    [
        (claude, '"tool_use"', '"tool_request"'),
        (claude, '"assistant"', '"model"'),
        (codex, '"function_call"', '"invocation"'),
        (gemini, '"toolCalls"', '"functionCalls"'),
        (gemini_whole, '"type": "gemini"', '"type": "model"'),
        (atif, '"tool_calls"', '"actions"'),
        (atif, '"function_name"', '"name"'),
        (atif, '"source": "agent"', '"source": "assistant"'),
        (atif_with_subagent, '"subagent_trajectories"', '"children"'),
        (mini, "```bash", "```sh"),
        (mini_with_tools, '"assistant"', '"model"'),
        (mini_with_responses, '"function_call"', '"shell_call"'),
        (swe, '"action"', '"act"'),
        (openhands, '"action": "run"', '"action": "execute"'),
        (openhands_sdk, '"ActionEvent"', '"StepEvent"'),
        (openhands_sdk_output, '"kind"', '"class"'),
    ],
)
def test_a_run_whose_calls_were_all_missed_is_unreadable(tmp_path, make, old, new):
    save(tmp_path, renamed(make(2), old, new))
    report = check_paths([tmp_path])
    assert report.runs == () and "none of its tool calls could be read" in report.problems[0].message


def test_the_skipped_records_are_named(tmp_path):
    rows = [*Run().user("Fix it.").events, {"type": "tool.start", "command": "ls"}]
    assert "skipped: tool.start (1)" in check_paths([save(tmp_path, rows)]).problems[0].message


def test_calls_in_an_unknown_format_are_not_passed_over_in_a_folder(tmp_path):
    (tmp_path / "settings.json").write_text('{"hooks": [{"type": "command", "command": "ls"}], "tools": ["bash"]}')
    (tmp_path / "chat.json").write_text('[{"role": "assistant", "tool_calls": [{"id": "t"}]}]')
    assert [problem.path[-9:] for problem in check_paths([tmp_path]).problems] == ["chat.json"]


def chats():
    yield from (claude(0), codex(0), gemini(0), events(0), swe(0))
    yield [*openhands_sdk(0), *sdk_call("t", "finish", {"message": "Hello."})]
    yield [*openhands(0)[:1], {"id": 1, "source": "agent", "action": "finish", "args": {"final_thought": "Hello."}}]
    yield {**atif(0), "steps": [*atif(0)["steps"], {"source": "agent", "message": "Hello.", "tool_calls": []}]}
    yield mini(0)


@pytest.mark.parametrize("chat", list(chats()))
def test_a_chat_without_calls_is_readable(tmp_path, chat):
    report = check_paths([save(tmp_path, chat)])
    assert ([run.calls for run in report.runs], report.problems) == ([0], ())


def test_a_saved_openhands_conversation_is_one_run(tmp_path):
    for number, event in enumerate(openhands_sdk(3), 99_997):
        save_lines(tmp_path / "events" / f"event-{number:05}-0123abcd.json", [event])
    (tmp_path / "base_state.json").write_text('{"id": "0123abcd"}')
    report = check_paths([tmp_path])
    assert ([(run.calls, run.denied) for run in report.runs], report.problems) == ([(3, True)], ())


@pytest.mark.parametrize(
    ("tool", "action", "call"),
    [
        ("terminal", {"command": "C-c", "is_input": True}, {"kind": "other", "name": "wait"}),
        ("file_editor", {"command": "create", "path": "/w/a", "file_text": "x"}, {"kind": "write", "content": "x"}),
        ("edit", {"file_path": "/w/a", "old_string": "x", "new_string": "y"}, {"kind": "edit", "new": "y"}),
        ("grep", {"pattern": "x"}, {"kind": "search"}),
        ("apply_patch", {"patch": "*** Begin Patch"}, {"kind": "shell"}),
        ("deploy", {"data": {"to": "prod"}}, {"name": "deploy", "input": {"to": "prod"}}),
    ],
)
def test_the_openhands_sdks_tools(tmp_path, tool, action, call):
    [called] = read(tmp_path, sdk_call("t", tool, action), "tool_call")
    assert {name: called[name] for name in call} == call


def test_how_an_openhands_sdk_call_ends(tmp_path):
    action, seen = sdk_call("t", "terminal", {"command": "make"})
    ends = [{**seen, "observation": given} for given in ({"exit_code": 0}, {"exit_code": -1}, {"is_error": True}, {})]
    ends += [{**seen, "kind": "UserRejectObservation"}, {**seen, "kind": "AgentErrorEvent"}]
    relayed = {**seen, "kind": "ACPToolCallEvent", "tool_kind": "execute", "raw_input": {"command": "make"}}
    rows = [row for end in ends for row in (action, end)] + [relayed, {**relayed, "status": "failed"}]
    assert statuses(tmp_path, rows) == [True, "interrupted", False, "unknown", "refused", False, False]


def test_mini_swe_agent_matches_results_to_calls_by_id(tmp_path):
    actions = [{"command": name, "tool_call_id": name} for name in ("make", "ls", "rm")]
    ends = {"ls": {"returncode": 0}, "make": {"returncode": 2}}
    ends["rm"] = {"returncode": -1, "exception_info": "action was not executed"}
    results = [{"type": "function_call_output", "call_id": name, "extra": extra} for name, extra in ends.items()]
    run = mini(1, [{"object": "response", "usage": {"input_tokens": 7}, "extra": {"actions": actions}}, *results])
    assert [call["command"] for call in read(tmp_path, run, "tool_call")] == ["ls", "make", "rm"]
    assert statuses(tmp_path, run) == [True, False, "refused"]
    assert [usage["context_tokens"] for usage in read(tmp_path, run, "usage")] == [7]


def atif_step(command, **result):
    call = {"tool_call_id": "t", "function_name": "Bash", "arguments": {"command": command}}
    return {"source": "agent", "tool_calls": [call], "observation": {"results": [{"source_call_id": "t", **result}]}}


def test_an_atif_subagent_is_read_where_it_is_referred_to(tmp_path):
    inner = {"trajectory_id": "b", "steps": [atif_step("three")]}
    outer = {"trajectory_id": "a", "steps": [atif_step("two")], "subagent_trajectories": [inner]}
    references = [{"trajectory_id": "a"}, {"trajectory_path": "other.json"}]
    steps = [atif_step("one", subagent_trajectory_ref=references), atif_step("four")]
    run = {**atif(0), "steps": steps, "subagent_trajectories": [outer]}
    calls = [(call["command"], call["agent"]) for call in read(tmp_path, run, "tool_call")]
    assert calls == [("one", ""), ("two", "sub1."), ("three", "sub1.sub1."), ("four", "")]
    assert check_paths([tmp_path]).runs[0].skipped == {"a subagent in another file": 1}


def test_only_what_a_person_typed_is_a_humans(tmp_path):
    queued = {"type": "queued_command", "prompt": "yes", "commandMode": "task-notification"}
    marks = ({"promptSource": "system"}, {"origin": {"kind": "coordinator"}}, {"isSynthetic": True})
    rows = [claude_row("user", "continue", **mark) for mark in marks] + [
        claude_row("attachment", "", attachment=queued)
    ]
    assert humans(tmp_path, [*rows, claude_row("user", "Mine.", promptSource="typed")]) == ["Mine."]
    assert humans(tmp_path, atif_with_subagent(1)) == ["Fix it."]
    sidechain = {"source": "user", "message": "yes", "extra": {"is_sidechain": True}}
    assert humans(tmp_path, {**atif(0), "steps": [sidechain]}) == []
    for subagent in ("review", {"thread_spawn": {"parent_thread_id": "p"}}):
        assert humans(tmp_path, [codex_row("session_meta", id="s", source={"subagent": subagent}), *codex(1)[1:]]) == []
    head, *rows = gemini(1)
    assert humans(tmp_path, [{**head, "kind": "subagent"}, *rows]) == []
    others = [
        sdk_message("yes", sender="lead"),
        sdk_message("yes", "environment"),
        sdk_message("[Stop hook feedback] go"),
    ]
    assert humans(tmp_path, [*openhands_sdk(1), *others]) == ["Fix it."]
    typed = {
        "role": "user",
        "content": "The user added a new task: Add docs",
        "extra": {"interrupt_type": "UserNewTask"},
    }
    assert humans(tmp_path, mini(1, [typed])) == ["Fix it.", "Add docs"]


@pytest.mark.parametrize(
    ("run", "status"),
    [
        (swe(1, "pytest", "1 error"), "unknown"),
        ({**atif(0), "steps": [atif_step("pytest", content="1 error")]}, "unknown"),
        ({**atif(0), "steps": [atif_step("pytest", content="Exit code 0")]}, True),
        ({**atif(0), "steps": [atif_step("pytest", extra={"tool_result_is_error": True})]}, False),
        ({**atif(0), "steps": [atif_step("pytest", extra={"tool_result_is_error": False})]}, True),
        (renamed(mini(1), "returncode", "status"), "unknown"),
        (renamed(openhands(1), "exit_code", "status"), "unknown"),
        (codex_call("t", "exec_command", {"cmd": "pytest"}, "Finished with status 1"), "unknown"),
        (renamed(openhands_sdk(1), '"exit_code": 1', '"exit_code": 1.0'), False),
        (renamed(mini_with_responses(1), '"returncode": 1', '"returncode": "1"'), False),
        (claude_call(1, "pytest", "3 passed"), True),
    ],
)
def test_a_status_that_cannot_be_read_is_no_pass(tmp_path, run, status):
    assert statuses(tmp_path, run) == [status]


def test_a_batch_that_rests_on_an_unknown_status_is_not_checkable():
    def evidence(run):
        report = {"done": "the exporter", "evidence": "tests pass", "artifacts": ["src/export.py"]}
        return run.act("marathon_batch_done", **report).check().rules["marathon.evidence"]

    def tested(**result):
        return Run().marathon().write("src/export.py").shell("pytest", **result)

    assert evidence(tested()) == "passed"
    assert evidence(tested(status_known=False)) == "not checkable"
    assert evidence(tested(status_known=False).write("src/export.py")) == "violated"


def places(value):
    for name, child in value.items() if isinstance(value, dict) else enumerate(value):
        yield value, name
        if isinstance(child, dict | list):
            yield from places(child)


@pytest.mark.parametrize("make", FORMATS)
@settings(max_examples=25)
@given(data=st.data())
def test_a_field_of_the_wrong_type_never_crashes(tmp_path, make, data):
    run = json.loads(json.dumps(make(1)))
    parent, name = data.draw(st.sampled_from(list(places(run))))
    parent[name] = data.draw(st.sampled_from([None, True, -1, 10**30, "", "\ud800", [], [[]], {}, {"text": 1}]))
    (tmp_path / "run.json").write_text(json.dumps(run))
    report = check_paths([tmp_path / "run.json"])
    assert report.runs or report.problems
