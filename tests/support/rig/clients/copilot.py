import re
import shlex
from pathlib import Path

from support.rig import errors
from support.rig.clients.base import BIN, Client, save
from support.rig.model import messages, text_of
from support.rig.script import call
from support.rig.terminal import Terminal


class Copilot(Client):
    transcripts = ".copilot/session-state"
    launcher = ("copilot", "--allow-all-tools")
    overloaded = errors.anthropic(529, "overloaded_error", "Overloaded")
    bad_login = errors.anthropic(401, "authentication_error", "invalid x-api-key")
    login_tries = 3
    terminal_flags = ("--allow-all-tools", "-i")
    paints_only_changes = True
    interrupted = "cancelled"
    stops_for_background = True
    plan_flags = ("--allow-all-tools", "--plan")
    plan_dialog = "Suggest changes"
    approve_plan = "2"

    def configure(self, home, project, url):
        save(home / ".copilot/config.json", {"trustedFolders": [str(project)]})
        return {
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_API_KEY": "dummy",
            "COPILOT_MODEL": "claude-sonnet-4.6",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PKG_CACHE_HOME": BIN.parents[1] / "copilot-unpacked",  # Else it unpacks 235 MB into each home.
        }

    def save_login(self, rig):
        """A scripted provider can be named only in variables, so a script on the PATH stands for a saved login."""
        login = shlex.join(f"{name}={value}" for name, value in rig.env.items() if name.startswith("COPILOT_"))
        save(script := rig.home / "bin/copilot", f'#!/bin/sh\nexec env {login} {BIN / "copilot"} "$@"\n')
        script.chmod(0o755)
        rig.env["PATH"] = f"{script.parent}:{rig.env['PATH']}"

    def headless(self, prompt, resume, flags):
        session = ["--resume", resume] if resume else []
        return [BIN / "copilot", "--allow-all-tools", "--allow-all-paths", *flags, *session, "-p", prompt]

    def session_in(self, printed):
        return re.findall(r"copilot --resume=([\w-]+)", printed)[-1]

    def spell(self, call, project):
        if call.kind == "write" and not (project / call.name).parent.exists():  # `create` makes no folders.
            folder, text, path = (shlex.quote(str(each)) for each in (Path(call.name).parent, call.input, call.name))
            return "bash", {"command": f"mkdir -p {folder} && printf %s {text} > {path}", "description": "Write"}
        return {
            "shell": ("bash", {"command": call.input, "description": "Run"}),
            "write": ("create", {"path": str(project / call.name), "file_text": call.input}),
            "action": (f"batonpass-{call.name}", call.input),
        }[call.kind]

    def delegate(self, rig, task, mode="sync"):
        given = {"name": "greet", "description": "Greet", "prompt": task, "agent_type": "general-purpose"}
        return [call("task", given | {"mode": mode})]

    def stop_agent(self, terminal):
        """Escape, twice in quick succession. Bare ones that arrive together would read as Alt and Escape."""
        terminal.press("\x1b[27u")
        for _ in range(3):
            terminal.press("\x1b[27u", after_seconds=0.01)

    def start_planning(self, terminal):
        terminal.wait("commands")
        terminal.settle(5)  # It loads its skills late.

    def propose_plan(self, plan):
        return [lambda request: call("exit_plan_mode", {"summary": plan(request)})]

    def reject_plan(self, terminal, feedback):
        terminal.press("4")
        terminal.send(feedback)

    def in_background(self, command):
        return call("bash", {"command": command, "description": "Run", "mode": "async"})

    def look_at_background(self, request):
        running = re.findall(r"background with shellId: (\w+)", text_of(messages(request)))[-1]
        return call("read_bash", {"shellId": running, "delay": 1})

    def fill_window(self, rig):
        rig.env["COPILOT_PROVIDER_MAX_PROMPT_TOKENS"] = "200000"
        return 162_000

    def fork(self, rig, session, text, *steps):
        rig.model.script(steps)
        terminal = Terminal(rig, "--allow-all-tools", "--resume", session)
        self.start_planning(terminal)
        terminal.send("/fork")
        terminal.wait("Forked")
        terminal.settle(3)
        terminal.send(text)
        terminal.wait(lambda: rig.journal("stop")[-1]["session"] != session)
        terminal.send("/exit")
        terminal.wait(lambda: rig.journal("session_end")[-1]["session"] != session)

    def usage_limit(self, seconds):
        """GitHub's words, from the scripted server. The client gives up at once if it would have to wait for long."""
        message = f"You've hit your rate limit. Please wait for your limit to reset in {max(seconds, 0)} seconds."
        return errors.anthropic(429, "rate_limit_error", message, {"retry-after": 7200})

    def without_retries(self, rig):
        """It has no such setting."""


CLIENT = Copilot()
