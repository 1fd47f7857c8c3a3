import json
import re

from batonpass.hosts.clients.gemini.tools import ALIASES
from support.rig import errors
from support.rig.clients.base import BIN, Client, save
from support.rig.model import text_of
from support.rig.script import call


class Gemini(Client):
    transcripts = ".gemini/tmp"
    launcher = ("gemini", "--approval-mode", "yolo")
    reads_parent_folders = False
    overloaded = errors.google(529, "UNAVAILABLE", "The model is overloaded.")
    bad_login = errors.google(401, "UNAUTHENTICATED", "Request had invalid authentication credentials.")
    terminal_flags = ("--yolo", "-i")
    interrupted = "cancelled"
    plan_flags = ("--approval-mode", "plan")
    plan_dialog = "Yes, manually accept edits"
    compacts_at = 900_000
    subagent_report = call("complete_task", {"result": {"response": "Refused."}})
    look_at_background = call("list_background_processes", {})

    def configure(self, home, project, url):
        settings = {
            "model": {"name": "gemini-2.5-pro"},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        save(home / ".gemini/settings.json", settings)
        save(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "true"}

    def headless(self, prompt, resume, flags):
        session = ["--resume", resume] if resume else []
        return [BIN / "gemini", "--yolo", "--output-format", "stream-json", *flags, *session, "-p", prompt]

    def spell(self, call, project):
        return {
            "shell": ("run_shell_command", {"command": call.input}),
            "write": ("write_file", {"file_path": str(project / call.name), "content": call.input}),
            "action": (f"mcp_batonpass_{ALIASES.get(call.name, call.name)}", call.input),
        }[call.kind]

    def start_planning(self, terminal):
        terminal.wait("Type your message")
        for _ in range(10):  # A command is not held back until the server has started, as a prompt is.
            terminal.settle(3)
            terminal.send("/mcp list")
            terminal.settle(3)
            if terminal.shows("marathon_plan"):
                break

    def propose_plan(self, plan):
        def save_plan(request):
            folder = re.findall(r"/[^\s`]+/\.gemini/tmp/[^\s`]+/plans", text_of(request))[-1]
            return call("write_file", {"file_path": f"{folder}/plan.md", "content": plan(request)})

        return [save_plan, call("exit_plan_mode", {"plan_filename": "plan.md"})]

    def reject_plan(self, terminal, feedback):
        terminal.press("3")
        terminal.send(feedback)

    def delegate(self, rig, task):
        return [call("invoke_agent", {"agent_name": "generalist", "prompt": task})]

    def in_background(self, command):
        return call("run_shell_command", {"command": command, "is_background": True})

    def usage_limit(self, seconds):
        why = {"@type": "type.googleapis.com/google.rpc.ErrorInfo", "reason": "QUOTA_EXHAUSTED"}
        message = f"You have exhausted your capacity on this model. Your quota will reset after {max(seconds, 1)}s."
        details = [why | {"domain": "cloudcode-pa.googleapis.com"}]
        return errors.google(429, "RESOURCE_EXHAUSTED", message, details=details)

    def without_retries(self, rig):
        file = rig.home / ".gemini/settings.json"
        settings = json.loads(file.read_text())
        settings["general"]["maxAttempts"] = 1
        save(file, settings)


CLIENT = Gemini()
