"""A model server that answers from a script, in the test's own process."""

import json
import sys
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from attrs import evolve

from support.rig import wire
from support.rig.script import Call, Refusal, say

_ASKS_FOR_SUMMARY = (
    "detailed summary of",
    "CONTEXT CHECKPOINT COMPACTION",
    "state_snapshot>",
    "single-line task title",
)
_VENDORS = {"/messages": wire.anthropic, "/responses": wire.openai, "/chat/completions": wire.chat}


def messages(request):
    return request.get("messages") or request.get("input") or request.get("contents") or []


def text_of(value):
    """Every string in a request, or in a part of one."""
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return "\n".join(map(text_of, value))
    return value if isinstance(value, str) else ""


class Model(ThreadingHTTPServer):
    """Gives the agent and its subagents the steps in order, then "Done.". Compaction and the like get `summary`."""

    def __init__(self, listener, project, client):
        super().__init__(listener.getsockname(), _Handler, bind_and_activate=False)
        self.socket.close()
        self.socket, self.project, self.client = listener, project, client
        self.summary = "Summary of the work so far."
        self.requests = []  # Those that the script answered.
        self.steps = deque()
        self.tries = 1  # How often the client sends a request that fails with a 429 or a 5xx.
        self._again = []
        self._lock = threading.Lock()
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # An interrupted client hangs up.
            super().handle_error(request, client_address)

    def script(self, steps):
        """Each is a `Step`, or a function from the request to one."""
        self.steps = deque(steps)

    def step_for(self, request):
        last_prompt = text_of([each for each in messages(request) if each.get("role") == "user"][-1:])
        has_tools = request.get("tools") or any(each.get("type") == "additional_tools" for each in messages(request))
        if not has_tools or any(
            phrase in last_prompt for phrase in (*_ASKS_FOR_SUMMARY, *self.client.summary_requests)
        ):
            return say(self.summary)
        with self._lock:
            if self._again:
                return self._again.pop()
            self.requests.append(request)
            step = self.steps.popleft() if self.steps else say("Done.")
            if isinstance(step, Refusal) and step.status >= 429:
                self._again = [step] * (self.tries - 1)
        return step(request) if callable(step) else step

    def spelled(self, call):
        return call if call.kind == "native" else Call("native", *self.client.spell(call, self.project))


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self._reply({}, 404)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        if "count_tokens" in self.path or "countTokens" in self.path:
            return self._reply({"input_tokens": 100, "totalTokens": 100})
        vendor = next((vendor for path, vendor in _VENDORS.items() if path in self.path), wire.google)
        if isinstance(step := self.server.step_for(request), Refusal):
            return self._reply(step.body, step.status, step.headers)
        reply = vendor(evolve(step, calls=tuple(map(self.server.spelled, step.calls))), request)
        return self._reply([reply] if "streamGenerate" in self.path else reply)

    def _reply(self, reply, status=200, headers=None):
        streamed = isinstance(reply, list)
        body = ("".join(map(_event, reply)) if streamed else json.dumps(reply)).encode()
        self.send_response(status)
        self.send_header("Content-Type", "text/event-stream" if streamed else "application/json")
        self.send_header("Content-Length", str(len(body)))
        for name, value in (headers or {}).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)


def _event(event):
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"
