"""Calls of every kind, described in the terms of a shell command."""

import pytest

from batonpass.analysis.edits import describe_edit
from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, Command, Hazard, Part, Risk
from batonpass.engine.errors import InputError
from batonpass.formats import wire
from batonpass.runtime.tools import Classifier, Tool

READ, RUN, WRITE, RISKY, FORBIDDEN = CallClass
PLACE = Place("/w", home="/home/me", resolve=lambda path: path.replace("/w/link", "/else"))
TOOLS = {
    "view": Tool("read", "path"),
    "build": Tool("run", "path", transient="429"),
    "save": Tool("write", ["path", "copies"]),
    "drop": Tool("risky", "path"),
    "wipe": Tool("forbidden"),
    "search": Tool("read", transient=["busy", "503"]),
}


def call_of(what, cwd=".", place=PLACE, guarded=("/state/store", "policy.toml")):
    return Classifier(place, TOOLS, guarded).classify(wire.ToolCall("c1", type(what).__name__.lower(), cwd), what)


def risky(kind, hazard, path):
    return Command(kind, writes=(path,), risks=(Risk(hazard, (path,), kind is FORBIDDEN),))


@pytest.mark.parametrize(
    ("what", "label", "command"),
    [
        (wire.Shell("cat a"), "cat a", Command(READ, (Part(("cat", "a"), "sub"),), reads=("sub/a",))),
        (wire.Read("a"), "read sub/a", Command(READ, reads=("sub/a",))),
        (wire.Read("/w/link"), "read /else", Command(READ, reads=("/else",))),
        (wire.Search("x"), "search x", Command(READ)),
        (wire.Write("a", "x"), "write sub/a", Command(WRITE, writes=("sub/a",))),
        (wire.Edit("a", "x"), "edit sub/a", Command(WRITE, writes=("sub/a",))),
        (wire.Write("/etc/hosts", "x"), "write /etc/hosts", risky(RISKY, Hazard.GLOBAL, "/etc/hosts")),
        (wire.Delete("a"), "delete sub/a", risky(RISKY, Hazard.DELETE, "sub/a")),
        (wire.Delete("/w/link"), "delete link", risky(RISKY, Hazard.DELETE, "link")),
        (wire.Delete(".."), "delete .", risky(FORBIDDEN, Hazard.DELETE, ".")),
        (wire.Delete("~"), "delete /home/me", risky(FORBIDDEN, Hazard.DELETE, "/home/me")),
        (wire.Delete("/home"), "delete /home", risky(FORBIDDEN, Hazard.DELETE, "/home")),
        (wire.Delete("D:\\"), "delete D:/", risky(FORBIDDEN, Hazard.DELETE, "D:/")),
        (wire.Other("new"), "new", Command(RUN, runs=True)),
        (wire.Other("new", {"b": "中", "a": range(1)}), 'new {"a": "range(0, 1)", "b": "中"}', Command(RUN, runs=True)),
        (wire.Other("new", "\ud800"), 'new "?"', Command(RUN, runs=True)),
        (wire.Other("view", {"path": "a"}), 'view {"path": "a"}', Command(READ, reads=("sub/a",))),
        (wire.Other("view", ["a"]), 'view ["a"]', Command(READ)),
        (wire.Other("build", {"path": "a"}), 'build {"path": "a"}', Command(RUN, reads=("sub/a",), runs=True)),
        (
            wire.Other("save", {"copies": ["a", "", 1]}),
            'save {"copies": ["a", "", 1]}',
            Command(WRITE, writes=("sub/a",)),
        ),
        (
            wire.Other("drop", {"path": "a"}),
            'drop {"path": "a"}',
            Command(RISKY, writes=("sub/a",), risks=(Risk(Hazard.DECLARED),)),
        ),
        (wire.Other("wipe"), "wipe", Command(FORBIDDEN, risks=(Risk(Hazard.DECLARED, forbidden=True),))),
    ],
)
def test_a_call_in_a_folder(what, label, command):
    call = call_of(what, "sub")
    assert (call.id, call.tool, call.label, call.command) == ("c1", type(what).__name__.lower(), label, command)


def test_home_cannot_be_deleted_even_when_nobody_knows_where_it_is():
    assert call_of(wire.Delete("~"), place=Place("/w")).command.kind is FORBIDDEN


def test_writes_and_edits_are_described():
    assert call_of(wire.Write("a", "x")).edit == describe_edit("x", None, (), whole=True)
    assert call_of(wire.Edit("a", "x", "y", (1, 2))).edit == describe_edit("x", "y", (1, 2), whole=False)
    assert call_of(wire.Read("a")).edit is None


def test_a_call_carries_the_faults_that_its_tool_declares_to_be_passing():
    calls = [wire.Other("build"), wire.Search("x"), wire.Read("a")]
    assert [call_of(what).transient for what in calls] == [("429",), ("busy", "503"), ()]


def test_a_tool_takes_one_text_or_several():
    tool = Tool("read", "path", ["busy", "503"])
    assert (tool.paths, tool.transient) == (("path",), ("busy", "503"))


def test_only_the_same_call_has_the_same_key():
    alike = [
        [(wire.Shell("ls"), "."), (wire.Shell(" ls\n"), ""), (wire.Shell("ls"), "/w")],
        [(wire.Shell("ls"), "sub"), (wire.Shell("ls"), "/w/sub")],
        [(wire.Other("ls"), ".")],
        [(wire.Other("ls"), "sub")],
        [(wire.Other("ls", {"a": 1, "b": 2}), "."), (wire.Other("ls", {"b": 2, "a": 1}), ".")],
        [(wire.Read("sub/a"), "."), (wire.Read("a"), "sub")],
        *([(wire.Write(*fields), ".")] for fields in ("ax", "ay", "bx")),
        *([(wire.Edit(*fields), ".")] for fields in ("ax", "ay", "bx", "axy", "axz", ("a", "x", None, (1, 2)))),
    ]
    keys = [{call_of(what, cwd).key for what, cwd in group} for group in alike]
    assert [len(group) for group in keys] == [1] * len(alike)
    assert len(set().union(*keys)) == len(alike)


@pytest.mark.parametrize("length", [500, 9000, 30_000])
def test_a_long_label_keeps_both_ends_and_no_secret(length):
    label = call_of(wire.Search("first" + " a" * (length // 2) + " postgres://me:hunter2@db last")).label
    assert len(label) == 400 and label.startswith("search first") and label.endswith("@db last")
    assert "hunter2" not in label


@pytest.mark.parametrize(
    ("what", "touches"),
    [
        (wire.Write("policy.toml", ""), True),
        (wire.Write("policy.toml.bak", ""), False),
        (wire.Delete("/state/store/a.db"), True),
        (wire.Shell("sqlite3 /state/store/a.db"), True),
        (wire.Shell("cd /state; sqlite3 store/a.db"), True),
        (wire.Shell("cat /state/store/a.db"), False),
        (wire.Shell("cp /state/store/a.db b"), False),
        (wire.Shell("pytest tests/store"), False),
        (wire.Shell("sqlite3 ../state/store/a.db"), True),
        (wire.Shell("git add policy.toml"), False),
        (wire.Shell("/state/store/tool"), False),
    ],
)
def test_what_touches_the_store_or_the_policy(what, touches):
    assert call_of(what).touches_store == touches
    assert not call_of(what, guarded=()).touches_store


@pytest.mark.parametrize(
    ("what", "cwd", "message"),
    [
        (wire.Read(""), ".", "path must have 1 to 4,096 characters"),
        (wire.Read("a" * 4097), ".", "path must have 1 to 4,096 characters"),
        (wire.Read("a"), "a" * 4097, "cwd is longer than the limit of 4,096 characters"),
        (wire.Other("new", {1: 1, "a": 2}), ".", "input must be JSON, and not nested hundreds of levels deep"),
    ],
    ids=["no path", "long path", "long folder", "no JSON"],
)
def test_bad_input_is_named(what, cwd, message):
    with pytest.raises(InputError, match=f"^{message}$"):
        call_of(what, cwd)


def test_the_longest_paths_are_taken():
    assert call_of(wire.Read("a" * 4096), "b" * 4096).command.reads == ("b" * 4096 + "/" + "a" * 4096,)
