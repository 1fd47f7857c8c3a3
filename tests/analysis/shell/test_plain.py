import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass.analysis.shell.grouping import parse_plain
from batonpass.analysis.shell.parser import parse_by_grammar

WORDS = [
    "rm",
    "-f",
    "a.py",
    "12",
    "X=1",
    "*.py",
    "数据",
    "'a; b'",
    "''",
    '"x \\"y\\" \\n"',
    '"a\nb"',
    "a'b'\"c\"",
    "'if'",
]
JOINTS = [" && ", "&&", " || ", " | ", "|", "; ", "\n", " &&\n ", "\n\n"]
OUTPUTS = ["> out", ">>out", "2>&1", "2>/dev/null", '> "a b"']

commands = st.lists(st.sampled_from(WORDS + OUTPUTS), max_size=4).map(lambda rest: " ".join(["cp", *rest]))


@settings(max_examples=300)
@given(st.lists(st.tuples(commands, st.sampled_from(JOINTS)), max_size=3), commands)
def test_the_short_cut_agrees_with_the_grammar(joined, last):
    text = "".join(command + joint for command, joint in joined) + last
    assert parse_plain(text) == parse_by_grammar(text)


@pytest.mark.parametrize(
    "text",
    [
        *("rm $X", 'rm "$X"', 'echo "`rm x`"', "rm a{b,c}", "rm a\\ b", "rm x # y", "(rm x)", "rm x &", "cat < x"),
        *("rm x &&", "rm x | | y", "rm >", "rm 'x", "a >&-", "a >&file", "a;; b", "if a; then b; fi", "x " * 1001),
    ],
)
def test_anything_else_is_left_to_the_grammar(text):
    assert parse_plain(text) is None
