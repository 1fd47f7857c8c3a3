"""Comparing a call with a command that a card or a package names."""

import pytest

from batonpass.analysis import commands
from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, Command
from batonpass.formats import wire
from batonpass.runtime.tools import Classifier

PLACE = Place("/w")
RELATIONS = {
    "includes": commands.includes,
    "is": commands.is_exactly,
    "proves": commands.proves,
    "invokes": commands.invokes,
}


def call_of(command):
    return Classifier(PLACE).classify(wire.ToolCall("c", "shell"), wire.Shell(command))


@pytest.mark.parametrize(
    ("ran", "named", "relations"),
    [
        ("timeout 9  pytest '-q'", "pytest -q", "includes is proves invokes"),
        ("cd /w/a && make", "cd a; make", "includes is proves invokes"),
        ("make > log", "make", "includes proves invokes"),
        ("make > log", "make > log", "includes is proves invokes"),
        ("cd a && make", "make", "invokes"),
        ("make", "ls", ""),
        ("make", "make && ls", ""),
        ("make", "# nothing", ""),
        ("ls && make", "make", "includes proves invokes"),
        ("make && ls", "make", "includes proves invokes"),
        ("make && touch a", "make", "includes invokes"),
        ("touch a && ls && make", "ls && make", "includes proves invokes"),
        ("make && touch a && make", "make", "includes proves invokes"),
        ("make | tail", "make", "includes invokes"),
        ("make | tail", "make | tail", "includes is proves invokes"),
        ("make; ls", "make && ls", "includes is invokes"),
        ("make && pwd && ls", "make && ls", "invokes"),
        ("/usr/local/bin/git push -q origin main", "git push main", "invokes"),
        ("/usr/bin/make all", "tools/bin/make all", "invokes"),
        ("git main push", "git push main", ""),
        ("git push", "git pull", ""),
        ("git status", "git git", ""),
        ("hg push", "git push", ""),
    ],
)
def test_how_a_call_relates_to_a_named_command(ran, named, relations):
    assert [name for name, holds in RELATIONS.items() if holds(call_of(ran), named, PLACE)] == relations.split()


@pytest.mark.parametrize("relation", [commands.includes, commands.proves])
@pytest.mark.parametrize(
    ("ran", "named", "expected"),
    [("cd a && make", "make", True), ("cd /else && make", "make", False), ("cd a && make", "cd b && make", False)],
)
def test_a_command_without_a_folder_may_count_anywhere_in_the_workspace(relation, ran, named, expected):
    assert relation(call_of(ran), named, PLACE, anywhere=True) == expected


def test_an_item_is_a_command_or_prose_that_quotes_some():
    assert commands.spellings("make test") == ["make test"]
    assert commands.spellings("Run `make` and then `ls -l`.") == ["make", "ls -l"]


def test_a_named_command_that_is_too_large_has_unknown_effects():
    assert commands.named("$(" * 100, PLACE) == Command(CallClass.RUN, runs=True)


def test_secrets_leave_the_words_but_not_the_verdict():
    parsed = commands.parse("psql postgres://me:hunter2@db/app > log", PLACE, "sub")
    [part] = parsed.parts
    assert (parsed.writes, part.cwd, part.words[0]) == (("sub/log",), "sub", "psql")
    assert "hunter2" not in part.words[1]


def test_long_words_are_shortened_but_stay_apart():
    fits, long, other = "a " * 100, "a " * 100 + "b", "a " * 100 + "c"
    words = commands.parse(f"echo '{fits}' '{long}' '{other}'", PLACE).parts[0].words
    assert words[:2] == ("echo", fits)
    assert [word.partition("…")[0] for word in words[2:]] == [long[:40]] * 2 and words[2] != words[3]


def test_identity_is_of_words_and_folders():
    spellings = ["make a", "env make 'a' > log", "make b", "cd sub && make a"]
    plain, *others = (commands.identity(commands.parse(text, PLACE)) for text in spellings)
    assert [other == plain for other in others] == [True, False, False]


def test_which_calls_only_make_folders():
    more = ["rm b", "sed -i p b/*", "mv b c", "cp b c", "rsync b c", "tar xf b"]
    calls = ["mkdir -p a", "mkdir a && ls", "touch a", *(f"mkdir a && {command}" for command in more)]
    assert [text for text in calls if commands.only_makes_folders(call_of(text))] == calls[:2]
