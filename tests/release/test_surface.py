"""The public surface, one promise a line. After a release, surface.txt may gain lines but lose none.

`python tests/release/test_surface.py` prints today's.
"""

import inspect
from importlib import import_module
from pathlib import Path

import attrs
import click
import pytest

from batonpass import Decision, Finding, Verdict
from batonpass.cli import HIDDEN, batonpass
from batonpass.engine.schema import json_schema
from batonpass.machines import wire
from batonpass.machines.catalog import known_rules, select
from batonpass.machines.policy import each_setting
from batonpass.machines.settings import Policy
from batonpass.runtime.home import UserConfig

PINNED = Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines()
MODULES = ["", ".extend", ".harness.check", ".harness.simulation", ".harness.testing", ".hosts.frameworks"]
ADAPTERS = [f".hosts.frameworks.{name}" for name in ("claude_agent_sdk", "langchain", "openai_agents", "pydantic_ai")]
# Of these, only the members that the manual names are promised.
PARTLY_PUBLIC = {
    "Turn": ["language", "now", "result", "tell_agent", "tell_user"],
    "Action": ["rule"],
    "Usage": ["tokens", "window"],
    "Record": ["__init__", "text"],
    "Guard": ["__init__", "check", "hear", "notes", "replied", "report", "running", "stop"],
    "ToolCall": ["__init__", "arguments", "id", "name"],
    "Chart": ["__init__"],
    "StoreContract": [],
    "VolatileStoreContract": [],
    "Call": ["changes", "id", "label", "reads_only", "tool"],
    "Ran": ["call", "failed", "result"],
    "UserMessage": ["text"],
    "AgentMessage": ["text"],
    "Stop": ["background", "interrupted"],
}


# Users are given these, and do not make them.
GIVEN = {"ActionSchema", "Finding", "Launch", "RelayResult", "Report", "RunReport", "Session", "View"}
# Of an adapter's methods, the others are its framework's to name.
ADAPTER_METHODS = {"__init__", "after_agent", "after_model", "before_model", "options", "relay", "runner", "tool_node"}


def signature(function):
    def plain(parameter):
        simple = isinstance(parameter.default, str | int | float | tuple | None) or parameter.default is parameter.empty
        return parameter.replace(annotation=parameter.empty, default=parameter.default if simple else ...)

    return str(inspect.Signature(list(map(plain, inspect.signature(function).parameters.values()))))


def members(kind):
    own = (base for base in kind.__mro__ if base.__module__.startswith("batonpass"))
    names = {name for base in own for name in vars(base) if not name.startswith("_") or name == "__init__"}
    if kind.__name__ in GIVEN:
        names -= {"__init__"}
    return PARTLY_PUBLIC.get(kind.__name__, sorted(names & ADAPTER_METHODS if kind.__name__ == "Batonpass" else names))


def is_set_in_init(kind, name):
    inits = (base.__init__ for base in kind.__mro__ if inspect.isfunction(base.__init__))
    return not hasattr(kind, name) and any(name in init.__code__.co_names for init in inits)


def python_names(module_name):
    module = import_module("batonpass" + module_name)
    for name in module.__all__:
        thing, path = getattr(module, name), f"python {module.__name__}.{name}"
        yield path + (signature(thing) if inspect.isfunction(thing) else "")
        for member in members(thing) if inspect.isclass(thing) else ():
            # An attribute that `__init__` sets is not on the class.
            value = None if is_set_in_init(thing, member) else getattr(thing, member)
            yield f"{path}.{member}" + (signature(value) if inspect.isfunction(value) else "")


def commands(command=batonpass, path="command batonpass"):
    yield path
    for parameter in command.params:
        choices = getattr(parameter.type, "choices", ())
        for name in (*parameter.opts, *parameter.secondary_opts):
            yield f"{path} {name if isinstance(parameter, click.Option) else name.upper()}"
            yield from (f"{path} {name} {choice}" for choice in choices)
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in (*command.list_commands(context), *(HIDDEN if command is batonpass else ())):
            yield from commands(command.get_command(context, name), f"{path} {name}")


def fields(path, kind):
    yield path
    for field in attrs.fields(kind):
        yield f"{path} {field.name}" + "?" * (field.default is not attrs.NOTHING)


def arguments(path, schema):
    yield path
    yield from (f"{path} {choice}" for choice in schema.get("enum", ()))
    inner = schema.get("items", schema)
    inner = inner.get("anyOf", [inner])[-1]
    for name, member in inner.get("properties", {}).items():
        yield from arguments(f"{path} {name}" + "?" * (name not in inner.get("required", ())), member)


def formats():
    for name, kind in {"*": wire.Common, **wire.IN_SESSION, **wire.IN_WORKSPACE}.items():
        yield from fields(f"event {name}", kind)
    for name, kind in wire.CALL_KINDS.items():
        yield from fields(f"event tool_call {name}", kind)
    yield from (f"decision {name}" for name in Decision().as_dict())
    yield from fields("decision findings", Finding)
    yield from (f"verdict {verdict}" for verdict in Verdict)
    yield from (f"rule {name}" for name in known_rules())
    yield from (f"policy {name}" for name, _, _ in each_setting(Policy()))
    yield from fields("config", UserConfig)
    for protocol in select():
        for action in protocol.actions:
            yield from arguments(f"action {action.name}", json_schema(action))
        yield from (f"state {m.name} {state}" for m in protocol.machines if m.shown for state in m.chart.states)


def core_surface():
    return {*(line for module in MODULES for line in python_names(module)), *commands(), *formats()}


def of_adapter(line, adapter):
    return line.startswith(f"python batonpass{adapter}.")


def test_the_surface_is_the_pinned_one():
    assert core_surface() == {line for line in PINNED if not any(of_adapter(line, adapter) for adapter in ADAPTERS)}


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_an_adapters_surface_is_the_pinned_one(adapter):
    pytest.importorskip("batonpass" + adapter, exc_type=ImportError)
    assert set(python_names(adapter)) == {line for line in PINNED if of_adapter(line, adapter)}


if __name__ == "__main__":
    print("\n".join(sorted({*core_surface(), *(line for adapter in ADAPTERS for line in python_names(adapter))})))
