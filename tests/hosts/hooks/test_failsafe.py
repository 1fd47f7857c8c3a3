"""When the engine, the input or the installation is at fault."""

import json
import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path

import pytest
import structlog
from hypothesis import given, settings
from hypothesis import strategies as st
from structlog.testing import capture_logs

from batonpass import Engine, StoreError
from batonpass.hosts import NAMES, host_named
from batonpass.hosts.hooks.bridge import Bridge
from batonpass.hosts.setup.commands import hook_command, windows_program
from batonpass.hosts.state import state_file
from support.hooks import CLIENTS, MARATHON, Reply


@pytest.fixture
def break_engine(monkeypatch):
    def fail(*_):
        raise StoreError("the disk is full")

    return lambda: monkeypatch.setattr(Engine, "send", fail)


def test_a_guarded_session_may_read_and_stop_but_not_change(client, break_engine):
    client.marathon()
    break_engine()
    client.replies.clear()
    assert client.write("src/hello.txt").verdict == client.propose("make").verdict == "deny"
    assert client.propose("cat src/hello.txt").verdict == client.stop().verdict == "pass"
    assert ["the disk is full" in reply.to_user for reply in client.replies] == [True, False, False, False]


def test_a_session_stays_guarded_when_its_notes_are_lost_too(client, break_engine):
    client.marathon()
    state_file("sessions", client.session).write_text('{"torn')
    break_engine()
    assert client.write("src/hello.txt").verdict == "deny"


def test_a_session_that_was_set_free_is_no_longer_held(client, break_engine):
    client.marathon()
    client.prompt("set it aside")
    break_engine()
    assert client.write("src/hello.txt").verdict == "pass"


def test_a_teams_gate_does_not_open(client, project, break_engine):
    (project / "batonpass.toml").write_text('[gate.g]\ndeny = { write = ".env" }')
    break_engine()
    assert client.write(".env").verdict == "deny" and client.propose("ls").verdict == "pass"


def test_any_other_session_goes_on(client, break_engine):
    break_engine()
    assert client.write("a.txt").verdict == "pass"


def test_the_user_can_switch_off_a_broken_engine(client, break_engine, cli):
    client.marathon()
    break_engine()
    assert cli("off").exit_code == 0
    assert client.write("src/hello.txt").raw == {}


def test_a_failure_is_told_in_the_users_language(client, break_engine):
    client.marathon(), client.prompt("请把函数名写得清楚一些")
    break_engine()
    client.replies.clear()
    assert "请告诉用户" in client.write("src/hello.txt").to_agent and "改动都会被拦下" in client.replies[0].to_user


def test_a_damaged_store_is_noticed_by_a_running_process(client):
    client.prompt(MARATHON)
    for path in Path(os.environ["BATONPASS_HOME"]).glob("store.sqlite3*"):
        path.unlink()
    Path(os.environ["BATONPASS_HOME"], "store.sqlite3").write_text("not a database" * 100)
    assert "batonpass has failed" in client.write("src/hello.txt").to_agent


def test_an_engine_that_hangs_is_not_waited_for(project, monkeypatch):
    release = threading.Event()
    monkeypatch.setattr(Engine, "send", lambda *_: release.wait())
    reply = CLIENTS["claude"](Bridge(deadline_seconds=0.05), project).stop()
    release.set()
    assert reply.verdict == "pass" and "no answer within" in reply.to_user


def test_a_broken_policy_keeps_the_last_good_one(client):
    policy = client.project / "batonpass.toml"
    policy.write_text('language = "zh"')
    client.prompt(MARATHON)
    policy.write_text("language = ")
    held = client.write("src/hello.txt")
    assert held.verdict == "deny" and not held.to_agent.isascii() and "batonpass.toml" in held.to_user


def test_a_warning_about_the_policy_is_not_repeated_by_each_new_process(client):
    (client.project / "batonpass.toml").write_text("auto_handoff = true")
    for _ in range(3):
        client.bridge = Bridge()
        client.propose("ls")
    assert sum("batonpass trust" in reply.to_user for reply in client.replies) == 1


@pytest.mark.parametrize("payload", [b"", b"{", b"[]", b"\xff\xfe", b"[" * 100_000])
def test_input_that_is_no_hook_blocks_nothing(payload):
    assert list(json.loads(Bridge().answer_bytes("claude", payload))) == ["systemMessage"]


WORDS = "answers command content error file_path llmContent stdout text tool_name Bash Edit AskUserQuestion ask_user"
FIELDS = "tool_name tool_input tool_response tool_calls prompt error source background_tasks context_window"
values = st.recursive(
    st.none() | st.integers() | st.sampled_from([*WORDS.split(), "run_shell_command", "\ud800", ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(WORDS.split()), inner, max_size=3),
    max_leaves=6,
)


@pytest.mark.parametrize("name", NAMES)
def test_fields_of_any_shape_fail_nothing(connect, name):
    client = connect(name)

    @settings(max_examples=60)
    @given(
        st.sampled_from(list(host_named(name).installation().hooks)),
        st.fixed_dictionaries(dict.fromkeys(FIELDS.split(), values)),
    )
    def check(event, fields):
        assert "batonpass" not in client.hook(event, tool_use_id="c", **fields).to_user

    check()


QUOTE = windows_program if sys.platform == "win32" else shlex.quote


def shell(command, payload=b"{}", **env):
    return subprocess.run(command, shell=True, input=payload, capture_output=True, env=os.environ | env)


@pytest.mark.parametrize("gone", ["batonpass_hook", *[os.path.basename(sys.executable) + " "] * (os.name == "posix")])
def test_a_removed_package_exits_1(gone):
    assert shell(hook_command("gemini").replace(gone, f"gone-{gone}", 1)).returncode == 1


def test_an_unknown_flag_or_host_does_not_exit_2(cli):
    assert cli("hook", "--from-the-future", "claude", input="{}").exit_code == 0
    assert cli("hook", "--from-the-future").exit_code == cli("hook", "cursor").exit_code == 1


@pytest.mark.parametrize("code_page", ["cp1252", "gbk"])
def test_input_is_utf8_and_output_ascii_under_any_code_page(connect, code_page):
    client = connect("claude")
    text = "按长跑模式：加一个问候 🎉"
    payload = json.dumps(client.payload("UserPromptSubmit", prompt=text), ensure_ascii=False).encode("utf-8-sig")
    done = shell(f"{QUOTE(sys.executable)} -m batonpass hook claude", payload, PYTHONIOENCODING=code_page)
    assert "长跑" in Reply(json.loads(done.stdout.decode("ascii"))).to_user
    assert client.journal("user_message")[0]["summary"] == text


def test_a_fail_safe_answer_is_logged(client, break_engine):
    client.start()
    break_engine()
    with capture_logs() as logged:
        client.propose("ls")
    structlog.reset_defaults()  # The capture leaves it configured, and later tests would print their logs.
    assert [(each["event"], each["session"], each["verdict"]) for each in logged] == [
        ("fail-safe answered", "s1", "allow")
    ]


def test_the_hooks_load_without_the_engine():
    program = "import sys, batonpass.hosts.hooks.resident; batonpass.hosts.all_hosts(); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    heavy = ("batonpass.machines", "batonpass.analysis", "batonpass.runtime.core", "structlog", "charset_normalizer")
    assert not [name for name in loaded if name.startswith(heavy)]
