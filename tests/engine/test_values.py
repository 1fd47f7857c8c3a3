"""The cheap `frozen` and `evolve` behave as attrs' own, and a late pattern as a compiled one."""

import copy
import pickle
import re
from functools import cached_property

import attrs
import pytest

from batonpass.engine import values
from batonpass.engine.patterns import regex


def classes(frozen):
    @frozen
    class Base:
        name: str
        tags: dict = attrs.field(factory=dict, eq=False)

    @frozen
    class Sized(Base):
        size: int = 1

    @frozen(kw_only=True)
    class Checked:
        size: int = attrs.field(converter=int)
        parts: list = attrs.field(factory=list, hash=False)

    @frozen
    class Cached:
        size: int

        @cached_property
        def double(self):
            return self.size * 2

    return Base, Sized, Checked, Cached


@pytest.mark.parametrize("library", [attrs, values])
def test_values_behave_as_those_of_attrs(library):
    Base, Sized, Checked, Cached = classes(library.frozen)
    assert [field.name for field in attrs.fields(Sized)] == list(Sized.__match_args__) == ["name", "tags", "size"]
    value = Sized("a", {"k": 1})
    assert repr(value) == "Sized(name='a', tags={'k': 1}, size=1)"
    assert {value, Sized("a"), copy.deepcopy(value)} == {value}
    assert Base("a") != value != Sized("a", size=2) == library.evolve(value, size=2)
    assert len({Checked(size=1), Checked(size=1), Checked(size=1, parts=[2])}) == 2
    assert library.evolve(Checked(size="1"), size="2").size == 2
    assert (cached := Cached(1)).double == 2 and library.evolve(cached, size=2).double == 4
    with pytest.raises(attrs.exceptions.FrozenInstanceError):
        value.size = 2
    assert Cached.__match_args__ == ("size",) and repr(cached) == "Cached(size=1)" and cached in {Cached(size=1)}
    for wrong in (Cached, lambda: library.evolve(value, sise=2), Sized, lambda: Checked(1)):
        with pytest.raises(TypeError):
            wrong()


@values.frozen
class Ours:
    name: str


def test_an_application_may_extend_a_value_with_attrs():
    @attrs.frozen
    class Theirs(Ours):
        size: int = 1

    assert values.evolve(Theirs("a"), size=2) == Theirs("a", 2)
    assert pickle.loads(pickle.dumps(Ours("a"))) == Ours("a")


def test_a_pattern_is_compiled_when_it_is_first_used():
    broken = regex("(")
    assert regex("a+", re.IGNORECASE).sub("-", "bAac") == "b-c"
    with pytest.raises(re.error):
        broken.search("")
