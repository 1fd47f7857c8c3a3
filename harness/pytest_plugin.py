"""The pytest plugin. Every pytest run beside batonpass loads it, so it imports the engine only when that is used."""

import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from batonpass.harness.testing import VirtualClock
    from batonpass.runtime.core import Engine


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.getgroup("batonpass").addoption(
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

        run_scenario(self.path, shlex.split(self.config.getoption("--batonpass-program") or ""))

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

    marker = request.node.get_closest_marker("batonpass")
    options = {"workspace": tmp_path, "store": "memory", "clock": batonpass_clock, **(marker.kwargs if marker else {})}
    with Engine(**options) as engine:
        yield engine
