"""The pytest plugin. Every pytest run beside batonpass loads it, so it imports the engine only when that is used."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from batonpass.engine.verdicts import Decision
    from batonpass.harness.testing import VirtualClock
    from batonpass.runtime.core import Engine
    from batonpass.runtime.session import Session


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("batonpass")
    group.addoption("--batonpass-policy", metavar="FILE", help="the policy of scenarios and engines that name none")
    group.addoption(
        "--batonpass-program", metavar="COMMAND", help="play scenario files against this program, as `batonpass feed`"
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "batonpass(**options): arguments of the Engine that batonpass_engine gives")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    return ScenarioFile.from_parent(parent, path=file_path) if file_path.name.endswith(".scenario.yaml") else None


class ScenarioFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        yield ScenarioItem.from_parent(self, name=self.path.name.partition(".")[0])


class ScenarioItem(pytest.Item):
    def runtest(self) -> None:
        from batonpass.harness.testing import run_scenario
        from batonpass.runtime.processes import split_command

        program = split_command(self.config.getoption("--batonpass-program") or "")
        run_scenario(self.path, program, policy=_policy(self.config))

    def repr_failure(self, excinfo: pytest.ExceptionInfo[BaseException], style: Any = None) -> Any:
        from batonpass.engine.errors import BatonpassError

        readable = excinfo.errisinstance((AssertionError, BatonpassError))
        return str(excinfo.value) if readable else super().repr_failure(excinfo, style)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"scenario {self.name}"


@pytest.fixture
def batonpass_clock() -> "VirtualClock":
    """The clock of `batonpass_engine`; `advance(minutes=5)` moves it."""
    from batonpass.harness.testing import VirtualClock

    return VirtualClock()


@pytest.fixture
def batonpass_engine(
    request: pytest.FixtureRequest, tmp_path: Path, batonpass_clock: "VirtualClock"
) -> Iterator["Engine"]:
    """An engine on `tmp_path`, with a store in memory and a virtual clock."""
    from batonpass.runtime.core import Engine

    with Engine(**{"workspace": tmp_path, **_options(request, batonpass_clock)}) as engine:
        yield engine


@pytest.fixture
def batonpass_states(
    request: pytest.FixtureRequest, tmp_path_factory: pytest.TempPathFactory, batonpass_clock: "VirtualClock"
) -> Iterator[Callable[[str], dict[str, "Session[Decision]"]]]:
    """From the name of a gate, a workflow or a machine of your own, to a session in each of its states."""
    from datetime import datetime

    from batonpass.harness.testing import shortest_runs
    from batonpass.runtime.core import Engine

    options = _options(request, batonpass_clock)

    def session_after(run: list[dict[str, Any]]) -> "Session[Decision]":
        engine = engines.enter_context(Engine(**{"workspace": tmp_path_factory.mktemp("state"), **options}))
        for before, event in zip([*run[:1], *run], run, strict=False):
            if "at" in event:
                passed = datetime.fromisoformat(event["at"]) - datetime.fromisoformat(before["at"])
                batonpass_clock.advance(seconds=passed.total_seconds())
            engine.send({name: value for name, value in event.items() if name != "at"})
        return engine.session("a")

    def sessions(name: str) -> dict[str, "Session[Decision]"]:
        runs = shortest_runs(name, **{key: options.get(key) for key in ("policy", "profile", "machines")})
        return {state: session_after(run) for state, run in runs.items()}

    with ExitStack() as engines:
        yield sessions


def _options(request: pytest.FixtureRequest, clock: "VirtualClock") -> dict[str, Any]:
    marker = request.node.get_closest_marker("batonpass")
    return {"store": "memory", "clock": clock, "policy": _policy(request.config), **(marker.kwargs if marker else {})}


def _policy(config: pytest.Config) -> Path | None:
    given = config.getoption("--batonpass-policy")
    return config.invocation_params.dir / given if given else None
