"""The files in which an agent's client keeps its plans and its memory."""

import re
from functools import lru_cache

from batonpass.analysis.paths.kinds import is_source_code
from batonpass.analysis.paths.patterns import covers
from batonpass.engine.patterns import regex

_NOTES = (
    ".claude/{plans,projects/*/memory,agent-memory}",
    ".codebuddy/{plans,projects/*/memory,memories}",
    ".codex/memories",
    ".gemini/tmp/*/{plans,*/plans,memory}",
    ".cursor/plans",
    ".copilot/session-state/*/plan.md",
    ".local/share/opencode/plans",
)
# A later session would load these as instructions or code.
_LOADED = regex(
    r"/(skills|commands|hooks)(/|$)|/((claude|codebuddy)(\.local)?|agents|gemini|skill)\.md$"
    r"|/(settings[\w.]*|hooks)\.json$",
    re.IGNORECASE,
)


@lru_cache(maxsize=256)
def is_note(in_home: str) -> bool:
    """The path is relative to the user's home."""
    is_text = not (_LOADED.search(in_home) or is_source_code(in_home))
    return is_text and any(covers(pattern, in_home) for pattern in _NOTES)
