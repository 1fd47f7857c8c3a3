"""The `/marathon` command in a message: as the user typed it, or as a client has expanded it."""

import re

# Whatever the command's file says for itself stands between these tags, and the user's task follows them.
_OPENING, _CLOSING = "<batonpass-command>", "</batonpass-command>"

_NAMED = r"(?:batonpass[:.])?marathon"
_SKILL = rf"(?:\${_NAMED}|\[\${_NAMED}\]\([^()\n]{{0,500}}\))"  # Codex's mention, plain or as a link.
_COMMAND = rf"(?is)[\s\ufeff]*(?:{_OPENING}.*?{_CLOSING}|(?:[/／]{_NAMED}|{_SKILL})(?:[:：,，]|(?![!-~])))"


def task_in(text: str) -> str | None:
    """What the user gave the command, which may be nothing. None if the message is no such command."""
    found = re.match(_COMMAND, text)
    return text[found.end() :].strip() if found else None


def as_phrase(text: str) -> str:
    """Later in a message the skill's name is one more trigger phrase: "use $marathon to port it"."""
    return re.sub(rf"(?i){_SKILL}(?![\w/-])", "marathon mode", text)
