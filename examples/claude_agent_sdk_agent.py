"""An agent of the Claude Agent SDK in a marathon, offline.

Needs `batonpass[claude-agent-sdk]`, which brings its own copy of the client, and no key or network: the client gets a
scratch home, and this program plays the model on a loopback port.
"""

import asyncio
import json
import os
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient
from scripted import PROJECT, REQUEST, STEPS, show, show_refusals

import batonpass
from batonpass.hosts.frameworks.claude_agent_sdk import Batonpass

steps = enumerate(STEPS)


def events(number, step):
    """One step, as the Messages API streams it."""
    match step:
        case str():
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": step}
        case name, given:
            if name == "save":
                given = {"file_path": str(PROJECT / given["path"]), "content": given["content"]}
            name = {"save": "Write", "bash": "Bash"}.get(name, f"mcp__batonpass__{name}")
            block = {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(given)}
    usage = {"input_tokens": 1000, "output_tokens": 1}
    message = {"id": f"msg_{number}", "model": "scripted", "role": "assistant", "content": [], "usage": usage}
    yield "message_start", {"message": message}
    yield "content_block_start", {"index": 0, "content_block": block}
    yield "content_block_delta", {"index": 0, "delta": delta}
    yield "content_block_stop", {"index": 0}
    yield "message_delta", {"delta": {"stop_reason": "tool_use" if "name" in block else "end_turn"}, "usage": usage}
    yield "message_stop", {}


class ScriptedModel(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for kind, event in events(*next(steps)) if request.get("tools") else events("aside", "ok"):
            self.wfile.write(f"event: {kind}\ndata: {json.dumps({'type': kind, **event})}\n\n".encode())

    def log_message(self, *_):
        pass


async def main():
    engine = batonpass.Engine(PROJECT, store="memory")
    options = ClaudeAgentOptions(cwd=PROJECT, allowed_tools=["Bash", "Write"], setting_sources=[])
    async with ClaudeSDKClient(Batonpass(engine, on_user=show).options(options)) as client:
        for text in (REQUEST, "yes"):
            await client.query(text)
            async for _ in client.receive_response():
                pass
    show_refusals(engine)


with HTTPServer(("127.0.0.1", 0), ScriptedModel) as server, tempfile.TemporaryDirectory() as home:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    # The client inherits this environment. None of your own keys or settings should reach it.
    path = os.environ["PATH"]
    os.environ.clear()
    os.environ.update(
        PATH=path,
        HOME=home,
        ANTHROPIC_API_KEY="dummy",
        ANTHROPIC_BASE_URL=f"http://127.0.0.1:{server.server_port}",
        CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC="1",
    )
    asyncio.run(main())
    server.shutdown()
