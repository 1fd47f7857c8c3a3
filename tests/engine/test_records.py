"""Records over a snapshot, and the values that they hold."""

import pytest
from attrs import frozen
from hypothesis import given
from hypothesis import strategies as st

from batonpass import StoreError
from batonpass.engine import values
from batonpass.engine.codec import Foreign, Record, Tagged, converter
from batonpass.engine.effects import Effect, Notify, Pending
from batonpass.engine.events import Envelope, Event
from batonpass.engine.facts import AnyFact, Facts, Need, Observation
from batonpass.engine.late import load_all
from batonpass.engine.records import Records, key
from batonpass.machines.registry import BUILT_IN
from support.parts import Asked, Happened, snapshot_of


@frozen
class Point:
    x: int
    y: int = 0
    name: str = ""


def through_text(value, kind=None):
    return Record(text=Record(value).text).load(kind or type(value))


def test_a_name_cannot_reach_into_another_key():
    assert key("of", "a/b", "c%2F") == "of/a%2Fb/c%252F"
    assert not key("of", "ab", "x").startswith(key("of", "a", ""))
    assert key("of", "a", "x").startswith(key("of", "a", ""))


KEYS = st.sampled_from(["a/1", "a/2", "a/3", "a/4", "ab", "b/1", "b/2"])
CHANGES = st.lists(st.tuples(KEYS, st.none() | st.integers(0, 9)), max_size=6)


@given(st.dictionaries(KEYS, st.integers(0, 9)), CHANGES, st.none() | st.integers(0, 4))
def test_rows_read_like_the_snapshot_with_the_changes_made(stored, changes, limit):
    snapshot = snapshot_of(stored)
    rows, model = Records(snapshot), dict(stored)
    for row, value in changes:
        assert rows.get(row, int) == model.get(row)
        rows.delete(row) if value is None else rows.put(row, value)
        model[row] = value
        assert rows.get(row, int) == value
    expected = sorted((row, value) for row, value in model.items() if row.startswith("a/") and value is not None)
    assert rows.scan("a/", int, limit) == expected[:limit]
    assert rows.keys("a/") == [row for row, _ in expected]
    assert {row: record and record.load(int) for row, record in rows.changes.items()} == dict(changes)
    assert dict(Records(snapshot).scan("", int)) == stored


def test_a_limited_scan_looks_past_deleted_rows():
    rows = Records(snapshot_of({"a/1": 1, "a/2": 2, "a/3": 3, "a/4": 4}))
    rows.delete("a/1")
    rows.delete("a/2")
    assert (rows.scan("a/", int, 1), rows.keys("a/", 1)) == ([("a/3", 3)], ["a/3"])


def test_clear_and_rename_take_stored_and_new_rows_alike():
    rows = Records(snapshot_of({"a/1": 1, "b/1": 7, "c/1": 8}))
    rows.put("a/2", 2)
    rows.put("c/2", 9)
    assert rows.get("b/1", int) == 7
    rows.rename("a/", "b/")
    rows.clear("c/")
    assert rows.scan("", int) == [("b/1", 1), ("b/2", 2)]
    assert (rows.get("a/1", int), rows.get("b/1", int)) == (None, 1)


def test_a_record_is_compact_text_without_defaults():
    assert Record(Point(1, name="点")).text == '{"x":1,"name":"点"}'
    assert through_text(Point(1, 2)) == Point(1, 2)
    assert len({Record(Point(1)), Record(text='{"x":1}'), Record(Point(2))}) == 2
    assert Record(1) != "1"
    assert repr(Record(1)) == "Record(text='1')"


def test_a_record_is_decoded_when_asked_and_only_once():
    record = Record(text='{"x":1,"from a later version":2}')
    assert not record.loaded
    assert record.load(Point) is record.load(Point)
    assert record.loaded


@pytest.mark.parametrize("text", ['{"x":', "{}", '{"x":"one"}', "null", ""])
def test_a_damaged_record_is_a_store_error(text):
    with pytest.raises(StoreError) as refusal:
        Record(text=text).load(Point)
    assert str(refusal.value) == (
        "The store is damaged: a stored Point cannot be read. "
        "Run `batonpass store restore`, or `batonpass store forget` to start afresh."
    )


def test_a_member_of_a_family_comes_back_as_its_own_class():
    assert Record(Pending(Notify("hi"), 1)).text == '{"effect":{"is":"Notify","text":"hi"},"at":1}'
    assert through_text(Pending(Notify("hi"), 1)).effect == Notify("hi")
    assert through_text(Envelope(Happened("x"), 1)).event == Happened("x")
    assert Happened.tag() == "support.parts.Happened"


def test_an_application_can_found_a_family():
    class Shape(Tagged):
        pass

    @frozen
    class Circle(Shape):
        radius: int

    @frozen
    class Drawing:
        shape: Shape

    assert Record(Drawing(Circle(2))).text == f'{{"shape":{{"is":"{__name__}.Circle","radius":2}}}}'
    assert through_text(Drawing(Circle(2))) == Drawing(Circle(2))
    assert Notify.tag() == "Notify"


def test_a_member_that_this_process_lacks_survives_unchanged():
    text = '{"effect":{"is":"their.app.Deploy","to":"prod"},"at":1.0}'
    pending = Record(text=text).load(Pending)
    assert isinstance(pending.effect, Foreign)
    assert Record(pending).text == text


def test_families_do_not_share_members():
    assert isinstance(Record(text='{"event":{"is":"Notify","text":""},"at":1}').load(Envelope).event, Foreign)


@pytest.mark.parametrize("family", [Event, Effect, AnyFact])
def test_no_two_of_our_classes_are_stored_under_one_name(family):
    def descendants(kind):
        return [each for child in kind.__subclasses__() for each in (child, *descendants(child))]

    assert BUILT_IN
    load_all()
    homes = {(member.tag(), member.__module__) for member in descendants(family)}
    assert len(homes) == len(dict(homes)) > 3


@pytest.mark.parametrize("answer", [(1, 2), (), None])
def test_an_observation_comes_back_with_its_answers_type(answer):
    assert through_text(Observation(Asked("n"), answer)) == Observation(Asked("n"), answer)


def test_the_answer_to_a_foreign_fact_is_kept_as_it_is():
    assert Record(text='{"fact":{"is":"their.Fact"},"answer":[1]}').load(Observation).answer == [1]


def test_facts_ask_for_what_is_missing_in_one_round_and_count_unknowns():
    a, b, c, d = map(Asked, "abcd")
    facts = Facts({a: (1,), b: None})
    with pytest.raises(Need) as one:
        facts[c]
    with pytest.raises(Need) as several:
        facts.each([a, c, d])
    assert (one.value.facts, several.value.facts, facts.unknowns) == ((c,), (c, d), 0)
    assert (facts.each(iter([b, a, b])), facts.unknowns) == ([None, (1,), None], 2)


def test_a_value_is_written_as_cattrs_would_write_it():
    @values.frozen
    class Inner:
        size: int = 0

    @values.frozen
    class Outer(Inner):
        name: str = ""
        first: Inner = Inner()
        maybe: Inner | None = None
        unless: Inner | None = Inner(1)
        many: tuple[Inner, ...] = ()

    for value in (Outer(), Outer(first=Inner()), Outer(1, "a", Inner(2), Inner(), None, (Inner(), Inner(3)))):
        assert converter.unstructure(value) == converter.gen_unstructure_attrs_fromdict(Outer)(value)
    text = '{"size":1,"name":"a","first":{"size":2},"maybe":{},"unless":null,"many":[{},{"size":3}]}'
    assert Record(value).text == text
