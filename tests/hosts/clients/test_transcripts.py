"""What only the transcript tells: tokens, and what the agent said."""

import pytest

from batonpass.hosts import host_named
from batonpass.hosts.clients import transcripts
from support.hooks import CLIENTS, LONG_TASK

ALERT = "[handoff.budget]"
with_a_transcript = pytest.mark.parametrize(
    "client", [name for name in CLIENTS if host_named(name).decoder], indirect=True
)


def readings(client):
    return [entry["context_tokens"] for entry in client.journal("usage")]


def test_only_the_latest_reading_is_sent_and_only_once(client):
    client.think(1_000)
    client.think(2_000)
    client.run("ls")
    client.run("ls")
    assert readings(client) == [2_000]


@pytest.mark.parametrize("name", ["claude", "codex"])
@pytest.mark.parametrize(("window", "state"), [(1_000_000, "idle"), (200_000, "closing"), (None, "idle")])
def test_a_window_is_never_guessed(connect, name, window, state):
    client = connect(name)
    client.prompt(LONG_TASK)
    client.think(180_000, window=window)
    client.run("ls")
    assert client.states["handoff"] == state


def test_a_reading_from_before_a_compaction_raises_nothing_after_it(client):
    client.prompt(LONG_TASK)
    client.think(310_000)
    client.run("ls")
    assert client.told(ALERT) == 1
    client.compact()
    client.run("ls")
    assert client.told(ALERT) == 1 and client.states["handoff"] == "idle"
    client.think(310_000)
    client.run("ls")
    assert client.told(ALERT) == 2 and client.states["handoff"] == "closing"


@with_a_transcript
def test_a_reading_that_reaches_the_transcript_late_is_dropped_at_the_compaction(client):
    client.start()
    client.prompt(LONG_TASK)
    client.think(310_000)
    client.record(client.boundary) if client.name != "gemini" else client.compact()
    client.run("ls")
    assert readings(client) == []


@with_a_transcript
def test_each_message_counts_once_and_the_last_belongs_to_the_stop(client):
    client.think(1_000, "First I look.")
    client.run("ls")
    client.stop("That is all.")
    if host_named(client.name).stop_has_text:  # Else the stop has waited for this row.
        client.think(1_100, "That is all.")
    client.run("ls")
    assert [entry["summary"] for entry in client.journal("agent_message")] == ["First I look."]


@with_a_transcript
def test_broken_and_half_written_rows_lose_nothing(client):
    client.think(1_000)
    row = client.transcript.read_bytes()
    junk = b'\xff"assistant" "gemini" "token_\n["assistant","gemini","token_"]\n'
    client.transcript.write_bytes(junk + row[:20])
    client.propose("ls")
    client.transcript.write_bytes(junk + row)
    client.run("ls")
    assert readings(client) == [1_000]


def test_a_transcript_that_shrank_is_read_afresh(client):
    client.think(1_000, "x" * 500)
    client.run("ls")
    client.transcript.write_text("")
    client.think(2_000)
    client.run("ls")
    assert readings(client) == [1_000, 2_000]


@pytest.mark.parametrize("name", ["claude", "gemini"])
def test_an_old_interrupt_is_not_lived_again(connect, name):
    client = connect(name)
    client.interrupt()
    client.start("resume")
    assert client.journal("stop") == []


@pytest.mark.parametrize("offset", [None, 0])
@with_a_transcript
def test_only_the_end_of_a_long_transcript_is_read(client, offset):
    client.think(1_000)
    client.record({"padding": "x" * transcripts.MAX_BYTES})
    client.think(2_000)
    entries, reached = transcripts.new_entries(host_named(client.name).decoder, str(client.transcript), offset)
    assert {entry.tokens for entry in entries if getattr(entry, "tokens", None)} == {2_000}
    assert reached == client.transcript.stat().st_size


def test_a_copy_of_the_history_is_not_heard_again(connect):
    client = connect("gemini")
    client.start()
    client.think(1_000)
    client.run("ls")
    client.record({"$set": {"messages": [{"type": "gemini", "id": "old", "content": "Hi.", "tokens": {"input": 9}}]}})
    client.run("ls")
    assert readings(client) == [1_000] and client.journal("agent_message") == []


def test_of_the_two_copies_that_codex_writes_a_hook_takes_one(connect):
    client = connect("codex")
    client.think(1_000, 'I read "token_a".')
    client.run("ls")
    message = {"type": "message", "role": "assistant", "content": 'I read "token_a".'}
    client.record({"type": "response_item", "payload": message})
    counted = {"type": "token_count", "info": {"last_token_usage": {"input_tokens": 9}}}
    client.record({"type": "event_msg", "payload": counted})
    client.run("ls")
    assert readings(client) == [1_000] and len(client.journal("agent_message")) == 1
