"""The language that a message is written in, if it gives a clue."""

import re

from batonpass.machines.words.text import HAN, any_of

_ENOUGH = 4000
# Paths, flags and identifiers, in either script.
_CODE = rf"[!-~]*[/\\][^\s,;。、]*|[\w-]+\.[a-z][a-z0-9]{{0,4}}(?![a-z])|(?<!\S)-[!-~]+|[!-~]*[_=@][^\s{HAN}]*"
_CHINESE_GRAMMAR = r"[的了把是在吗吧呢请帮这那不没么下个]"
_ENGLISH_GRAMMAR = any_of("""
    the|an?|this|that|these|those|it|is|are|was|be|to|of|in|on|for|with|and|but|or|not|i|you|we|my|me|our|your|please
    |what|how|why|can|does|do|don't|should|fix|finish|make|write|remove|implement|refactor|rename|resume|try|use|keep
    |explain|marathon|looks|sounds|over""")


def language_of(prose: str) -> str:
    words = " ".join(word for word in prose[:_ENOUGH].split() if len(word) < 100 or not word.isascii())
    words = re.sub(_CODE, " ", re.sub(r"(\S{100})", r"\1 ", words))
    chinese = re.findall(f"[{HAN}]", words)
    latin = re.findall(r"[a-z']+", words)
    english = len(latin) >= 2 and re.search(_ENGLISH_GRAMMAR, words)
    if not chinese or re.search(r"[\u3040-\u30ff]", words):
        return "en" if english else ""
    # English may name Chinese things, but then Chinese neither opens it nor closes it with a clause of its own.
    framed = re.search(rf"^\W*[{HAN}]|{_CHINESE_GRAMMAR}[{HAN}]*\W*$", words)
    return "en" if english and not framed and len(chinese) < 3 * len(latin) else "zh"
