"""Tries each mutant against the tests that run its lines, the likeliest killers first, and keeps what it found."""

import json
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from mutants import Mutant, lines_of, prepare
from trials import Test, Trials


class Findings:
    """Of the mutants of one file, by name: the test that killed it, or those that did not."""

    def __init__(self, folder: Path, path: str) -> None:
        self._file = folder / f"{path.replace('/', '.')}.json"
        self.killers: dict[str, str]
        self.tried: dict[str, list[str]]
        self.killers, self.tried = json.loads(self._file.read_text()) if self._file.exists() else ({}, {})

    def save(self) -> None:
        self._file.write_text(json.dumps([self.killers, self.tried]))


class Campaign:
    """A pytest plugin that takes the place of the usual run."""

    def __init__(self, files: dict[str, list[Mutant]], folder: Path, trials: Trials, seconds: float, anew: bool):
        self.files, self.folder, self.trials, self.seconds, self.anew = files, folder, trials, seconds, anew
        self._sound: dict[str, bool] = {}

    def pytest_collection(self) -> None:
        settings.register_profile("mutation", settings.default, phases=[Phase.explicit, Phase.generate])
        settings.load_profile("mutation")

    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if session.testsfailed:
            raise session.Interrupted("the tests cannot be collected")
        self.trials.learn(session.items)
        prepare()
        for path, mutants in self.files.items():
            findings, kills = Findings(self.folder, path), Counter[tuple[str, str]]()
            for mutant in mutants:
                if self.anew or mutant.name not in findings.killers:
                    self._try(mutant, findings, kills)
            findings.save()
            print(path, sum(mutant.name in findings.killers for mutant in mutants), "of", len(mutants), flush=True)
        return True

    def _try(self, mutant: Mutant, findings: Findings, kills: Counter[tuple[str, str]]) -> None:
        former, tried = findings.killers.pop(mutant.name, ""), set(findings.tried.get(mutant.name, ()))
        reaching = {test.name: test for line in lines_of(mutant) for test in self.trials.by_line[mutant.path, line]}
        untried = [test for name, test in reaching.items() if name not in tried and self._sound.get(name, True)]
        if not untried:
            return
        line, package = str(mutant.first_line), Path(mutant.path).parent
        home = (f"tests/{package}/",)
        tests = sorted(
            _varied(untried, home),
            key=lambda test: (test.name != former, not kills[line, test.name], not kills[mutant.function, test.name]),
        )
        begun, failed = self.trials.run(mutant, tests, self.seconds)
        if failed and self._is_sound(killer := tests[begun - 1]):
            findings.killers[mutant.name] = killer.name
            findings.tried.pop(mutant.name, None)
            kills.update([(line, killer.name), (mutant.function, killer.name)])
        else:
            findings.tried[mutant.name] = [*tried, *(test.name for test in tests[:begun])]

    def _is_sound(self, test: Test) -> bool:
        """A test that also fails in a fork without a mutant kills nothing."""
        if test.name not in self._sound:
            self._sound[test.name] = self.trials.run(None, [test], 0) == (1, False)
        return self._sound[test.name]


def _varied(tests: list[Test], home: tuple[str, ...]) -> list[Test]:
    """Those of the mutant's own package first, and the quick ones; further cases of one test later."""
    cases = Counter[str]()

    def price(test: Test) -> float:
        cases[family := test.item.nodeid.partition("[")[0]] += 1
        return test.seconds * cases[family] ** 0.5 * (1 if family.startswith(home) else 20)

    return sorted(tests, key=price)
