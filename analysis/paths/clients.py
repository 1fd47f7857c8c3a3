"""Where agent clients read which hooks and servers to run, from a project's root or from the user's home.

This layer cannot ask `hosts`, so a test checks that every file that `install` writes is listed here.
"""

from batonpass.analysis.paths.patterns import within

# Each pattern, with a file that it matches.
_SETTINGS = {
    ".mcp.json": ".mcp.json",
    ".batonpass/python-path": ".batonpass/python-path",
    ".claude/settings*.json": ".claude/settings.json",
    ".codebuddy/{settings*.json,mcp.json}": ".codebuddy/settings.json",
    ".codebuddy.json": ".codebuddy.json",
    ".claude.json": ".claude.json",
    ".codex": ".codex/config.toml",
    ".gemini/settings.json": ".gemini/settings.json",
    ".gemini/extensions/{batonpass,extension-enablement.json}": ".gemini/extensions/extension-enablement.json",
    ".claude/plugins/cache/*/batonpass": ".claude/plugins/cache/batonpass/batonpass",
    ".github/{hooks,mcp.json,copilot/settings*.json}": ".github/hooks/batonpass.json",
    ".copilot/{hooks,settings.json,*config.json}": ".copilot/settings.json",
    "{.opencode,.config/opencode}/plugins/batonpass.js": ".opencode/plugins/batonpass.js",
}
HOOK_SETTINGS = tuple(_SETTINGS)
HOOK_FILES = tuple(_SETTINGS.values())
_ANYWHERE = tuple(f"**/{pattern}" for pattern in _SETTINGS)


def is_hook_settings(path: str) -> bool:
    """A file that tells an agent's host which hooks and servers to run, in the workspace or in the user's home."""
    return within(_ANYWHERE, "./" + path)
