"""A step as each vendor's API would send it. A list is a stream of events."""

import json
from uuid import uuid4

from batonpass.hosts.clients.gemini.tools import ALIASES

CACHED = 300


def _id(prefix):
    return f"{prefix}_{uuid4().hex[:16]}"


def anthropic(step, request, project):
    blocks = [{"type": "text", "text": step.text}] if step.text else []
    for call in step.calls:
        name, given = {
            "shell": ("Bash", {"command": call.input}),
            "write": ("Write", {"file_path": str(project / call.name), "content": call.input}),
            "action": (f"mcp__batonpass__{call.name}", call.input),
            "native": (call.name, call.input),
        }[call.kind]
        blocks.append({"type": "tool_use", "id": _id("toolu"), "name": name, "input": given})
    usage = {"input_tokens": step.tokens - CACHED, "cache_read_input_tokens": CACHED, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": request["model"], "usage": usage}
    ending = {"stop_reason": "tool_use" if step.calls else "end_turn"}
    if not request.get("stream"):
        return message | ending | {"content": blocks}
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(blocks):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            {"type": "content_block_start", "index": index, "content_block": block | empty},
            {"type": "content_block_delta", "index": index, "delta": delta},
            {"type": "content_block_stop", "index": index},
        ]
    return [
        *events,
        {"type": "message_delta", "delta": ending, "usage": {"output_tokens": 1}},
        {"type": "message_stop"},
    ]


def openai(step, request, project):
    text = [{"type": "output_text", "text": step.text}]
    items = [{"type": "message", "role": "assistant", "id": _id("msg"), "content": text}] if step.text else []
    items += [_openai_call(call) for call in step.calls]
    usage = {
        "input_tokens": step.tokens,
        "input_tokens_details": {"cached_tokens": CACHED},
        "output_tokens": 1,
        "total_tokens": step.tokens + 1,
    }
    response = {"id": _id("resp")}
    return [
        {"type": "response.created", "response": response},
        *({"type": "response.output_item.done", "item": item} for item in items),
        {"type": "response.completed", "response": response | {"usage": usage}},
    ]


def _openai_call(call):
    name, given, namespace = call.name, call.input, "mcp__batonpass" if call.kind == "action" else call.namespace
    if call.kind == "shell":
        name, given = "exec_command", {"cmd": call.input}
    elif call.kind == "write":
        added = "".join(f"+{line}\n" for line in call.input.splitlines())
        name, given = "apply_patch", f"*** Begin Patch\n*** Add File: {call.name}\n{added}*** End Patch\n"
    item = {"call_id": _id("call"), "name": name} | ({"namespace": namespace} if namespace else {})
    if isinstance(given, str):
        return item | {"type": "custom_tool_call", "input": given}
    return item | {"type": "function_call", "arguments": json.dumps(given)}


def google(step, request, project):
    parts = [{"text": step.text}] if step.text else []
    if request.get("generationConfig", {}).get("responseMimeType") == "application/json":  # The client's loop check.
        verdict = {"unproductive_state_analysis": "fine", "unproductive_state_confidence": 0, "next_speaker": "user"}
        parts = [{"text": json.dumps(verdict)}]
    for call in step.calls:
        name, given = {
            "shell": ("run_shell_command", {"command": call.input}),
            "write": ("write_file", {"file_path": str(project / call.name), "content": call.input}),
            "action": (f"mcp_batonpass_{ALIASES.get(call.name, call.name)}", call.input),
            "native": (call.name, call.input),
        }[call.kind]
        parts.append({"functionCall": {"name": name, "args": given}})
    return {
        "candidates": [{"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": parts}}],
        "usageMetadata": {
            "promptTokenCount": step.tokens,
            "cachedContentTokenCount": CACHED,
            "candidatesTokenCount": 1,
            "totalTokenCount": step.tokens + 1,
        },
    }
