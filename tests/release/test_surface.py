"""The public surface, one promise a line. After a release, surface.txt may gain lines but lose none.

`python tests/release/test_surface.py` prints today's.
"""

import inspect
import json
import os
import re
import sys
from enum import Enum
from importlib import import_module, metadata, resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args, get_origin, get_type_hints
from unittest.mock import Mock, patch

import attrs
import click
import pytest
from click.testing import CliRunner

if __name__ == "__main__":
    sys.path.append(str(Path(__file__).parents[1]))

from batonpass import Decision, Finding, Verdict
from batonpass.cli import HIDDEN, batonpass
from batonpass.engine.inputs import json_schema
from batonpass.formats import wire
from batonpass.formats.policy import Policy, each_setting
from batonpass.harness.recordings.files import READERS
from batonpass.harness.reports.model import RuleResult
from batonpass.harness.simulation.results import Broken
from batonpass.harness.testing.scenario import SUFFIX, Scenario, ScenarioStep
from batonpass.hosts.frameworks import RelayResult
from batonpass.hosts.frameworks.guard import Options
from batonpass.hosts.hooks.forward import address
from batonpass.machines.registry import BUILT_IN, Registry
from batonpass.runtime import tools
from batonpass.runtime.home import UserConfig, config_file, state_folder
from support import loops
from support.world import World

ROOT = Path(__file__).parents[2]
PINNED = Path(__file__).with_name("surface.txt").read_text(encoding="utf-8").splitlines()
MODULES = ["", ".extend", ".harness.check", ".harness.simulation", ".harness.testing", ".hosts.frameworks"]
ADAPTERS = [f".hosts.frameworks.{name}" for name in ("claude_agent_sdk", "langchain", "openai_agents", "pydantic_ai")]
# Of these, only the members that the manual names are promised.
PARTLY_PUBLIC = {
    "Turn": [
        "facts",
        "language",
        "now",
        "perform",
        "records",
        "result",
        "settings",
        "signal",
        "tell_agent",
        "tell_user",
    ],
    "EffectContext": ["notify", "payload", "workspace"],
    "Fact": ["answer", "fetch"],
    "Effect": ["run"],
    "Event": [],
    "Action": ["name", "rule"],
    "Usage": ["tokens", "window"],
    "Record": ["__init__", "text"],
    "Guard": ["__init__", "check", "hear", "notes", "replied", "report", "running", "stop"],
    "ToolCall": ["__init__", "arguments", "id", "name"],
    "Chart": ["__init__"],
    "FilesContract": [],
    "Recorder": ["__init__"],
    "RemoteWorkspace": ["__init__"],
    "StoreContract": [],
    "VolatileStoreContract": [],
    "Call": [
        "abridged",
        "changes",
        "commands",
        "id",
        "input",
        "label",
        "name",
        "reads",
        "reads_only",
        "tool",
        "writes",
    ],
    "Ran": ["call", "failed", "result"],
    "UserMessage": ["text"],
    "AgentMessage": ["text"],
    "Stop": ["background", "interrupted"],
}
# Members that only batonpass itself uses. A field's parameter is private with it.
PRIVATE = {
    "Commit": {"alarms"},
    "Engine": {"declaring", "has_action", "policy", "queries"},
    "Machine": {"shown", "journalled", "topics", "load", "save"},
    "Protocol": {"needs", "status", "watches"},
    "RecordKind": {"in_use", "expired"},
    "Rule": {"binding"},
    "RunReport": {"tracks", "initial_states"},
    "Tool": {"class_for"},
    "ToolCall": {"fields", "message"},
}
# What a member gives, or a list of which it gives: its class is private, and these members of it are promised.
REACHED = {
    "Guard.check": ["answer", "question", "run"],
    "Batonpass.runner": ["agent", "question", "run", "run_sync", "stream_events"],
    "Ran.result": ["ok"],
    "Turn.records": ["delete", "get", "put", "scan"],
    "EffectContext.workspace": ["root"],
    "View.task": ["batches", "check"],
    "Task.batches": ["path", "wrong_attempts"],
    "RunReport.findings": ["call", "code", "count", "line", "message", "rule", "session", "subject", "verdict"],
    "Report.problems": ["message", "path"],
    "Report.violations": ["invariant", "message", "policy", "seed"],
}
# Users are given these, and do not make them.
GIVEN = {"ActionSchema", "Commit", "Finding", "Launch", "RelayResult", "Report", "RunReport", "Session", "View"}
# Of an adapter's methods, the others are its framework's to name.
ADAPTER_METHODS = {"__init__", "after_agent", "after_model", "before_model", "options", "relay", "runner", "tool_node"}
ADAPTER_ATTRIBUTES = {"langchain": ["instructions", "tools"]}
# In JSON, the keys under these are data.
TABLES = {"agents", "faults", "lapses", "policies", "reached", "refusals", "rules", "skipped", "states"}
PRIVATE_KEYS = {
    "json simulate cost_model",
    "json simulate fit",
    "json simulate note",
    "json status ledger error",
    "json status ledger readout",
    "json status sessions guarded",
    "result longhorizon_status error",
    "result longhorizon_status readout",
}


def signature(function, private=()):
    def plain(parameter):
        simple = isinstance(parameter.default, str | int | float | tuple | None) or parameter.default is parameter.empty
        return parameter.replace(annotation=parameter.empty, default=parameter.default if simple else ...)

    parameters = list(inspect.signature(function).parameters.values())
    positional = [each.name in private for each in parameters if each.kind is each.POSITIONAL_OR_KEYWORD]
    assert positional == sorted(positional), f"a private parameter of {function} holds the place of a public one"
    return str(inspect.Signature([plain(each) for each in parameters if each.name not in private]))


def members(kind):
    own = (base for base in kind.__mro__ if base.__module__.startswith("batonpass"))
    names = {name for base in own for name in vars(base) if not name.startswith("_") or name == "__init__"}
    if kind.__name__ in GIVEN or getattr(kind, "_is_protocol", False):
        names -= {"__init__"}
    if issubclass(kind, tuple):
        names |= {"__new__"}
    if kind.__name__ == "Batonpass":
        return [*names & ADAPTER_METHODS, *ADAPTER_ATTRIBUTES.get(kind.__module__.rpartition(".")[2], ())]
    return PARTLY_PUBLIC.get(kind.__name__, names - PRIVATE.get(kind.__name__, set()))


def is_only_on_instances(kind, name):
    inits = (base.__init__ for base in kind.__mro__ if inspect.isfunction(base.__init__))
    annotated = any(name in inspect.get_annotations(base) for base in kind.__mro__)
    declared = annotated or any(name in init.__code__.co_names for init in inits)
    return declared and not hasattr(kind, name)


def member_lines(path, kind, names):
    for name in names:
        value = None if is_only_on_instances(kind, name) else getattr(kind, name)
        is_method = inspect.isfunction(value)
        private = PRIVATE.get(kind.__name__, ()) if name == "__init__" and attrs.has(kind) else ()
        yield f"{path}.{name}" + (signature(value, private) if is_method else "")
        if promised := REACHED.get(f"{kind.__name__}.{name}"):
            function = value.fget if isinstance(value, property) else value if is_method else None
            holder = function or (kind.__init__ if kind.__name__ == "Turn" else kind)
            given = get_type_hints(holder)["return" if function else name]
            step = "()" if is_method else "[]" if get_args(given) else ""
            yield from member_lines(f"{path}.{name}{step}", (*get_args(given), given)[0], promised)


def python_names(module_name):
    module = import_module("batonpass" + module_name)
    for name in module.__all__:
        thing, path = getattr(module, name), f"python {module.__name__}.{name}"
        yield path + (signature(thing) if inspect.isfunction(thing) else "")
        if inspect.isclass(thing):
            yield from member_lines(path, thing, members(thing))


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


def choices(path, kind):
    if get_origin(kind) is Literal:
        yield from (f"{path} {choice}" for choice in get_args(kind))
    elif inspect.isclass(kind) and issubclass(kind, Enum):
        yield from (f"{path} {choice.value}" for choice in kind)


def fields(path, kind):
    yield path
    for field in attrs.fields(kind):
        yield (line := f"{path} {field.name}" + "?" * (field.default is not attrs.NOTHING))
        yield from choices(line, field.type)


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
    yield from set(fields("decision findings", Finding)) - {"decision findings verdict allow"}
    yield from (f"verdict {verdict}" for verdict in Verdict)
    yield from (f"rule {name}" for name in Registry().rules)
    for name, field, _ in each_setting(Registry().policy({})):
        yield f"policy {name}"
        yield from choices(f"policy {name}", field.type)
    yield from choices("policy rules", get_args(attrs.fields(Policy).rules.type)[1])
    yield from (f"machine {name}" for name in BUILT_IN if name != "boot")  # It comes with `handoff`.
    yield from (f"tool class {name}" for name in tools._CLASSES)
    yield from (f"adapter keyword {name}" for name in get_type_hints(Options))
    yield from choices("relay status", attrs.fields(RelayResult).status.type)
    yield from fields("config", UserConfig)
    for protocol in Registry().protocols:
        for action in protocol.actions:
            yield from arguments(f"action {action.name}", json_schema(action))
        yield from (
            f"state {m.name} {m.chart.shown(state)}" for m in protocol.machines if m.shown for state in m.chart.states
        )


def kit():
    [entry] = {each for each in metadata.entry_points(group="pytest11") if each.name == "batonpass"}
    plugin, pytests = entry.load(), Mock()
    fixture = type(pytest.fixture(lambda: None))
    yield from (f"pytest fixture {name}" for name, value in vars(plugin).items() if isinstance(value, fixture))
    plugin.pytest_addoption(pytests), plugin.pytest_configure(pytests)
    yield from (f"pytest option {call.args[0]}" for call in pytests.getgroup().addoption.call_args_list)
    yield from (f"pytest mark {call.args[1].partition(':')[0]}" for call in pytests.addinivalue_line.call_args_list)
    suite = "batonpass.harness.scenarios"
    if any(file.name.endswith(SUFFIX) for file in resources.files(suite).iterdir()):
        yield f"pytest --pyargs {suite}"
    yield f"scenario file *{SUFFIX}"
    set_by_the_reader = {"scenario lines?", "scenario steps line?"}
    yield from {*fields("scenario", Scenario), *fields("scenario steps", ScenarioStep)} - set_by_the_reader


def environment(folder):
    """Each variable is listed only if it has its effect."""
    with patch.dict(os.environ, BATONPASS_HOME=str(folder)):
        if state_folder() == config_file().parent == folder:
            yield "environment BATONPASS_HOME"
    with patch.dict(os.environ, XDG_RUNTIME_DIR=str(folder), BATONPASS_RESIDENT=""):
        usual = address()
        os.environ["BATONPASS_RESIDENT"] = "off"
        if usual and not address():
            yield "environment BATONPASS_RESIDENT off"


def keys(path, data):
    if isinstance(data, list):
        for item in data:
            yield from keys(path, item)
    elif isinstance(data, dict):
        is_table = path.rpartition(" ")[2] in TABLES
        for name, value in data.items():
            if (line := f"{path} {'*' if is_table else name}") not in PRIVATE_KEYS:
                yield from () if is_table else [line]
                yield from keys(line, value)


def results(world):
    """Of one run that fills every part of the status."""
    clerk, first = world.agent(), world.agent().marathon()
    opened = clerk.act("longhorizon_open", title="Review", kind="waiting", next="Ask again")
    decisions = {
        "longhorizon_open": opened,
        "longhorizon_update": clerk.act("longhorizon_update", id=opened.result["id"], next="Ask once more"),
        "longhorizon_status": clerk.act("longhorizon_status"),
        "progress_write": loops.save(clerk),
    }
    yield from keys("json status", world.engine.status())
    first.user("Continue automatically in a new session")
    decisions |= {"handoff_write": first.package(), "baton_register": first.act("baton_register", line="importer")}
    first.end(), world.tick()  # Nobody is there to hear of the baton, so its notice is kept.
    yield from keys("json status", world.engine.status())
    decisions["longhorizon_close"] = clerk.act("longhorizon_close", id=opened.result["id"], note="Answered")
    decisions["tick"] = world.tick(6)
    decisions["user_message"] = world.agent().user(decisions["tick"].result["launch"][0]["prompt"])
    yield from keys("json status", world.engine.status())
    for name, decision in decisions.items():
        yield from keys(f"result {name}", decision.result)


def printed(command, *arguments):
    done = CliRunner().invoke(batonpass, [command, *map(str, arguments), "--format", "json"], catch_exceptions=False)
    return keys(f"json {command}", json.loads(done.stdout))


def reports(folder):
    archive = {"task_goal": "Load it", "remaining_batches": [{"id": "B1", "summary": "Read"}]}
    (faulty := folder / "archive.json").write_text(json.dumps(archive))
    (unreadable := folder / "run.jsonl").write_text("{")
    yield from printed("lint", faulty)
    yield from printed("check", ROOT / "examples/runs/fail/marathon.jsonl", unreadable)
    yield from choices("json check runs rules *", RuleResult)
    yield from (f"json check runs format {reader.format}" for reader in READERS)
    yield from printed("simulate", "--runs", 1, "--jobs", 1)
    yield from keys("json simulate violations", Broken("balanced", 0, 1, "", None).as_dict())


def core_surface():
    with TemporaryDirectory() as name, patch.dict(os.environ, BATONPASS_HOME=name):
        folder = Path(name)
        seen = {*environment(folder), *results(World(folder / "project", "balanced", git=False)), *reports(folder)}
    return {*(line for module in MODULES for line in python_names(module)), *commands(), *formats(), *kit(), *seen}


def of_adapter(line, adapter):
    return line.startswith(f"python batonpass{adapter}.")


def test_the_surface_is_the_pinned_one():
    assert core_surface() == {line for line in PINNED if not any(of_adapter(line, adapter) for adapter in ADAPTERS)}


@pytest.mark.parametrize("adapter", ADAPTERS)
def test_an_adapters_surface_is_the_pinned_one(adapter):
    pytest.importorskip("batonpass" + adapter, exc_type=ImportError)
    assert set(python_names(adapter)) == {line for line in PINNED if of_adapter(line, adapter)}


def test_the_keys_of_results_and_of_the_status_in_the_reference_are_pinned():
    page = (ROOT / "docs/reference/events.md").read_text(encoding="utf-8")
    results = page.partition("| event | `result` |")[2].partition("\n\n")[0]
    status = page.partition("| key | holds |")[2].partition("\n\n")[0]
    named = set(re.findall(r"`([a-z]\w+)`", results + status)) - {"status", "on", "observe", "off"}
    pinned = {word for line in PINNED if line.startswith(("result ", "json status ")) for word in line.split()}
    assert results and status and named <= pinned


def test_the_manual_and_the_examples_import_only_what_is_pinned():
    for page in (*ROOT.glob("README*"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("examples/*.py")):
        for module, names in re.findall(r"from (batonpass\S*) import ([\w, ]+)", page.read_text(encoding="utf-8")):
            for name in re.findall(r"\w+", names):
                assert f"python {module}.{name}" in {line.partition("(")[0] for line in PINNED}, page.name


if __name__ == "__main__":
    print("\n".join(sorted({*core_surface(), *(line for adapter in ADAPTERS for line in python_names(adapter))})))
