from support.rig import errors
from support.rig.clients.base import BIN, Client, save
from support.rig.script import call

AT_ONCE = {"retry-after-ms": 1}
TRIES = 6  # No setting turns its retries off.


class Opencode(Client):
    transcripts = None
    overloaded = errors.anthropic(529, "overloaded_error", "Overloaded", AT_ONCE)
    bad_login = errors.anthropic(401, "authentication_error", "invalid x-api-key")
    terminal_flags = ("--prompt",)
    interrupt = "\x1b[27u" * 2  # Escape, twice. Two bare ones would read as Alt and Escape.
    compacts_at = 195_000

    def configure(self, home, project, url):
        model = {"m": {"limit": {"context": 200_000, "output": 8_000}}}
        provider = {"npm": "@ai-sdk/anthropic", "options": {"baseURL": f"{url}/v1", "apiKey": "dummy"}, "models": model}
        save(home / ".config/opencode/opencode.json", {"model": "scripted/m", "provider": {"scripted": provider}})
        quiet = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD")
        return {f"OPENCODE_DISABLE_{feature}": "1" for feature in quiet} | {"npm_config_offline": "true"}

    def headless(self, prompt, resume, flags):
        return [BIN / "opencode", "run", "--format=json", *flags, *(["--session", resume] if resume else []), prompt]

    def spell(self, call, project):
        return {
            "shell": ("bash", {"command": call.input}),
            "write": ("write", {"filePath": str(project / call.name), "content": call.input}),
            "action": (f"batonpass_{call.name}", call.input),
        }[call.kind]

    def delegate(self, rig, task):
        return [call("task", {"description": "Greet", "prompt": task, "subagent_type": "general"})]

    def fill_window(self, rig):
        return 162_000

    def fork(self, rig, session, text, *steps):
        rig.prompt(text, *steps, resume=session, flags=["--fork"])

    def usage_limit(self, seconds):
        return errors.anthropic(429, "rate_limit_error", "Rate limited", AT_ONCE | {"retry-after": int(seconds)})

    def without_retries(self, rig):
        rig.model.tries = TRIES


CLIENT = Opencode()
