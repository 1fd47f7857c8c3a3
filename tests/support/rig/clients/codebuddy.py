import json
import re

from support.rig import errors
from support.rig.clients.base import BIN, Client, save
from support.rig.clients.claude import Claude
from support.rig.model import text_of
from support.rig.script import call


def deferred(tool, **params):
    return call("DeferExecuteTool", {"toolName": tool, "params": params})


class CodeBuddy(Client):
    """The copy inside its SDK, which has no terminal interface."""

    transcripts = ".codebuddy/projects"
    reads_parent_folders = False
    own_summary = "Summary of the conversation so far"
    has_terminal = False
    overloaded = errors.openai(529, message="Overloaded")
    bad_login = errors.openai(401, code="invalid_api_key", message="Incorrect API key provided")

    spell = Claude.spell
    fork = Claude.fork

    def program(self, name):
        return BIN.parent / "@tencent-ai/agent-sdk/cli/bin/codebuddy"

    def configure(self, home, project, url):
        model = {"id": "scripted", "name": "scripted", "vendor": "OpenAI", "apiKey": "dummy", "supportsToolCall": True}
        model |= {"url": f"{url}/v1/chat/completions", "maxInputTokens": 200_000, "maxOutputTokens": 8192}
        save(home / ".codebuddy/models.json", {"models": [model]})
        tools = ["Bash", "Write", "Edit", "Read", "Agent", "DeferExecuteTool", "EnterWorktree", "LeaveWorktree"]
        save(home / ".codebuddy/settings.json", {"model": "scripted", "permissions": {"allow": tools}})
        return {f"DISABLE_{feature}": "1" for feature in ("TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING")} | {
            "NODE_COMPILE_CACHE": BIN.parent / ".cache/codebuddy",  # Else each test compiles 32 MB anew.
            "MCP_TIMEOUT": "120000",  # On a busy machine, as the next.
            "CODEBUDDY_FIRST_RUN_MCP_PREWAIT_TIMEOUT_MS": "120000",
            "CODEBUDDY_BASE_URL": f"{url}/v1",
            "CODEBUDDY_API_KEY": "dummy",
        }

    def review_hooks(self, rig):
        """The user approves the project's server. Only the team's form leaves that to them."""
        file = rig.project / ".codebuddy/settings.local.json"
        if (rig.project / ".codebuddy/settings.json").exists() and not file.exists():
            save(file, json.dumps({"enabledMcpjsonServers": ["batonpass"]}))

    def headless(self, prompt, resume, flags):
        session = ["--resume", resume] if resume else []
        return [self.program("codebuddy"), "--output-format", "stream-json", *flags, *session, "-p", prompt]

    def deferred_tools(self, request):
        listed = text_of(request["tools"]).rpartition("<available_deferred_tools>")[2].partition("</available_")[0]
        return re.findall(r"^(\w+): ", listed, re.MULTILINE)

    def delegate(self, rig, task):
        return [call("Agent", {"description": "Greet", "prompt": task, "subagent_type": "general-purpose"})]

    def usage_limit(self, seconds):
        return errors.openai(429, message=f"Rate limit reached. Please try again in {max(seconds, 1)}s.")

    def without_retries(self, rig):
        rig.env["CODEBUDDY_MAX_RETRIES"] = "0"


CLIENT = CodeBuddy()
