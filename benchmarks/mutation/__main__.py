"""Prints the share of mutmut's mutants of the four pure layers that the tests kill. For Linux and macOS.

`mutmut run` collects the tests anew for each mutant and runs all that reach its function, which takes a day here. This
collects once, forks, and runs the tests that reach its lines, for a limited time. So the share is a lower bound. A
second run on the same folder goes on with the tests that each survivor has not yet met.
"""

import argparse
import contextlib
import os
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import pytest
from campaign import Campaign, Findings
from mutants import Mutant, mutants_of
from trials import PURE_LAYERS, Trials

ROOT = Path(__file__).resolve().parents[2]
LAYERS = (*PURE_LAYERS, "stores", "hosts", "harness", "cli")
# The quick tests of rules and readers. Those of real processes, servers and searches would kill more, but slowly.
TESTS = "analysis api engine formats machines"
PYTEST = "-qs --disable-warnings --disable-plugin-autoload -p no:cacheprovider -p no:unraisableexception"
SLOW = "not processes and not even_imported"


def lay_out(folder: Path) -> None:
    """A copy, as in the wheel, so that work can go on meanwhile."""
    shutil.copytree(ROOT / "api", folder / "batonpass")
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, folder / "batonpass" / layer)
    for name in ("tests", "docs", "examples"):
        shutil.copytree(ROOT / name, folder / name)
    (folder / "pyproject.toml").write_text(
        f'{(ROOT / "pyproject.toml").read_text()}\n[tool.mutmut]\nsource_paths = ["batonpass"]\n'
    )


def report(files: dict[str, list[Mutant]], folder: Path, survivors: bool) -> None:
    made, killed = Counter[str](), Counter[str]()
    for path, mutants in files.items():
        shown = ""
        findings, group = Findings(folder, path), "engine" if path.startswith("engine") else str(Path(path).parent)
        for mutant in mutants:
            made.update([group, "all"])
            if mutant.name in findings.killers:
                killed.update([group, "all"])
            elif survivors:
                met = len(findings.tried.get(mutant.name, ()))
                if (place := f"{path}:{mutant.first_line} {mutant.function}") != shown:
                    print(shown := place, f"(past {met} tests)")
                print("   ", mutant.change)
    for group in sorted(made, key=lambda name: (name == "all", name)):
        print(f"{group:<26}{killed[group]:>7,} of {made[group]:>6,}{killed[group] / made[group]:>8.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the mutants and the findings are kept between runs")
    parser.add_argument("--only", nargs="+", default=PURE_LAYERS, help="the starts of paths to mutate")
    parser.add_argument("--tests", nargs="+", help="test files or folders, in place of the usual ones")
    parser.add_argument("--seconds", type=float, default=0.3, help="of processor time for each mutant")
    parser.add_argument("--anew", action="store_true", help="try the killed mutants again too")
    parser.add_argument("--survivors", action="store_true", help="run nothing, and show the survivors")
    options = parser.parse_args()
    folder = options.folder.resolve()
    (folder / "mutants").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, contextlib.chdir(name):
        lay_out(copy := Path.cwd())
        package = copy / "batonpass"
        paths = sorted(file.relative_to(package).as_posix() for file in package.rglob("*.py"))
        chosen = [path for path in paths if path.startswith(tuple(options.only))]
        files = {path: mutants_of(path, (package / path).read_text(), folder / "mutants") for path in chosen}
        if not options.survivors:
            sys.path.insert(0, os.fspath(copy))
            tests = options.tests or [os.fspath(copy / "tests" / name) for name in TESTS.split()]
            trials = Trials(package, copy / "scratch")
            plugins = [trials, Campaign(files, folder, trials, options.seconds, options.anew)]
            flags = [*PYTEST.split(), f"--basetemp={trials.scratch}"]
            if pytest.main([*flags, "-k", SLOW, *tests], plugins):
                sys.exit("pytest could not run the tests")
    report(files, folder, options.survivors)


main()
