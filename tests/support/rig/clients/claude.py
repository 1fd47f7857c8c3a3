import re
import time

from support.rig import errors
from support.rig.clients.base import BIN, Client, save
from support.rig.model import text_of
from support.rig.script import call


class Claude(Client):
    transcripts = ".claude/projects"
    overloaded = errors.anthropic(529, "overloaded_error", "Overloaded")
    bad_login = errors.anthropic(401, "authentication_error", "invalid x-api-key")
    terminal_flags = ("--permission-mode", "default")
    stops_for_background = True
    find_tools = (call("ToolSearch", {"query": "marathon_plan"}),)
    plan_flags = ("--permission-mode", "plan")
    plan_dialog = "Would you like to proceed?"
    approve_plan, approve_and_clear = "3", "1"

    def configure(self, home, project, url):
        tools = ["Bash", "Write", "Edit", "Read", "Glob", "Grep", "Agent", "mcp__batonpass"]
        permissions = {"allow": tools, "defaultMode": "default"}
        settings = {"model": "claude-sonnet-4-6", "permissions": permissions, "enableAllProjectMcpServers": True}
        settings |= {"showClearContextOnPlanAccept": True, "plansDirectory": "docs/plans"}
        save(home / ".claude/settings.json", settings)
        account = {
            "hasCompletedOnboarding": True,
            "hasSeenAutoDefaultNudge": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        }
        save(home / ".claude.json", account)
        quiet = ("TELEMETRY", "AUTOUPDATER", "ERROR_REPORTING")
        return {f"DISABLE_{feature}": "1" for feature in quiet} | {
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": home.parent / "tmp",
            "MCP_TIMEOUT": "120000",  # On a busy machine.
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
        }

    def headless(self, prompt, resume, flags):
        session = ["--resume", resume] if resume else []
        return [BIN / "claude", "--output-format", "stream-json", "--verbose", *flags, *session, "-p", prompt]

    def spell(self, call, project):
        return {
            "shell": ("Bash", {"command": call.input}),
            "write": ("Write", {"file_path": str(project / call.name), "content": call.input}),
            "action": (f"mcp__batonpass__{call.name}", call.input),
        }[call.kind]

    def deferred_tools(self, request):
        lists = re.findall(r"deferred tools are now available.*\n((?:\w.*\n)+)", text_of(request))
        assert lists, "it lists its deferred tools in other words now"
        return re.findall(r"(?m)^\w+", "".join(lists))

    def start_planning(self, terminal):
        terminal.wait("plan mode on")

    def propose_plan(self, plan):
        def save_plan(request):
            file = re.findall(r"/\S+/plans/[\w-]+\.md", text_of(request))[-1]
            return call("Write", {"file_path": file, "content": plan(request)})

        return [save_plan, call("ExitPlanMode", {})]

    def reject_plan(self, terminal, feedback):
        terminal.press("4")
        terminal.send(feedback)

    def delegate(self, rig, task):
        return [call("Agent", {"description": "Greet", "prompt": task, "run_in_background": False})]

    def in_background(self, command):
        return call("Bash", {"command": command, "run_in_background": True})

    def fill_window(self, rig):
        return 162_000

    def fork(self, rig, session, text, *steps):
        rig.prompt(text, *steps, resume=session, flags=["--fork-session"])

    def usage_limit(self, seconds):
        limit = {"status": "rejected", "reset": int(time.time() + seconds), "representative-claim": "five_hour"}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
        return errors.anthropic(429, "rate_limit_error", "Rate limited", headers)

    def without_retries(self, rig):
        rig.env["CLAUDE_CODE_MAX_RETRIES"] = "0"


CLIENT = Claude()
