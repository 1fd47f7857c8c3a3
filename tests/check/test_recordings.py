"""Each format, written here as its tool writes it."""

import hashlib
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass.harness.check import check_paths
from batonpass.harness.recordings import open_runs
from batonpass.runtime import jsonlines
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


def events(times):
    return [*Run(workspace="/w").user("Fix it.").fail(times=times).events, {"type": "novelty"}]


FORMATS = {
    claude: "claude-code",
    codex: "codex",
    gemini: "gemini-cli",
    gemini_whole: "gemini-cli",
    atif: "atif",
    mini: "mini-swe-agent",
    mini_with_tools: "mini-swe-agent",
    swe: "swe-agent",
    openhands: "openhands",
    openhands_output: "openhands",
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


@pytest.mark.parametrize("make", [claude, codex, gemini, swe, openhands, events])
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
    stops = [(stop["background"], stop.get("interrupted")) for stop in read(tmp_path, rows, "stop")]
    assert stops == [(True, None), (False, None), (False, True)]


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
