"""Makes up calls from the patterns of a policy's gates and workflows, and has the engine say which patterns each meets.

The search, the simulator and the strategies all take their moves from here.
"""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from attrs import evolve, fields, frozen

from batonpass.analysis.conditions import holds
from batonpass.analysis.shell.model import CallClass, Hazard
from batonpass.engine.errors import InputError
from batonpass.formats.classes import names_tool
from batonpass.formats.policy import Policy
from batonpass.formats.workflows import Gate, Pattern, ToolClass, Workflow
from batonpass.harness.arguments import arguments_for, texts_for
from batonpass.harness.driver import Driver, Event
from batonpass.harness.virtual import VirtualWorkspace
from batonpass.machines.events import Call
from batonpass.machines.records import Position
from batonpass.machines.registry import Registry

STOPS = Pattern(stop=True)
MOST_NAMES = 6  # Tried in each folder.

PASSES = {"ok": True, "output": "3 passed in 0.01s"}
FAILS = {"ok": False, "output": "FAILED tests/test_a.py::test_a - assert 1 == 2\n1 failed in 0.01s"}
# Several of each, since another rule may refuse one.
_OF_A_CLASS = {
    ToolClass.READ: ("ls", "cat README.md"),
    ToolClass.RUN: ("python tool.py", "./tool.sh"),
    ToolClass.WRITE: ("touch file.txt", "echo changed > src/file.py"),
    ToolClass.RISKY: ("git push", "npm publish"),
    ToolClass.FORBIDDEN: ("git push --force origin main", "dd if=image.iso of=/dev/sdb"),
}
_OF_A_HAZARD = {
    Hazard.DELETE: ("rm src/app.py", "git rm README.md"),
    Hazard.REVERT: ("git restore src/app.py", "git checkout -- README.md"),
    Hazard.MOVE: ("mv app.db old.db",),
    Hazard.GIT: ("git push", "git rebase main"),
    Hazard.GLOBAL: ("git config --global user.name me", "npm install -g tool"),
    Hazard.BULK: ("sed -i s/a/b/ *",),
    Hazard.DISK: ("dd if=image.iso of=/dev/sdb",),
    Hazard.PUBLISH: ("npm publish", "twine upload dist/app.whl"),
    Hazard.DEPLOY: ("terraform apply", "kubectl apply -f app.yaml"),
    Hazard.MERGE: ("gh pr merge 1", "glab mr merge 1"),
    Hazard.DATA: ("dropdb app", "redis-cli flushall"),
    Hazard.DESTROY: ("terraform destroy", "pulumi destroy"),
    Hazard.REMOTE: ("curl -X DELETE https://example.com/items/1", "gh repo edit --visibility public"),
}
_OF_A_KIND: dict[str, Event] = {
    "shell": {"command": "ls"},
    "read": {"path": "README.md"},
    "search": {"query": "size"},
    "write": {"path": "file.txt", "content": "changed\n"},
    "edit": {"path": "file.txt", "new": "changed\n"},
    "delete": {"path": "file.txt"},
}


@frozen(eq=False)
class Sample:
    """A call with its result, or a stop."""

    call: Event  # The fields of a `tool_call`; none for a stop.
    result: Event
    limited_by: frozenset[Pattern]  # Those that apply to it under `deny`, `ask` or `warn`.
    moves: frozenset[Pattern]  # Those that it meets under `since`, `until` or `on`.
    forbidden: bool = False  # A marathon refuses it.

    @property
    def awkwardness(self) -> tuple[int, bool]:
        """Of those that would do, the one that meets the fewest limits is taken, and a plain tool before the shell."""
        return len(self.limited_by), "command" in self.call

    @property
    def name(self) -> str:
        match self.call:
            case {"command": command}:
                name = f"run `{command}`"
            case {"name": tool, "input": given}:
                name = f"call {tool} {json.dumps(given, ensure_ascii=False)}" if given else f"call {tool}"
            case {"kind": kind}:
                name = f"{kind} {self.call.get('path') or self.call.get('query')}"
            case _:
                return "stop"
        return name if self.result["ok"] else f"{name}, which fails"


STOP = Sample({}, {}, frozenset([STOPS]), frozenset([STOPS]))


class Samples:
    """`commands` are tried as well as those that the patterns name."""

    def __init__(self, policy: Policy, commands: Sequence[str] = ()) -> None:
        rules = policy.own_rules.values()
        limits = list(dict.fromkeys(pattern for rule in rules for pattern in limits_of(rule)))
        ways = list(dict.fromkeys(pattern for rule in rules for pattern in ways_of(rule)))
        calls = [*_Calls(policy, limits, ways).all(), *map(_shell, commands)]
        self.all = (*_judged(policy, {repr(call): call for call in calls}.values(), limits, ways), STOP)
        self._meeting: dict[Pattern, list[Sample]] = {}
        for sample in self.all:
            for pattern in sample.moves:
                self._meeting.setdefault(pattern, []).append(sample)
        given = [sample.call["input"] for sample in self.all if "input" in sample.call]
        # No call was found that gets past their `if`, though there may be one.
        self.inescapable = frozenset(
            pattern
            for pattern in limits
            if pattern.if_ and pattern.tool and not any(holds(pattern.if_, each) is False for each in given)
        )

    def meeting(self, patterns: Iterable[Pattern]) -> list[Sample]:
        """Those that take one of these ways."""
        return list(dict.fromkeys(sample for pattern in patterns for sample in self._meeting.get(plain(pattern), ())))

    def about(self, patterns: Iterable[Pattern]) -> list[Sample]:
        """One of each kind that these patterns can tell apart."""
        wanted, kinds = frozenset(map(plain, patterns)), dict[object, Sample]()
        for sample in sorted(self.all, key=lambda sample: sample.awkwardness):
            limited_by, moves = sample.limited_by & wanted, sample.moves & wanted
            if sample.call and (limited_by or moves):
                kinds.setdefault((limited_by, moves, sample.forbidden), sample)
        return list(kinds.values())


def plain(pattern: Pattern) -> Pattern:
    """Without the state that it leads to."""
    return Pattern(**{field.name: getattr(pattern, field.name) for field in fields(Pattern)})


def limits_of(rule: Gate | Workflow) -> list[Pattern]:
    parts = [rule] if isinstance(rule, Gate) else rule.states.values()
    return [pattern for part in parts for patterns in part.by_verdict.values() for pattern in patterns]


def ways_of(rule: Gate | Workflow) -> list[Pattern]:
    if isinstance(rule, Gate):
        return [*rule.since, *rule.until]
    return [plain(way) for stage in rule.states.values() for way in stage.on]


def ways_out(rule: Gate | Workflow, state: str) -> Sequence[Pattern]:
    """What frees a task from the limits of that state."""
    if isinstance(rule, Gate):
        return rule.until if state == "armed" else ()
    return [way for way in rule.states[state].on if way.to != state]


def start_of(rule: Gate | Workflow) -> str:
    return rule.start if isinstance(rule, Workflow) else "waiting" if rule.since else "armed"


def state_of(name: str, rule: Gate | Workflow, positions: Mapping[str, Position]) -> str:
    """`name` is the rule's, such as `workflow.tdd`."""
    position = positions.get(name.removeprefix("workflow."))
    return position.state if position else start_of(rule)


class _Calls:
    """A call that meets no pattern does no harm, so this is generous."""

    def __init__(self, policy: Policy, limits: Sequence[Pattern], ways: Sequence[Pattern]) -> None:
        self._policy = policy
        self._patterns = [pattern for pattern in dict.fromkeys((*ways, *limits)) if pattern.is_of_calls]
        self._limiting = {pattern.if_ for pattern in limits}
        globs = (glob.lstrip("!") for pattern in self._patterns for glob in (*pattern.write, *pattern.read))
        anywhere = (_filled(glob).rpartition("/")[2] for glob in globs if glob.startswith("*"))
        self._names = list(dict.fromkeys(["file.py", "other.txt", *anywhere]))[:MOST_NAMES]

    def all(self) -> Iterator[Event]:
        tools: dict[str, None] = {}
        for pattern in self._patterns:
            for call in self._of(pattern):
                if call["kind"] == "other":
                    tools[call["name"]] = None
                    yield from [call] if "input" in call else []
                else:
                    yield from (call, *_with_texts(call, texts_for(pattern.if_) if pattern.if_ else ()))
        for tool in tools:
            about = (each for each in self._patterns if each.if_ and _may_name(each, tool))
            for given in arguments_for(list(dict.fromkeys(each.if_ for each in about)), self._limiting):
                yield {"kind": "other", "name": tool, "input": given}

    def _of(self, pattern: Pattern) -> Iterator[Event]:
        commands = [*pattern.command, *filter(None, (pattern.passed, pattern.failed))]
        written, read = list(self._paths(pattern.write)), list(self._paths(pattern.read))
        yield from (_shell(command.replace("*", "x")) for command in commands)
        yield from (_shell(f"{command} {path}") for command, path in product(commands, (*written, *read)[:2]))
        yield from ({"kind": "write", "path": path, "content": "changed\n"} for path in written)
        yield from ({"kind": "read", "path": path} for path in read)
        for path in written[:1]:
            yield from (_shell(f"echo changed > {path}"), {"kind": "delete", "path": path})
            yield {"kind": "edit", "path": path, "new": "changed\n"}
        yield from (_shell(f"cat {path}") for path in read[:1])
        yield from (_shell(command) for hazard in pattern.hazard for command in _OF_A_HAZARD.get(hazard, ()))
        yield from (_shell(command) for kind in pattern.class_ for command in _OF_A_CLASS[kind])
        if pattern.class_ or Hazard.DECLARED in pattern.hazard:
            listed = self._policy.commands
            yield from map(_shell, (*listed.read, *listed.checks, *listed.risky, *listed.forbidden))
            yield from ({"kind": "other", "name": _filled(name)} for name in self._policy.tools)
        for name, cases in self._policy.tools.items():
            for argument, path in product((each for case in cases for each in case.paths), (*written, *read)[:1]):
                yield {"kind": "other", "name": _filled(name), "input": {argument: path}}
        unnamed = () if commands or pattern.keys.keys() - {"if", "ok"} else ("*",)
        for name in (*pattern.tool, *unnamed):
            yield from ({"kind": kind, **more} for kind, more in _OF_A_KIND.items() if names_tool(name, kind))
            yield from [] if name in _OF_A_KIND else [{"kind": "other", "name": _filled(name, "tool")}]
        if (check := pattern.passed or pattern.failed).isidentifier():  # It may be an application's tool.
            yield from [{"kind": "other", "name": check}] if check in self._policy.tools else []

    def _paths(self, globs: Sequence[str]) -> Iterator[str]:
        """Under each glob, and under the exceptions too."""
        for glob in (each.removeprefix("!").strip().lstrip("/") for each in globs):
            if glob.endswith(("**", "/", "/*")) or glob == "*":
                yield from (_filled(glob.rstrip("*")) + name for name in self._names)
            else:
                yield from dict.fromkeys((_filled(glob), _filled(glob.replace("**/", "deep/"), "other")))


def _may_name(pattern: Pattern, tool: str) -> bool:
    return any(names_tool(name, tool) for name in pattern.tool) if pattern.tool else not pattern.command


def _filled(glob: str, word: str = "file") -> str:
    glob = re.sub(r"\{([^,{}]*)[^{}]*\}|\[([^!^])[^]]*\]", lambda found: found[1] or found[2] or "", glob)
    return re.sub(r"\*+", word, re.sub(r"\?|\[[^]]*\]", "x", glob.replace("**/", "")))


def _shell(command: str) -> Event:
    return {"kind": "shell", "command": command}


def _with_texts(call: Event, texts: Iterable[str]) -> Iterator[Event]:
    for text, field in product(texts, sorted(call.keys() - {"kind"})):
        yield from ({**call, field: each} for each in (f"{call[field]}{' ' * (field == 'command')}{text}", text))


def _judged(
    policy: Policy, calls: Iterable[Event], limits: Sequence[Pattern], ways: Sequence[Pattern]
) -> Iterator[Sample]:
    """Each pattern becomes a gate that blocks nothing, and each call is made in a session of its own."""
    limiting = {f"limit{at}": pattern for at, pattern in enumerate(limits) if pattern.is_of_calls}
    moving = {f"way{at}": pattern for at, pattern in enumerate(ways) if pattern.is_of_calls}
    gates = {name: Gate(warn=(pattern,)) for name, pattern in limiting.items()}
    gates |= {name: Gate(warn=(STOPS,), since=(pattern,)) for name, pattern in moving.items()}
    probes = evolve(policy, gate=gates, workflow={}, rules={}, observe=True)
    driver = Driver(Registry([]), probes, VirtualWorkspace({"src/app.py": "size = 0\n"}))
    outcomes = (PASSES, FAILS) if any(pattern.needs_result for pattern in ways) else (PASSES,)
    for number, (call, outcome) in enumerate(product(calls, outcomes)):
        if not outcome["ok"] and call["kind"] not in ("shell", "other"):
            continue
        result: dict[str, Any] = dict(outcome) if call["kind"] == "shell" else {"ok": outcome["ok"], "output": ""}
        ids = {"session": f"s{number}", "call": "c"}
        try:
            envelope = driver.parse(event := {"type": "tool_call", **ids, **call})
        except InputError:  # Such as a path that is too long.
            continue
        found = (finding.rule.removeprefix("gate.") for finding in driver.submit(envelope, event).findings)
        driver.send({"type": "tool_result", **ids, **result})
        armed = driver.positions(ids["session"])
        yield Sample(
            call,
            result,
            frozenset(limiting[name] for name in found if name in limiting),
            frozenset(moving[name.removeprefix("gate.")] for name in armed),
            isinstance(envelope.event, Call) and envelope.event.command.kind is CallClass.FORBIDDEN,
        )
