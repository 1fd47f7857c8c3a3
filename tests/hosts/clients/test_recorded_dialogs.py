"""What a recording makes of the answers in a client's question dialog."""

import json

import pytest

from batonpass.harness.recordings.clients import reader_for
from batonpass.hosts import host_named


def claude(dialog, question, **more):
    use = {"type": "tool_use", "id": "c", "name": "AskUserQuestion", "input": dialog}
    result = {"type": "tool_result", "tool_use_id": "c", "content": "Answered."}
    return [
        {"type": "assistant", "message": {"content": [use]}},
        {"type": "user", "message": {"content": [result]}, "toolUseResult": {"answers": {question: "Yes"}, **more}},
    ]


def codex(dialog, _):
    call = {"type": "function_call", "call_id": "c", "name": "request_user_input", "arguments": json.dumps(dialog)}
    answers = json.dumps({"answers": {"q": {"answers": ["Yes"]}}})
    output = {"type": "function_call_output", "call_id": "c", "output": answers}
    return [{"type": "response_item", "payload": each} for each in (call, output)]


def gemini(dialog, _):
    result = [{"functionResponse": {"response": {"output": json.dumps({"answers": {"0": "Yes"}})}}}]
    call = {"id": "c", "name": "ask_user", "args": dialog, "status": "success", "result": result}
    return [{"type": "gemini", "id": "m", "toolCalls": [call]}]


def heard(client, question, **more):
    dialog = {"questions": [{"id": "q", "question": question, "options": [{"label": "Yes"}]}]}
    host = host_named(client.__name__)
    reader = reader_for(host, host.decoder)()
    events = [event for row in client(dialog, question, **more) for event in reader.read(row)]
    return [(each["text"], each.get("asked")) for each in events if each["type"] == "user_message"]


@pytest.mark.parametrize("client", [claude, codex, gemini])
def test_only_the_answer_to_a_request_for_permission_is_a_reply(client):
    assert heard(client, "May I delete src/old.py?") == [("Yes", None)]
    assert heard(client, "Do you like tabs?") == [("", "Do you like tabs?")]


def test_a_dialog_that_timed_out_is_no_ones_word():
    assert heard(claude, "May I delete src/old.py?", afkTimeoutMs=60_000) == []
