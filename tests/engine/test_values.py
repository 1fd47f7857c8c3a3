import math

import attrs
import pytest
from attrs import field, frozen

from batonpass.engine.codec import Record
from batonpass.engine.values import evolve


@frozen
class Plain:
    name: str
    share: float = 0.0
    count: int = 0


@frozen
class Converted:
    _hidden: int
    names: tuple[str, ...] = field(converter=tuple)


@frozen
class Keyworded:
    name: str
    count: int = field(kw_only=True)


@frozen
class Derived:
    name: str
    size: int = field(init=False, default=attrs.Factory(lambda self: len(self.name), takes_self=True))


@frozen
class Single:
    name: str


@pytest.mark.parametrize(
    ("value", "changes"),
    [
        (Plain("a", 0.5, 2), {}),
        (Plain("a", 0.5, 2), {"count": 3, "name": "b"}),
        (Converted(1, ()), {"hidden": 2, "names": ["a"]}),
        (Keyworded("a", count=1), {"name": "b"}),
        (Derived("a"), {"name": "longer"}),
        (Single("ab"), {"name": "cd"}),
        (Single("ab"), {}),
    ],
)
def test_a_copy_is_the_one_that_attrs_makes(value, changes):
    assert evolve(value, **changes) == attrs.evolve(value, **changes)


def test_an_unknown_field_is_refused():
    with pytest.raises(TypeError, match="colour"):
        evolve(Plain("a"), colour="red")


@pytest.mark.parametrize(
    "value", [Plain("汉字\n"), Plain("null"), Plain("\udc80"), Plain("a", math.inf), Plain("a", count=10**30)]
)
def test_a_record_gives_back_what_not_every_json_writer_takes(value):
    assert Record(text=Record(value).text).load(Plain) == value
