"""Reads Chinese and English prose, so that the machines see only enums, flags and numbers.

Patterns here are plain strings, which `re` compiles on first use and caches: importing costs almost nothing.
"""

from batonpass.analysis.intent.claims import is_actionable, is_undecided, is_vague, promises_savings
from batonpass.analysis.intent.command import task_in
from batonpass.analysis.intent.compare import contains_words, is_quotation, same_idea, similarity
from batonpass.analysis.intent.deeds import Echo, read_echo
from batonpass.analysis.intent.model import Control, Intent, Reply
from batonpass.analysis.intent.reader import allows_once, grants, read_message, restates
from batonpass.analysis.intent.text import fold

__all__ = [
    "Control",
    "Echo",
    "Intent",
    "Reply",
    "allows_once",
    "contains_words",
    "fold",
    "grants",
    "is_actionable",
    "is_quotation",
    "is_undecided",
    "is_vague",
    "promises_savings",
    "read_echo",
    "read_message",
    "restates",
    "same_idea",
    "similarity",
    "task_in",
]
