"""Reads Chinese and English prose, so that the machines see only enums, flags and numbers.

Patterns here are plain strings, which `re` compiles on first use and caches: importing costs almost nothing.
"""

from batonpass.machines.words.claims import is_actionable, is_undecided, is_vague, promises_savings
from batonpass.machines.words.compare import contains_words, is_quotation, same_idea, similarity
from batonpass.machines.words.deeds import Echo, read_echo
from batonpass.machines.words.masking import mask_secrets
from batonpass.machines.words.model import Control, Intent, Reply
from batonpass.machines.words.reader import read_message
from batonpass.machines.words.text import fold

__all__ = [
    "Control",
    "Echo",
    "Intent",
    "Reply",
    "contains_words",
    "fold",
    "is_actionable",
    "is_quotation",
    "is_undecided",
    "is_vague",
    "mask_secrets",
    "promises_savings",
    "read_echo",
    "read_message",
    "same_idea",
    "similarity",
]
