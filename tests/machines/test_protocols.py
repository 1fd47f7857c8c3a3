"""What every built-in protocol declares: its rules, its texts and its settings."""

import ast
import re
from pathlib import Path
from string import Formatter

import pytest

from batonpass import Engine, InputError, machines
from batonpass.machines.registry import Registry


@pytest.mark.parametrize("protocol", Registry().protocols, ids=lambda protocol: protocol.name)
def test_each_rule_stands_in_a_table_of_its_protocol(protocol):
    in_tables = {rule for machine in protocol.machines for rule in machine.chart.rules}
    assert {rule.name for rule in protocol.rules} <= in_tables


def written_texts():
    """Each `Text("…", "…")` in the source, so also those in a table or a function."""
    for file in Path(machines.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "Text":
                given = dict(zip(("en", "zh"), node.args, strict=False)) | {key.arg: key.value for key in node.keywords}
                if all(isinstance(value, ast.Constant) for value in given.values()):
                    yield given["en"].value, given["zh"].value if "zh" in given else given["en"].value


def fields(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def has(letters, text):
    return any(re.search(letters, words) for words, *_ in Formatter().parse(text))


def test_every_text_has_both_languages_with_the_same_fields():
    texts = list(written_texts())
    assert len(texts) > 200
    assert [en for en, zh in texts if fields(en) != fields(zh)] == []
    assert [en for en, zh in texts if has("[A-Za-z]", en) != has("[一-鿿]", zh)] == []


def policy(**given):
    with Engine(None, store="memory", policy=given) as engine:
        return engine.policy


@pytest.mark.parametrize(
    ("table", "key", "good", "bad"),
    [
        ("marathon", "calls_per_batch", 1, 0),
        ("marathon", "handoff_batches", 0, -1),
        ("marathon", "explore_calls", 1_000_000_000, 1_000_000_001),
        ("reset", "repetition", 1, 1.5),
        ("reset", "repetition", 0.01, 0.0),
        ("handoff", "token_levels", (1, 2, 3), (0, 2, 3)),
        ("handoff", "token_levels", (1, 2, 3), (1, 2)),
        ("handoff", "token_levels", (1, 2, 3), (1, 3, 2)),
        ("handoff", "window_shares", (), (0.5, 0.6)),
        ("handoff", "window_shares", (0.5, 0.6, 0.7), (0.5, 0.7, 0.6)),
        ("handoff", "window_shares", (0.5, 0.9, 1), (0.5, 0.6, 1.5)),
        ("handoff", "min_delay_minutes", 5, 6),
        ("handoff", "max_delay_minutes", 5, 4),
    ],
)
def test_the_bounds_of_a_setting(table, key, good, bad):
    def setting(value):
        return getattr(
            getattr(policy(**{table: {key: list(value) if isinstance(value, tuple) else value}}), table), key
        )

    assert setting(good) == good
    with pytest.raises(InputError, match=key):
        setting(bad)
