"""Runs collected tests in this process, to learn which lines each runs, and in forks, against a mutant."""

import inspect
import os
import resource
import shutil
import signal
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path
from typing import NamedTuple

import coverage
import pytest
from _pytest.runner import runtestprotocol
from mutants import Mutant, fingerprint, install

PURE_LAYERS = ("engine", "analysis", "formats", "machines")
MEMORY_BYTES = 4 << 30
BROKEN_RIG = 70


class Test(NamedTuple):
    item: pytest.Item
    name: str  # It lasts as long as the test is unchanged.
    seconds: float


class Trials:
    """A pytest plugin."""

    def __init__(self, package: Path, scratch: Path) -> None:
        self.package, self.scratch = package, scratch
        self.by_line: dict[tuple[str, int], list[Test]] = defaultdict(list)
        self._forked = self._passed = False
        self._memos: list = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo) -> None:
        if call.excinfo:
            self._passed = False
            if self._forked:
                os._exit(1)  # Writing the report would take longer than the test.

    def learn(self, items: Sequence[pytest.Item]) -> None:
        """Leaves out the tests that fail or are skipped."""
        import_module("batonpass.analysis.shell.walk")  # The package puts that off, and it brings a cache.
        modules = [module for name, module in sys.modules.items() if name.startswith("batonpass.")]
        caches = {value for module in modules for value in vars(module).values() if hasattr(value, "cache_clear")}
        self._memos = [each for each in caches if each.cache_parameters()["maxsize"]]
        watched = [f"{self.package}/{layer}/*" for layer in PURE_LAYERS]
        meter, tests = coverage.Coverage(data_file=None, include=watched, config_file=False), {}
        with meter.collect():
            for item in items:
                meter.switch_context(str(len(tests)) + item.nodeid)
                began = time.process_time()
                if self._passes(item):
                    source = inspect.getsource(item.function) if hasattr(item, "function") else item.path.read_text()
                    test = Test(item, fingerprint(item.nodeid, source), time.process_time() - began)
                    tests[str(len(tests)) + item.nodeid] = test
                self._tidy()
        data = meter.get_data()
        for file in data.measured_files():
            path = Path(file).relative_to(self.package).as_posix()
            for line, contexts in data.contexts_by_lineno(file).items():
                self.by_line[path, line] = [tests[context] for context in contexts if context in tests]

    def run(self, mutant: Mutant | None, tests: Sequence[Test], seconds: float) -> tuple[int, bool]:
        """How many of the tests were begun, and whether the last one failed, crashed or hung."""
        reading, writing = os.pipe()
        if not (child := os.fork()):
            try:
                self._in_fork(mutant, tests, seconds, writing)
                os._exit(0)
            except BaseException as error:
                print(f"Not tried: a mutant of {mutant and mutant.function}: {error!r}", flush=True)
            finally:
                os._exit(BROKEN_RIG)
        os.close(writing)
        with open(reading, "rb") as begun:
            count = len(begun.read())
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        self._tidy()
        return count, count > 0 and status not in (0, BROKEN_RIG)

    def _in_fork(self, mutant: Mutant | None, tests: Sequence[Test], seconds: float, progress: int) -> None:
        self._forked = True
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY_BYTES, MEMORY_BYTES))
        if mutant:
            install(mutant)
        for test in tests:
            os.write(progress, b".")
            signal.setitimer(signal.ITIMER_PROF, 1 + 4 * test.seconds)
            signal.alarm(60)
            self._passes(test.item)
            if sum(os.times()[:4]) > seconds:
                break

    def _passes(self, item: pytest.Item) -> bool:
        for memo in self._memos:
            memo.cache_clear()
        self._passed = True
        runtestprotocol(item, log=False)
        return self._passed

    def _tidy(self) -> None:
        for folder in self.scratch.glob("*"):
            folder.unlink() if folder.is_symlink() else shutil.rmtree(folder, ignore_errors=True)
