"""Which rules cannot be judged when a part of the past, or of a call, is unknown."""

import json
import re
from collections.abc import Collection, Iterator, Mapping
from typing import Any

from batonpass.analysis.secrets import MASK
from batonpass.engine.text import digest
from batonpass.formats.workflows import Gate, Pattern
from batonpass.machines import topics
from batonpass.machines.events import Call
from batonpass.machines.passes import SpreadOver
from batonpass.machines.rulebook import Rulebook
from batonpass.machines.session.calls import CheckResults
from batonpass.machines.workflows.matching import FilesUnder, names_any
from batonpass.runtime.arguments import CONTENT

# Without one of these, a machine may miss the result that would have moved it.
MOVING_FACTS = frozenset({CheckResults, FilesUnder, SpreadOver})
NEED_A_PASS = frozenset({"marathon.evidence", "marathon.gates"})
_OF_ONE_CALL = ("engine.declared-tool", "engine.user-only", "engine.policy")


def remembering(book: Rulebook) -> set[str]:
    """The rules that depend on earlier events."""
    gates = {rule: each for rule, each in book.policy.own_rules.items() if isinstance(each, Gate)}
    plain = (rule for rule, gate in gates.items() if not (gate.after or gate.since or gate.until))
    return set(book.rules) - {*plain, *_OF_ONE_CALL}


def concerned(book: Rulebook, call: Call) -> Iterator[tuple[str, Pattern]]:
    """The policy's patterns that the call may match, each with its rule."""
    about = topics.of_call(call) if book.policy.own_rules else set()
    for rule, source in book.policy.own_rules.items():
        for pattern in source.patterns:
            named = not pattern.tool or names_any(pattern, call.names)
            is_check = call.command.runs and (pattern.passed or pattern.failed)
            if named and (is_check or not about.isdisjoint(topics.of_pattern(pattern))):
                yield rule, pattern


def hidden_fields(given: Mapping[str, Any]) -> set[str]:
    texts = {name: json.dumps(value, default=str) for name, value in given.items()}
    return {name for name, text in texts.items() if MASK in text or CONTENT in text}


def blind_rules(book: Rulebook, call: Call, lacking: Collection[str] | None, known: Collection[str] = ()) -> set[str]:
    """Those with an `if` on a field that is lacking; None stands for all fields. `known` has digests of expressions."""
    return {
        rule
        for rule, pattern in concerned(book, call)
        if pattern.if_ and digest(pattern.if_) not in known and mentions(pattern.if_, lacking)
    }


def mentions(expression: str, fields: Collection[str] | None) -> bool:
    return fields is None or any(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", expression) for name in fields)
