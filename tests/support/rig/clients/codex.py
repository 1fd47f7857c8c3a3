import json
import re
import time
from subprocess import PIPE

from support.rig import errors
from support.rig.clients.base import BIN, Client, replace_in, save
from support.rig.model import messages, text_of
from support.rig.script import call, say

CONFIG = ".codex/config.toml"


class Codex(Client):
    transcripts = ".codex/sessions"
    overloaded = errors.openai(529, message="Overloaded")
    bad_login = errors.openai(401, code="invalid_api_key", message="Incorrect API key provided")
    compacts_at = 110_000
    stops_for_background = True
    command = "$marathon"
    plan_dialog = "Implement this plan?"
    approve_and_clear = "2"
    find_tools = (call("tool_search", {"query": "a agent codex goal mcp the thread to tool user", "limit": 200}),)

    def configure(self, home, project, url):
        settings = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            model_auto_compact_token_limit = 100000
            sandbox_mode = "danger-full-access"
            check_for_update_on_startup = false
            analytics = {{ enabled = false }}
            feedback = {{ enabled = false }}
            features = {{ apps = false, plugins = false, remote_plugin = false, daemon_updates = false }}
            [model_providers.scripted]
            name = "scripted"
            base_url = "{url}/v1"
            env_key = "SCRIPTED_KEY"
            wire_api = "responses"
            [projects."{project}"]
            trust_level = "trusted"
        """
        save(home / CONFIG, settings)
        return {"SCRIPTED_KEY": "dummy"}

    def review_hooks(self, rig):
        """Records what the user's `/hooks` review would, so that no test needs the flag that skips it."""
        requests = [
            {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "rig", "version": "1"}}},
            {"method": "initialized"},
            {"id": 2, "method": "hooks/list", "params": {"cwds": [str(rig.project)]}},
        ]
        with rig.start([BIN / "codex", "app-server"], stdin=PIPE, stdout=PIPE, text=True) as server:
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            listing = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
            server.communicate()
        with (rig.home / CONFIG).open("a") as config:
            for hook in listing["result"]["data"][0]["hooks"]:
                own, _, plugins = hook["currentHash"].partition("/")
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{own}"\n')
                config.write(f'trusted_content_hash = "{plugins}"\n' if plugins else "")

    def headless(self, prompt, resume, flags):
        return [BIN / "codex", "exec", "--json", *flags, *(["resume", resume] if resume else []), prompt]

    def spell(self, call, project):
        if call.kind == "shell":
            return "exec_command", {"cmd": call.input}
        if call.kind == "write":
            added = "".join(f"+{line}\n" for line in call.input.splitlines())
            return "apply_patch", f"*** Begin Patch\n*** Add File: {call.name}\n{added}*** End Patch\n"
        return call.name, call.input, "mcp__batonpass"

    def name_in_hooks(self, tool, namespace):
        if namespace.startswith("mcp__"):
            return f"{namespace}__{tool}"
        return tool if namespace in ("goals", "message_user") else namespace + tool

    def start_planning(self, terminal):
        self.open_terminal(terminal)
        terminal.settle(3)
        terminal.send("/plan")
        terminal.wait("Plan mode")

    def propose_plan(self, plan):
        return [lambda request: say(f"<proposed_plan>\n{plan(request)}\n</proposed_plan>")]

    def reject_plan(self, terminal, feedback):
        terminal.press("3")
        terminal.send(feedback)

    def delegate(self, rig, task):
        replace_in(rig.home / CONFIG, "features = {", "features = { multi_agent_v2 = true,")
        return [
            call("spawn_agent", {"task_name": "greet", "message": task, "fork_turns": "none"}, "collaboration"),
            call("wait_agent", {"timeout_ms": 120_000}, "collaboration"),
        ]

    def in_background(self, command):
        return call("exec_command", {"cmd": command, "yield_time_ms": 300})

    def look_at_background(self, request):
        running = re.findall(r"session ID (\d+)", text_of(messages(request)))[-1]
        return call("write_stdin", {"session_id": int(running), "chars": ""})

    def fill_window(self, rig):
        config = rig.home / CONFIG
        config.write_text("model_context_window = 100000\n" + config.read_text())
        return 80_000

    def fork(self, rig, session, text, *steps):
        rig.model.script(steps)
        rig.run([BIN / "codex", "exec", "fork", session, text], check=True)

    def usage_limit(self, seconds):
        return errors.openai(429, type="usage_limit_reached", plan_type="plus", resets_at=int(time.time() + seconds))

    def without_retries(self, rig):
        replace_in(rig.home / CONFIG, "wire_api =", "request_max_retries = 0\nstream_max_retries = 0\nwire_api =")

    def open_terminal(self, terminal):
        terminal.wait("Use existing model")
        terminal.press("2")


CLIENT = Codex()
