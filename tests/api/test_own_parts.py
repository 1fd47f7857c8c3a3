"""What `batonpass.extend` offers beside rows and gates. tests/docs runs each part's plain use, in extending.md."""

import json
from enum import StrEnum

import pytest
from attrs import define, frozen

from batonpass import Engine, InputError
from batonpass.engine.store import Scope
from batonpass.extend import (
    Call,
    Chart,
    Effect,
    Event,
    Fact,
    Machine,
    Protocol,
    Ran,
    Rule,
    branch,
    choice,
    gate,
    limit,
    per_session,
    row,
    step,
    whenever,
)
from batonpass.runtime.history import replay
from batonpass.stores import open_store
from support.probe import Probe, State, protocol


def seen(kind, **fields):
    probe = Probe(Call)
    Engine(None, store="memory", machines=[probe.protocol]).session("s").call("c", kind, **fields)
    return probe.heard[0]


def test_a_call_shows_what_it_does():
    call = seen("shell", command="cat a.py && sudo tee b.py")
    assert (call.name, call.reads, call.writes) == ("shell", ("a.py",), ("b.py",))
    assert call.commands == (("cat", "a.py"), ("tee", "b.py")) and call.input == {"command": call.label}
    assert seen("edit", path="my app.py", new="x").input == {"path": "my app.py"}
    assert seen("search", query="a b").input == {"query": "a b"}
    assert seen("other", name="pay back").name == "pay back"
    assert seen("shell", command="echo " + "x" * 500).abridged and not call.abridged


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        (None, {}),
        ([1, "a"], {"value": [1, "a"]}),
        ({"amount": 1.5, "to": {"ids": list(range(300))}, "dry": None},) * 2,
        ({"password": "hunter2hunter2", "user": "ann"}, {"password": "[secret]", "user": "ann"}),
        ({"db": {"password": 123456}}, {"db": {"password": "[secret]"}}),
        ({"argv": ["mysql", "--password", "hunter2hunter2"]}, {"argv": ["mysql", "--password", "[secret]"]}),
        ({"files": [{"content": "a"}], "newText": "b"}, {"files": [{"content": "[content]"}], "newText": "[content]"}),
    ],
)
def test_the_input_is_masked(given, shown):
    call = seen("other", name="tool", input=given)
    assert call.input == shown and not call.abridged


@pytest.mark.parametrize(
    "padding", ["x " * 50_000, ["word"] * 5000, {str(n): ["y" * 150] * 9 for n in range(200)}], ids=type
)
def test_padding_hides_no_other_argument(padding):
    call = seen("other", name="refund", input={"a": padding, "amount": 500})
    assert call.input["amount"] == 500 and call.abridged and len(json.dumps(call.input)) < 5000


@frozen
class Mentions(Fact[bool]):
    word: str

    def fetch(self, context):
        return self.word in context.payload["input"]["content"]


def test_the_journal_keeps_little_and_replays_to_the_same_decisions(tmp_path):
    def refuses(_, call, turn):
        return call.input["amount"] > 100 or turn.facts[Mentions("middle")]

    refunds = protocol(gate("probe.no", State.ON, Call, denies=refuses), rules=(Rule("probe.no", "No."),))
    store, text = open_store(tmp_path / "store"), "z " * 400
    session = Engine(None, store=store, machines=[refunds]).session("s")
    decisions = [
        session.call("c", "other", name="refund", input={"amount": n, "password": "hunter2hunter2", "content": content})
        for n, content in ((5, ""), (500, ""), (5, f"{text} the middle part {text}"))
    ]
    assert [decision.allowed for decision in decisions] == [True, False, False]
    assert list(replay(store, Scope("", ""), open_store("memory"), (refunds,))) == decisions
    Engine(None, store=store).session("plain").call("c", "other", name="refund", input={"amount": 5})
    *own, plain = (entry.body.text for entry in store.journal(Scope("", "")))
    store.close()
    assert not any("hunter2" in each or "middle part" in each for each in own) and "arguments" not in plain


class Light(StrEnum):
    OFF = "off"
    DIM = "dim"
    BRIGHT = "bright"


@frozen
class Lamp:
    state: Light = Light.OFF


@frozen
class LampSettings:
    most: int = limit(2, "Paths that still count as few.")

    def check(self):
        if self.most == 13:
            raise ValueError("13 is unlucky")


def test_branches_steps_and_rows_without_an_event():
    def many(_, call, turn):
        return len(call.reads) > turn.settings(LampSettings).most

    def say(word):
        return lambda _, __, turn: turn.tell_user(word)

    to = choice(branch(many, Light.BRIGHT, then=say("many")), otherwise=Light.DIM)
    chart = Chart(
        Light,
        row(Light.OFF, Call, then=(step(say("never"), when=lambda *_: False), say("always")), to=to),
        whenever(Light.BRIGHT, lambda *_: True, to=Light.OFF),
    )
    lamp = Protocol("lamp", (Machine("lamp", chart, Lamp(), per_session("lamp")),), settings=LampSettings)
    for most, words, state in ((1, "always\nmany", "off"), (2, "always", "dim")):
        engine = Engine(None, store="memory", machines=[lamp], policy={"lamp": {"most": most}})
        decision = engine.session("s").call("c", "shell", command="cat a b")
        assert (decision.to_user, decision.states["lamp"]) == (words, state)
    for most, message in ((0, "between 1 and"), (13, "unlucky")):
        with pytest.raises(InputError, match=message):
            Engine(None, store="memory", machines=[lamp], policy={"lamp": {"most": most}})


async def later(self, context):
    pass


@pytest.mark.parametrize(
    ("base", "members", "message"),
    [
        (Fact, {"fetch": lambda self, context: 1}, "must say what its fetch returns"),
        (Fact, {"answer": int}, r"needs a method fetch\(self, context\)"),
        (Fact, {"answer": int, "fetch": later}, "not an async one"),
        (Fact, {"fetch": lambda self, context: 1, "__annotations__": {"answer": int}}, "a field named answer"),
        (Effect, {"run": lambda self: None}, r"needs a method run\(self, context\)"),
    ],
)
def test_a_faulty_class_fails_where_it_is_written(base, members, message):
    with pytest.raises(TypeError, match=message):
        type("Faulty", (base,), members)


@pytest.mark.parametrize("decorator", [define, lambda kind: kind])
def test_what_is_stored_must_be_frozen(decorator):
    with pytest.raises(TypeError, match=r"Loose must be decorated with attrs\.frozen"):
        decorator(type("Loose", (Event,), {}))()


def test_a_wrong_answer_or_outcome_is_named():
    @frozen
    class Names(Fact[tuple[str, ...]]):
        def fetch(self, context):
            return ["a"]

    @frozen
    class Post(Effect):
        def run(self, context):
            return True

    table = row(State.ON, Call, then=lambda _, __, turn: turn.perform(Post()))
    asking = row(State.ON, Ran, when=lambda _, __, turn: turn.facts[Names()])
    session = Engine(None, store="memory", machines=[protocol(table, asking)]).session("s")
    assert "Post.run must return an Event or None, not bool" in session.call("c", "read", path="a").to_user
    with pytest.raises(TypeError, match=r"Names.fetch must return tuple\[str, ...\] or None, not this list"):
        session.result("c")
