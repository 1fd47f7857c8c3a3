"""Strict reading of arguments and settings, and their schemas."""

from enum import StrEnum

import pytest
from attrs import frozen

from batonpass import InputError
from batonpass.engine.inputs import MAX_ITEMS, about, json_schema, nearest, read_fields, structure


class Pace(StrEnum):
    FAST = "fast"
    SLOW = "slow"


@frozen
class Step:
    text: str
    done: bool = False


@frozen
class Plan:
    name: str = about("What it is called.")
    size: int | None = None
    share: float = 0.5
    pace: Pace = Pace.SLOW
    steps: tuple[Step, ...] = ()


@frozen
class Settings:
    sizes: dict[str, int]


def error_of(data, kind=Plan, where=""):
    with pytest.raises(InputError) as caught:
        structure(data, kind, where)
    return str(caught.value)


def test_every_kind_of_field_is_read():
    given = {"name": "n", "size": 3.0, "share": 1, "pace": "fast", "steps": ["a", {"text": "b", "done": True}]}
    plan = structure(given, Plan)
    assert plan == Plan("n", 3, 1.0, Pace.FAST, (Step("a"), Step("b", True)))
    assert (type(plan.size), type(plan.share), type(plan.pace)) == (int, float, Pace)
    assert structure({"sizes": {"a": 1}}, Settings) == Settings({"a": 1})


def test_null_is_left_out_and_one_item_is_a_list_of_one():
    assert structure({"name": "n", "share": None, "steps": "only"}, Plan) == Plan("n", steps=(Step("only"),))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"name": None}, "name is missing"),
        ({"name": 5}, "name must be a text, not 5"),
        ({"name": ["a"]}, "name must be a text, not a list"),
        ({"name": {}}, "name must be a text, not an object"),
        ({"size": "3"}, "size must be a whole number, not '3'"),
        ({"size": 2.5}, "size must be a whole number, not 2.5"),
        ({"size": True}, "size must be a whole number, not true"),
        ({"size": 10**5000}, "size must be a whole number, not a number that is huge, infinite or NaN"),
        ({"share": float("nan")}, "share must be a number, not a number that is huge, infinite or NaN"),
        ({"share": float("-inf")}, "share must be a number, not a number that is huge, infinite or NaN"),
        ({"share": "x" * 99}, f"share must be a number, not '{'x' * 19}…{'x' * 18}'"),
        ({"pace": "quick"}, "pace must be one of fast, slow, not 'quick'"),
        ({"pace": ["fast"]}, "pace must be one of fast, slow, not a list"),
        ({"steps": ["a", None]}, "steps[1] must be an object, not null"),
        ({"steps": [{"text": "a", "done": 1}]}, "steps[0].done must be true or false, not 1"),
        ({"steps": [{"txet": "a"}]}, 'unknown key "steps[0].txet" (did you mean "text"?); steps[0].text is missing'),
        ({"sise": 1}, 'unknown key "sise" (did you mean "size"?)'),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_error_names_the_field(fields, message):
    assert error_of({"name": "n"} | fields) == message


def test_errors_say_where_and_stop_at_five():
    assert error_of("text", where="plan") == "plan must be an object, not 'text'"
    assert error_of({}, where="plan") == "plan.name is missing"
    assert error_of({"name": "n", "steps": [1] * 9}).count("must be") == 5


def test_a_table_must_be_one():
    assert error_of({"sizes": "big"}, Settings) == "sizes must be an object, not 'big'"
    assert error_of({"sizes": {"a": "big"}}, Settings) == "sizes.a must be a whole number, not 'big'"


def test_a_list_has_a_limit():
    assert len(structure({"name": "n", "steps": ["a"] * MAX_ITEMS}, Plan).steps) == 1000
    assert error_of({"name": "n", "steps": ["a"] * 1001}) == "steps has 1001 items; the limit is 1000"


def test_the_nearest_name_is_given_however_far():
    assert nearest("zzzzs", ["sun", "moon"]) == ' (did you mean "sun"?)'
    assert nearest("any", []) == ""


def test_a_schema_says_what_is_read():
    step = {"type": "object", "properties": {"text": {"type": "string"}, "done": {"type": "boolean"}}}
    assert json_schema(Plan) == {
        "type": "object",
        "properties": {
            "name": {"type": "string", "description": "What it is called."},
            "size": {"type": "integer"},
            "share": {"type": "number"},
            "pace": {"type": "string", "enum": ["fast", "slow"]},
            "steps": {"type": "array", "items": {"anyOf": [{"type": "string"}, step | {"required": ["text"]}]}},
        },
        "required": ["name"],
    }


def test_a_described_field_keeps_its_other_metadata():
    assert about("Why.", default=1, metadata={"least": 2}).metadata == {"description": "Why.", "least": 2}


def test_a_class_is_strict_from_its_first_reading():
    @frozen
    class Shelf:
        width: int = about("In millimetres.", default=1)
        rows: tuple[Step, ...] = ()
        counts: dict[str, Step] | None = None

    assert structure({"rows": "a", "counts": {"k": "b"}}, Shelf) == Shelf(1, (Step("a"),), {"k": Step("b")})
    assert error_of({"w" * 99: 1}, Shelf) == f'unknown key "{"w" * 30}…{"w" * 29}" (did you mean "rows"?)'


@pytest.mark.parametrize("size", [2**64, -(2**64)])
def test_the_largest_numbers_are_read(size):
    assert structure({"name": "n", "size": size}, Plan).size == size


@pytest.mark.parametrize(("more", "plan"), [({}, Plan("é?")), ({"share": 1, "size": 3}, Plan("é?", 3, 1.0))])
def test_an_events_fields_are_read_past_foreign_keys_and_without_half_characters(more, plan):
    assert read_fields({"name": "é\ud800", "theirs": 1} | more, Plan) == plan
