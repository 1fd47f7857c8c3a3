"""The language that a message is written in, if it gives a clue."""

import re

from batonpass.machines.words.text import HAN, any_of

_ENOUGH = 4000
# Paths, flags and identifiers, in either script.
_CODE = r"""(?x) (?<![!-~]) (?: [!-~]*[/\\](?:\w*\.[a-z]+|[!-~]*) | [!-~]*[_=@][!-~]* | -[!-~]+ )
    | (?<!\S)[\w-]+\.[a-z]+(?!\w)"""
_COMMAND = r"(?m)^(?:git|npm|pnpm|yarn|uv|pip|cargo|docker|pytest|python3?|ls|cd|make(?= \S+$)) [ -~]*$"
_CHINESE_GRAMMAR = r"[的了把是在吗吧呢请帮这那不没么下个]"
_ENGLISH_GRAMMAR = any_of("""
    the|an?|this|that|these|those|it|is|are|was|be|to|of|in|on|for|with|and|but|or|not|i|you|we|my|me|our|your|please
    |what|how|why|can|does|do|don't|should|fix|finish|make|write|remove|implement|refactor|rename|try|use|keep
    |add|open|run|update|delete|create|read|check|show|explain|marathon|looks|sounds|over""")


def language_of(prose: str) -> str:
    # Breaking up long runs bounds the search for code.
    words = re.sub(_CODE, " ", re.sub(r"(\S{100})", r"\1 ", re.sub(_COMMAND, "", prose.strip()[:_ENOUGH])))
    chinese = re.findall(f"[{HAN}]", words)
    latin = re.findall(r"[a-z']+", words)
    english = len(latin) >= 2 and re.search(_ENGLISH_GRAMMAR, words)
    if not chinese or re.search(r"[\u3040-\u30ff]", words):
        return "en" if english else ""
    # English may name Chinese things, but then Chinese neither opens it nor closes it with a clause of its own.
    framed = re.search(rf"^\W*[{HAN}]|{_CHINESE_GRAMMAR}[{HAN}]*\W*$", words)
    return "en" if english and not framed and len(chinese) < 3 * len(latin) else "zh"
