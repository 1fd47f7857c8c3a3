"""How each client is pointed at the scripted model, and started without a terminal.

The throwaway user has done what a person does once: signed in, trusted the project and allowed its tools.
"""

import json
from pathlib import Path
from subprocess import PIPE

BIN = Path(__file__).parents[3] / "build/clients/node_modules/.bin"


def _save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


class Client:
    def review_hooks(self, rig):
        """Most clients run a trusted project's hooks without more ado."""


class Claude(Client):
    def configure(self, home, project, url):
        tools = ["Bash", "Write", "Edit", "Read", "Glob", "Grep", "Agent", "mcp__batonpass"]
        permissions = {"allow": tools, "defaultMode": "default"}
        settings = {"model": "claude-sonnet-4-6", "permissions": permissions, "enableAllProjectMcpServers": True}
        _save(home / ".claude/settings.json", settings)
        account = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"], "rejected": []},
            "projects": {str(project): {"hasTrustDialogAccepted": True}},
        }
        _save(home / ".claude.json", account)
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


class Codex(Client):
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
        _save(home / ".codex/config.toml", settings)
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
        with (rig.home / ".codex/config.toml").open("a") as config:
            for hook in listing["result"]["data"][0]["hooks"]:
                config.write(f'\n[hooks.state."{hook["key"]}"]\ntrusted_hash = "{hook["currentHash"]}"\n')

    def headless(self, prompt, resume, flags):
        return [BIN / "codex", "exec", "--json", *flags, *(["resume", resume] if resume else []), prompt]


class Gemini(Client):
    def configure(self, home, project, url):
        settings = {
            "model": {"name": "gemini-2.5-pro"},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        _save(home / ".gemini/settings.json", settings)
        _save(home / ".gemini/trustedFolders.json", {str(project): "TRUST_FOLDER"})
        return {"GEMINI_API_KEY": "dummy", "GOOGLE_GEMINI_BASE_URL": url, "GEMINI_CLI_NO_RELAUNCH": "true"}

    def headless(self, prompt, resume, flags):
        session = ["--resume", resume] if resume else []
        return [BIN / "gemini", "--yolo", "--output-format", "stream-json", *flags, *session, "-p", prompt]


# Copilot CLI is no host of ours, but it reads Claude Code's settings.
COPILOT = {
    "COPILOT_PROVIDER_TYPE": "anthropic",
    "COPILOT_PROVIDER_API_KEY": "dummy",
    "COPILOT_MODEL": "claude-sonnet-4.6",
    "COPILOT_OFFLINE": "true",
    "COPILOT_ALLOW_ALL": "true",
    "COPILOT_AUTO_UPDATE": "false",
}
CLIENTS = {"claude": Claude(), "codex": Codex(), "gemini": Gemini()}
