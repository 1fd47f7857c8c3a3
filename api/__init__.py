"""The engine, which decides what an AI agent may do next, and the values that go in and out of it."""

import gc
from importlib import import_module

TYPE_CHECKING = False  # `batonpass-hook` loads this module for every hook, and `typing` would slow it down.
if TYPE_CHECKING:
    from batonpass.engine.errors import BatonpassError, InputError, StoreError
    from batonpass.engine.verdicts import Decision, Finding, OpenQuestion, Verdict
    from batonpass.runtime.core import ActionSchema, Engine, Launch
    from batonpass.runtime.recorder import Recorder
    from batonpass.runtime.session import Session
    from batonpass.runtime.tools import Tool
    from batonpass.runtime.workspaces.remote import RemoteWorkspace

__version__ = "0.2.0"
__all__ = [
    "ActionSchema",
    "BatonpassError",
    "Decision",
    "Engine",
    "Finding",
    "InputError",
    "Launch",
    "OpenQuestion",
    "Recorder",
    "RemoteWorkspace",
    "Session",
    "StoreError",
    "Tool",
    "Verdict",
]

# Each name is imported when it is first used, so that `batonpass --help` and the hooks load no engine.
_HOMES = {
    "engine.errors": ("BatonpassError", "InputError", "StoreError"),
    "engine.verdicts": ("Decision", "Finding", "OpenQuestion", "Verdict"),
    "runtime.tools": ("Tool",),
    "runtime.core": ("ActionSchema", "Engine", "Launch"),
    "runtime.recorder": ("Recorder",),
    "runtime.session": ("Session",),
    "runtime.workspaces.remote": ("RemoteWorkspace",),
}


def _imported(module: str) -> object:
    """Looking for garbage among new classes and functions, again and again, would be a tenth of the time."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        return import_module(f"batonpass.{module}")
    finally:
        if not gc.get_freeze_count():
            gc.freeze()  # With `unfreeze`, it moves them to the oldest generation, without a look at each.
            gc.unfreeze()
        if collecting:
            gc.enable()


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _HOMES.items():
            if name in names:
                globals()[name] = value = getattr(_imported(module), name)
                return value
        raise AttributeError(f"module 'batonpass' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
