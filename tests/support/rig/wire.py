"""A step as each vendor's API would send it. A list is a stream of events.

Its calls are already in the client's own names.
"""

import json
from uuid import uuid4

CACHED = 300


def _id(prefix):
    return f"{prefix}_{uuid4().hex[:16]}"


def anthropic(step, request):
    blocks = [{"type": "text", "text": step.text}] if step.text else []
    for call in step.calls:
        blocks.append({"type": "tool_use", "id": _id("toolu"), "name": call.name, "input": call.input})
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


def openai(step, request):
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
    if call.name == "tool_search":
        return {"type": "tool_search_call", "call_id": _id("call"), "execution": "client", "arguments": call.input}
    item = {"call_id": _id("call"), "name": call.name} | ({"namespace": call.namespace} if call.namespace else {})
    if isinstance(call.input, str):
        return item | {"type": "custom_tool_call", "input": call.input}
    return item | {"type": "function_call", "arguments": json.dumps(call.input)}


def google(step, request):
    parts = [{"text": step.text}] if step.text else []
    if request.get("generationConfig", {}).get("responseMimeType") == "application/json":  # The client's loop check.
        verdict = {"unproductive_state_analysis": "fine", "unproductive_state_confidence": 0, "next_speaker": "user"}
        parts = [{"text": json.dumps(verdict)}]
    parts += [{"functionCall": {"name": call.name, "args": call.input}} for call in step.calls]
    return {
        "candidates": [{"index": 0, "finishReason": "STOP", "content": {"role": "model", "parts": parts}}],
        "usageMetadata": {
            "promptTokenCount": step.tokens,
            "cachedContentTokenCount": CACHED,
            "candidatesTokenCount": 1,
            "totalTokenCount": step.tokens + 1,
        },
    }


def chat(step, request):
    """OpenAI's older API, through which CodeBuddy reaches a custom model."""
    calls = [
        {
            "index": index,
            "id": _id("call"),
            "type": "function",
            "function": {"name": call.name, "arguments": json.dumps(call.input)},
        }
        for index, call in enumerate(step.calls)
    ]
    message = {"role": "assistant", "content": step.text} | ({"tool_calls": calls} if calls else {})
    ending = {"index": 0, "finish_reason": "tool_calls" if calls else "stop"}
    usage = {
        "prompt_tokens": step.tokens,
        "prompt_tokens_details": {"cached_tokens": CACHED},
        "completion_tokens": 1,
        "total_tokens": step.tokens + 1,
    }
    head = {"id": _id("chat"), "model": request["model"], "created": 0}
    if not request.get("stream"):
        return head | {"object": "chat.completion", "choices": [ending | {"message": message}], "usage": usage}
    head["object"] = "chat.completion.chunk"
    return [
        head | {"choices": [{"index": 0, "delta": message}]},
        head | {"choices": [ending | {"delta": {}}], "usage": usage},
    ]
