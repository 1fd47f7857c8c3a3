"""Exactly where a command becomes too large, as docs/reference/guarantees.md has it."""

import pytest

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import classify
from batonpass.engine.errors import InputError

PLACE = Place("/w")
DEEP = "nested more than 32 levels deep"
LONG = "more than 10,000 words and operators"
EXPANDS = "it expands to more than 2,000,000 characters"

# The command of a given size, a size that passes, one that does not, and why.
LIMITS = {
    "characters": (lambda n: "#" * n, 1_000_000, 1_000_001, "longer than 1,000,000 characters"),
    "blanks between words": (lambda n: ":" + " a" * n, 10_000, 10_001, LONG),
    "variables in quotes": (lambda n: ": " * 9900 + '"' + "$x" * n + '"', 900, 1100, LONG),
    "subshells": (lambda n: "( " * n + "x=1" + " )" * n, 32, 33, DEEP),
    "groups": (lambda n: "{ " * n + "x=1" + "; }" * n, 32, 33, DEEP),
    "groups that never run": (lambda n: "f() " + "{ " * n + "x=1" + "; }" * n, 31, 32, DEEP),
    "defaults": (lambda n: ": " + "${x:-" * n + "}" * n, 32, 33, DEEP),
    "defaults in backticks": (lambda n: ": `: " + "${x:-" * n + "}" * n + "`", 31, 32, DEEP),
    "wrappers": (lambda n: "env " * n + "ls", 32, 33, DEEP),
    "wrappers after other commands": (lambda n: "(env ls); " * 3 + "env " * n + "ls", 32, 33, DEEP),
    "values": (lambda n: f"x={'a' * 100_000};" + "y=$x;" * n, 19, 20, EXPANDS),
    "arguments": (lambda n: f"x={'a' * 100_000};" + ": $x;" * n, 9, 10, EXPANDS),
    "scripts": (lambda n: f"x='#{'a' * 100_000}';" + 'eval "$x";' * n, 6, 7, EXPANDS),
    "long folders": (lambda n: f"cd {'a' * 100_000};" + ": a;" * n, 9, 10, EXPANDS),
    "braces": (lambda n: ": {a,b}" + "c" * n, 30_000, 32_000, EXPANDS),
}


@pytest.mark.parametrize("case", LIMITS)
def test_the_largest_command_is_judged_and_the_next_refused(case):
    command_of, fits, too_large, reason = LIMITS[case]
    assert not classify(command_of(fits), PLACE).writes
    with pytest.raises(InputError, match=f"^command: {reason}; put the script in a file and run that$"):
        classify(command_of(too_large), PLACE)


def test_commands_in_a_row_are_not_nested():
    assert classify('(env ls); { : ${x} "$((1))"; }; ' * 40 + "touch a", PLACE).writes == ("a",)


@pytest.mark.parametrize(
    "command",
    ["touch {1..64}", "touch {1..8}{1..8}", "for n in {1..64}; do touch $n; done", "ls {1..64}? | xargs -I% touch %"],
)
def test_up_to_64_choices_are_followed_one_by_one(command):
    assert len(classify(command, PLACE).writes) == 64
