"""Generated commands, and the limits."""

import shlex
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, classify, patch_changes
from batonpass.analysis.shell.programs import PROGRAMS
from batonpass.engine.errors import InputError

PLACE = Place("/w", home="/home/me")
seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)

FRAGMENTS = [
    *"'\"`\\$(){}[]<>|&;#!*~=\n\t\0\r \ud800\ue000\ue001中",
    *["$(", "${", "$((", "<<E", "\nE\n", "<<<", "&&", "2>&1", "x=", "$x", "{a,b}", "rm ", "cd ", "sh -c ", "eval "],
    *["if ", "; then ", "; fi", "for x in ", "; do ", "; done", "case ", " in ", " esac", "f() ", "[[ ", " ]]"],
]
ARGUMENTS = [
    *["-", "--", "-c", "-i", "-e", "-f", "-o", "-r", "-t", "-m", "-x", "-I", "-p9", "-exec", "-name", "{}", "run"],
    *["''", "a", "a/", "..", "/", "$x", "a/$x", "'*'", "/c", "-Path", "checkout", "apply", "mv", "config", ":::"],
]
NEIGHBOURS = ["ls", "ls a | sort | uniq", "echo 'it'\\''s' \"#\"", "cat <<'T'\n'`(\nT", "[ -f a ]", "ls # it's", "x=1"]


def in_heredoc(script):
    end = f"END{len(script)}"
    return f"bash <<'{end}'\n{script}\n{end}"


SETTINGS = [
    "(\n{}\n)".format,
    "{{ {}\n}} 2>&1".format,
    'echo "$( {}\n)"'.format,
    "cat <( {}\n)".format,
    "true && {}".format,
    "if true; then {}\nfi".format,
    "for i in 1 2; do {}\ndone".format,
    "while false; do\n{}\ndone | cat".format,
    "case a in a|b) {}\n;; esac".format,
    lambda script: f"sh -c {shlex.quote(script)}",
    lambda script: f"eval {shlex.quote(script)}",
    in_heredoc,
    *[lambda script, other=other: f"{other}\n{script}" for other in NEIGHBOURS],
    *[lambda script, other=other: f"{script}\n{other}" for other in NEIGHBOURS],
]
nestings = st.lists(st.sampled_from(SETTINGS), max_size=5)


def nested(script, nesting):
    for setting in nesting:
        script = setting(script)
    return script


@seeded
@given(nestings, st.sampled_from(["rm victim", "ls > victim", "sed -i p victim 2>/dev/null"]))
def test_a_change_is_found_wherever_it_stands(nesting, change):
    assert classify(nested(change, nesting), PLACE).writes == ("victim",)


@seeded
@given(nestings, st.lists(st.sampled_from(FRAGMENTS)).map("".join))
def test_quoted_text_is_data_wherever_it_stands(nesting, text):
    assert classify(nested(f"grep -e {shlex.quote(text)} a", nesting), PLACE).kind is CallClass.READ


@seeded
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_what_follows_a_delete_cannot_hide_it(noise):
    assert classify(f"rm victim\n{noise}", PLACE).kind >= CallClass.RISKY


@settings(seeded, max_examples=25)
@given(st.lists(st.sampled_from(ARGUMENTS), max_size=5).map(" ".join))
def test_every_program_takes_any_arguments(arguments):
    for program in PROGRAMS:
        command = classify(f"{program} {arguments}", PLACE)
        assert command.kind >= CallClass.WRITE or not command.writes
        assert (command.kind >= CallClass.RISKY) == bool(command.risks)
        assert "\0" not in "".join(command.reads + command.writes)


@seeded
@given(st.lists(st.sampled_from(["--- ", "+++ ", "diff --git ", "@@ -1 +1 @@", "*** Move to:", '"\\7', "a/b", "\n"])))
def test_any_text_can_be_read_as_a_patch(pieces):
    assert len(patch_changes("".join(pieces))) <= pieces.count("\n")


TOO_LARGE = {
    "long": "echo " + "a" * 1_000_000,
    "many words": "ls; " * 50_000,
    "substitutions": "$(" * 5000,
    "subshells": "( " * 40 + "ls" + " )" * 40,
    "groups": "{ " * 2000 + "ls" + "; }" * 2000,
    "conditions": "if a; then " * 500 + "b" + "; fi" * 500,
    "wrappers": "env " * 5000 + "ls",
    "evals": "eval " * 5000 + "ls",
    "self-reference": "x='eval $x'; eval $x",
    "doubling": "x=ab; " + "x=$x$x; " * 60,
    "functions": "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; f{n + 1}; }}; " for n in range(14)) + "f0",
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_past_the_limits_a_command_is_refused(name):
    with pytest.raises(InputError, match=r"^command: .*(longer|more) than"):
        classify(TOO_LARGE[name], PLACE)


def test_large_commands_below_the_limits_are_judged_to_their_end():
    assert classify("cat > a <<'E'\n" + "some $text\n" * 80_000 + "E\nrm b", PLACE).writes == ("a", "b")
    assert classify("ls && " * 1000 + "rm a", PLACE).writes == ("a",)
    assert classify("echo $(" * 15 + "rm a" + ")" * 15, PLACE).writes == ("a",)


def test_threads_do_not_disturb_each_other():
    with ThreadPoolExecutor(4) as pool:
        writes = pool.map(lambda n: classify(f"echo 'x' > file{n}", PLACE).writes, range(200))
    assert list(writes) == [(f"file{n}",) for n in range(200)]
