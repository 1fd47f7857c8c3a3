"""Open families of values (events, facts, effects), stored with the name of their class."""

from typing import Any, ClassVar

from batonpass.engine.codec import converter


class Tagged:
    """A direct subclass founds a family. A field typed as the founder holds any member."""

    __slots__ = ()
    _members: ClassVar[dict[str, type]]
    _tag: ClassVar[str]

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if Tagged in cls.__bases__:
            cls._members = {}
            converter.register_unstructure_hook_func(lambda kind: kind is cls, _unstructure)
            converter.register_structure_hook_func(lambda kind: kind is cls, _structure)
        else:
            cls._tag = cls.tag()
            cls._members[cls._tag] = cls

    @classmethod
    def tag(cls) -> str:
        """The stored name. Ours leave out the module, so that they can move; an application's keep it."""
        return cls.__name__ if cls.__module__.startswith("batonpass.") else f"{cls.__module__}.{cls.__name__}"


class Foreign:
    """A stored member whose class this process lacks: it belongs to another application's machine."""

    def __init__(self, data: dict[str, Any]) -> None:
        self.data = data


def _unstructure(value: Tagged | Foreign) -> dict[str, Any]:
    return value.data if isinstance(value, Foreign) else {"is": value._tag, **converter.unstructure(value)}


def _structure(data: dict[str, Any], family: type[Tagged]) -> Any:
    member = family._members.get(data["is"])
    return converter.structure(data, member) if member else Foreign(data)
