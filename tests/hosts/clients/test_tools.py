import pytest

from batonpass.hosts.clients.claude import tools as claude
from batonpass.hosts.clients.codex import tools as codex
from batonpass.hosts.clients.common import Outcome
from batonpass.hosts.clients.gemini import tools as gemini

PATCH = "*** Begin Patch\n*** Add File: a.txt\n+one\n*** End Patch"
EDIT = {"file_path": "a.py", "old_string": "x", "new_string": "y"}


@pytest.mark.parametrize(
    ("dialect", "tool", "given", "fields"),
    [
        (claude, "Bash", {"command": "ls"}, {"kind": "shell", "command": "ls"}),
        (claude, "Read", {"file_path": "a.py"}, {"kind": "read", "path": "a.py"}),
        (claude, "Grep", {"pattern": "x", "path": "src"}, {"kind": "search", "query": "x src"}),
        (claude, "Write", {"file_path": "a.py", "content": ""}, {"kind": "write", "path": "a.py", "content": ""}),
        (claude, "Edit", EDIT, {"kind": "edit", "path": "a.py", "old": "x", "new": "y"}),
        (
            claude,
            "MultiEdit",
            {"file_path": "a.py", "edits": [EDIT, EDIT]},
            {"kind": "edit", "path": "a.py", "old": "x\nx", "new": "y\ny"},
        ),
        (claude, "NotebookEdit", {"notebook_path": "n", "new_source": "y"}, {"kind": "edit", "path": "n", "new": "y"}),
        (claude, "Write", {"file_path": 3}, {"kind": "other", "name": "Write", "input": {"file_path": 3}}),
        (claude, "Bash", None, {"kind": "other", "name": "Bash", "input": {}}),
        (codex, "exec_command", {"cmd": "ls", "workdir": "src"}, {"kind": "shell", "command": "ls", "cwd": "src"}),
        (codex, "shell", {"command": ["bash", "-lc", "ls | wc"]}, {"kind": "shell", "command": "ls | wc"}),
        (codex, "shell", {"command": ["rm", "a b"]}, {"kind": "shell", "command": "rm 'a b'"}),
        (codex, "apply_patch", PATCH, {"kind": "shell", "command": f"apply_patch <<'EOF'\n{PATCH}\nEOF"}),
        (
            gemini,
            "run_shell_command",
            {"command": "ls", "dir_path": "a"},
            {"kind": "shell", "command": "ls", "cwd": "a"},
        ),
        (gemini, "replace", EDIT, {"kind": "edit", "path": "a.py", "old": "x", "new": "y"}),
        (gemini, "list_directory", {"dir_path": "src"}, {"kind": "read", "path": "src"}),
    ],
)
def test_a_tool_becomes_a_call(dialect, tool, given, fields):
    assert dialect.call_fields(tool, given) == fields


def test_a_patch_cannot_end_its_own_heredoc():
    first, *body, last = codex.call_fields("apply_patch", {"command": f"{PATCH}\nEOF\nls"})["command"].splitlines()
    assert first == f"apply_patch <<'{last}'" and last not in body


@pytest.mark.parametrize(
    ("dialect", "prefix"), [(claude, "mcp__batonpass__"), (codex, "mcp__batonpass__"), (gemini, "mcp_batonpass_")]
)
def test_only_our_own_tools_are_actions(dialect, prefix):
    assert dialect.action_of(prefix + "ask_user", {"question": "?", "_caller": "s"}) == ("ask_user", {"question": "?"})
    assert dialect.action_of(prefix.replace("batonpass", "jira") + "status", {}) is None


def test_an_action_under_another_name_is_still_that_action():
    assert gemini.action_of("mcp_batonpass_ask_user_question", {"question": "?"}) == ("ask_user", {"question": "?"})


def test_cached_tokens_count_once():
    apart = {"input_tokens": 10, "cache_read_input_tokens": 170_000, "cache_creation_input_tokens": 2_000}
    assert claude.context_tokens(apart) == 172_010
    assert codex.context_tokens({"input_tokens": 172_010, "cached_input_tokens": 170_000}) == 172_010
    assert gemini.context_tokens({"input": 172_010, "cached": 170_000}) == 172_010


def test_of_two_inner_requests_the_last_counts():
    inner = [{"type": "message", "input_tokens": 96_000}, {"type": "message", "input_tokens": 96_500}]
    advisor = {"type": "advisor_message", "input_tokens": 7}
    assert claude.context_tokens({"input_tokens": 192_500, "iterations": [*inner, advisor]}) == 96_500


@pytest.mark.parametrize("usage", [None, {}, {"input_tokens": 0, "input": 0}, {"input_tokens": "9", "input": True}])
def test_a_record_without_a_count_is_no_reading(usage):
    assert [dialect.context_tokens(usage) for dialect in (claude, codex, gemini)] == [None] * 3


@pytest.mark.parametrize(
    ("dialect", "notice"),
    [
        (claude, "<task-notification>\n<result>OK, go ahead</result>"),
        (claude, "This session is being continued from a previous conversation. The plan was approved."),
        (codex, '<hook_prompt hook_run_id="1">yes</hook_prompt>'),
        (gemini, "<hook_context>OK, go ahead</hook_context>\n"),
    ],
)
def test_notices_are_told_from_people(dialect, notice):
    assert dialect.is_host_notice(notice)
    assert not dialect.is_host_notice(f"what does this mean? {notice}")


def test_a_windows_status_is_read_whole():
    status = 3221225477
    assert claude.outcome(f"Exit code {status}\nboom", is_error=True) == Outcome(False, "boom", status)
    assert gemini.outcome("run_shell_command", f"Output: boom\nExit Code: {status}") == Outcome(False, "boom", status)
    assert codex.command_result(f"Exit code: {status}\nOutput:\nboom").exit_code == status


def test_what_a_command_prints_is_not_taken_for_its_status():
    printed = "Exit Code: 1\nProcess running with session ID 7"
    assert gemini.outcome("run_shell_command", f"Output: {printed}\nProcess Group PGID: 9") == Outcome(True, printed, 0)
    result = codex.command_result(f"Exit code: 0\nOutput:\n{printed}")
    assert (result.exit_code, result.process) == (0, "")
