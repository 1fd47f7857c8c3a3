"""Stand-ins for the clients: they send the hooks and write the transcript rows that the real ones do.

tests/clients checks the same things against the real clients.
"""

import itertools
import json
import re

from attrs import frozen

from batonpass.hosts import host_named
from batonpass.hosts.hooks.callers import Caller

CARD = {
    "goal": "Add the greeting",
    "scope": ["src"],
    "constraints": [],
    "acceptance": [{"text": "the file is there", "command": "cat src/hello.txt"}],
    "priority": "robust",
    "stop_condition": "acceptance passes",
    "batches": [{"summary": "Write it", "deliverable": "src/hello.txt"}],
    "high_risk": [],
}
MARATHON = "Marathon mode: add the greeting"
LONG_TASK = "Look around. Continue automatically in a new session."  # So that the token levels apply.
PROGRESS = {
    "goal": "Make the build pass",
    "excluded": [{"approach": "Run the build unchanged", "reason": "The linker cannot find libfoo"}],
    "hypothesis": "The library path in the build file is wrong",
    "next_action": "Read build.cfg",
}
RESTORE = {"approach": "Point build.cfg at vendor/lib", "difference": "Changes the library path in build.cfg first"}
DECLINED = "The user doesn't want to proceed with this tool use."  # Claude Code's result for a no at its prompt.
_ids = itertools.count(1)


@frozen
class Reply:
    raw: dict

    @property
    def specific(self):
        return self.raw.get("hookSpecificOutput", {})

    @property
    def verdict(self):
        goes_on = "decision" in self.raw or self.specific.get("hookEventName") == "Stop"
        return (self.raw | self.specific).get("permissionDecision") or ("deny" if goes_on else "pass")

    @property
    def to_agent(self):
        given = self.raw | self.specific
        return given.get("reason") or given.get("permissionDecisionReason") or given.get("additionalContext", "")

    @property
    def to_user(self):
        return self.raw.get("systemMessage", "")


class Client:
    events = ("UserPromptSubmit", "PreToolUse", "Stop")
    shell_tool = "Bash"

    def __init__(self, bridge, project, session="s1"):
        self.bridge, self.project, self.cwd, self.session = bridge, project, project, session
        self.transcript = project.parent / f"{session}.jsonl"
        self.transcript.touch()
        self.replies = []

    def payload(self, event, **fields):
        common = {"session_id": self.session, "transcript_path": str(self.transcript), "cwd": str(self.cwd)}
        return {"hook_event_name": event, **common, **fields}

    def hook(self, event, **fields):
        printed = self.bridge.answer_bytes(self.name, json.dumps(self.payload(event, **fields)).encode())
        self.replies.append(Reply(self.parse(printed.decode("ascii"))))
        return self.replies[-1]

    def parse(self, printed):
        return json.loads(printed or "{}")

    def record(self, *rows):
        with self.transcript.open("a") as file:
            file.writelines(json.dumps(row) + "\n" for row in rows)

    def start(self, source="startup"):
        return self.hook("SessionStart", source=source)

    def prompt(self, text):
        return self.hook(self.events[0], prompt=text)

    def call(self, tool, given, **fields):
        self.last = {"tool_name": tool, "tool_input": given, "tool_use_id": f"c{next(_ids)}"} | fields
        return self.hook(self.events[1], **self.last)

    def propose(self, command, **fields):
        return self.call(self.shell_tool, {"command": command}, **fields)

    def run(self, command, output="", code=0):
        """The reply to the call if it was held, else to its result."""
        before = self.propose(command)
        return self.finish(output, code) if before.verdict == "pass" else before

    def stop(self, text="Done.", **fields):
        return self.hook(self.events[2], last_assistant_message=text, prompt_response=text, **fields)

    def act(self, name, /, **arguments):
        return self.bridge.act(Caller(self.session), name, arguments, str(self.project))

    def compact(self):
        self.hook("PreCompact", trigger="auto")
        self.record(self.boundary)
        return self.start("compact")

    def clear(self, session):
        """The session that `/clear` starts."""
        if self.name != "codex":
            self.hook("SessionEnd", reason="clear")
        after = type(self)(self.bridge, self.project, session)
        after.start("clear")
        return after

    def plan(self):
        self.prompt(MARATHON)
        assert self.act("marathon_plan", **CARD).allowed
        return self.stop("Here is the card.")

    def marathon(self):
        self.plan()
        return self.prompt("confirm")

    @property
    def engine(self):
        return self.bridge.engines[str(self.project)]

    @property
    def states(self):
        return next(each["states"] for each in self.engine.status()["sessions"] if each["id"] == self.session)

    def journal(self, kind):
        return [entry for entry in self.engine.journal(self.session) if entry["type"] == kind]

    def told(self, text):
        """How many replies so far gave the agent this text."""
        return sum(text in reply.to_agent for reply in self.replies)


class Claude(Client):
    name = "claude"
    window = None
    boundary = {"type": "system", "subtype": "compact_boundary"}  # noqa: RUF012

    def payload(self, event, **fields):
        window = {"context_window": {"context_window_size": self.window}} if self.window else {}
        return super().payload(event, **fields) | window

    def write(self, path, content="x", **fields):
        return self.call("Write", {"file_path": str(self.project / path), "content": content}, **fields)

    def finish(self, output="", code=0):
        if code:
            return self.hook(
                "PostToolUseFailure", **self.last, error=f"Exit code {code}\n{output}", is_interrupt="false"
            )
        return self.hook("PostToolUse", **self.last, tool_response=json.dumps({"stdout": output, "stderr": ""}))

    def think(self, tokens, text="", window=None):
        self.window = window
        message = {"content": [{"type": "text", "text": text}], "usage": {"input_tokens": tokens}}
        self.record({"type": "assistant", "uuid": f"m{next(_ids)}", "message": message})

    def interrupt(self):
        self.record(
            {"type": "user", "message": {"content": [{"type": "text", "text": "[Request interrupted by user]"}]}}
        )


class Codex(Client):
    name = "codex"
    boundary = {"type": "compacted", "payload": {"message": "Summary"}}  # noqa: RUF012

    def write(self, path, content="x", **fields):
        patch = f"*** Begin Patch\n*** Add File: {self.project / path}\n+{content}\n*** End Patch\n"
        return self.call("apply_patch", {"command": patch}, **fields)

    def complete(self, **item):
        self.record({"type": "event_msg", "payload": {"type": "item_completed", "item": item}})

    def finish(self, output="", code=0):
        self.complete(type="CommandExecution", id=self.last["tool_use_id"], aggregated_output=output, exit_code=code)
        return self.hook("PostToolUse", **self.last, tool_response=output)

    def think(self, tokens, text="", window=None):
        self.complete(type="AgentMessage", id=f"m{next(_ids)}", content=[{"type": "Text", "text": text}])
        self.record(
            {"type": "token_usage_record", "payload": {"usage": {"input_tokens": tokens}}},
            {"type": "event_msg", "payload": {"type": "token_count", "info": {"model_context_window": window}}},
        )

    def interrupt(self):
        self.hook("Interrupt")


class Gemini(Client):
    name = "gemini"
    events = ("BeforeAgent", "BeforeTool", "AfterAgent")
    shell_tool = "run_shell_command"

    def payload(self, event, **fields):
        fields.pop("tool_use_id", None)
        return super().payload(event, **fields)

    def write(self, path, content="x"):
        return self.call("write_file", {"file_path": str(self.project / path), "content": content})

    def finish(self, output="", code=0):
        status = f"Exit Code: {code}\n" if code else ""
        text = f"<untrusted_context>\nOutput: {output}\n{status}Process Group PGID: 7\n</untrusted_context>"
        return self.hook("AfterTool", **self.last, tool_response={"llmContent": text})

    def think(self, tokens, text="", window=None):
        row = {"id": f"m{next(_ids)}", "type": "gemini", "content": text, "tokens": {"input": tokens}}
        self.record(row, row | {"toolCalls": []})

    def compact(self):
        self.record({"type": "gemini", "content": [{"text": "Got it. Thanks for the additional context!"}]})

    def interrupt(self):
        self.record({"type": "info", "content": "Request cancelled."})


class Copilot(Client):
    name = "copilot"
    boundary = {"type": "session.compaction_complete", "data": {"success": True}}  # noqa: RUF012

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.transcript = host_named(self.name).home() / "session-state" / self.session / "events.jsonl"
        self.transcript.parent.mkdir(parents=True, exist_ok=True)
        self.transcript.touch()
        self.transcript.with_name("inuse.7.lock").touch()

    def payload(self, event, **fields):
        fields.pop("tool_use_id", None)
        agent = fields.get("agent_id")
        ids = {"session_id": agent, "parent_agent_id": self.session} if agent else {"session_id": self.session}
        return {"hook_event_name": event, "timestamp": "2026-01-01T00:00:00Z", "cwd": str(self.cwd), **ids, **fields}

    def parse(self, printed):
        *progress, reply = map(json.loads, printed.splitlines() or ["{}"])
        assert "systemMessage" not in reply and all(each["type"] == "progress" for each in progress)
        return reply | ({"systemMessage": re.sub(r"\\(.)", r"\1", progress[0]["message"])} if progress else {})

    def event(self, kind, /, **data):
        self.record({"type": kind, "data": data, "id": f"r{next(_ids)}"})

    def write(self, path, content="x", **fields):
        return self.call("Write", {"path": str(self.project / path), "file_text": content}, **fields)

    def returns(self, text):
        return self.hook(
            "PostToolUse", **self.last, tool_result={"result_type": "success", "text_result_for_llm": text}
        )

    def finish(self, output="", code=0):
        return self.returns(f"{output}\n<shellId: 0 completed with exit code {code}>")

    def think(self, tokens, text="", window=None):
        usage = {"interactionType": "conversation-agent", "inputTokens": tokens, "maxPromptTokens": window}
        self.event("session.usage_record", usage=usage)
        self.event("assistant.message", messageId=f"m{next(_ids)}", content=text, toolRequests=[{"name": "bash"}])

    def stop(self, text="Done.", **fields):
        self.event("assistant.message", messageId=f"m{next(_ids)}", content=text, toolRequests=[])
        return self.hook("Stop", transcript_path=str(self.transcript), **fields)

    def compact(self):
        self.record(self.boundary)

    def clear(self, session):
        self.hook("SessionEnd", reason="user_exit")
        after = Copilot(self.bridge, self.project, session)
        after.start("new")
        return after

    def interrupt(self):
        self.event("abort", reason="user_initiated")


class Opencode(Client):
    """As its plugin speaks."""

    name = "opencode"
    shell_tool = "bash"

    def __init__(self, *arguments):
        super().__init__(*arguments)
        self.usage, self.said = {}, ""

    def payload(self, event, **fields):
        return {"hook_event_name": event, "session_id": self.session, "cwd": str(self.cwd), **self.usage, **fields}

    def call(self, tool, given, **fields):
        said, self.said = self.said, ""
        return super().call(tool, given, said=said, **fields)

    def write(self, path, content="x", **fields):
        return self.call("write", {"filePath": str(self.project / path), "content": content}, **fields)

    def finish(self, output="", code=0):
        response = {"output": output or "(no output)", "metadata": {"exit": code}}
        return self.hook("PostToolUse", **self.last | {"said": ""}, tool_response=response)

    def think(self, tokens, text="", window=None):
        self.usage, self.said = {"tokens": tokens, "window": window}, text

    def compact(self):
        self.usage = {}
        self.hook("PreCompact")
        return self.start("compact")

    def interrupt(self):
        self.hook("Interrupt")


class CodeBuddy(Claude):
    name = "codebuddy"
    boundary = {"type": "message", "role": "user", "providerData": {"isCompacted": True}}  # noqa: RUF012

    def finish(self, output="", code=0):
        return self.hook("PostToolUse", **self.last, tool_response={"exitCode": code, "stdout": output, "stderr": ""})

    def think(self, tokens, text="", window=None):
        row = {"id": f"m{next(_ids)}", "type": "message", "role": "assistant"}
        content = [{"type": "output_text", "text": text}]
        self.record(row | {"content": content, "message": {"usage": {"input_tokens": tokens}}})

    def interrupt(self):
        error = {"skipRun": True, "error": {"message": "Interrupted by user"}}
        self.record({"type": "message", "role": "assistant", "providerData": error})


CLIENTS = {client.name: client for client in (Claude, Codex, Gemini, Copilot, Opencode, CodeBuddy)}
