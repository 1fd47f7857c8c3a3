"""Runs mutmut over engine/ and machines/, and prints the share of mutants that the tests kill.

mutmut needs the package laid out as in the wheel, so this works on a copy. Run it with a Python that has the
`mutation` and `test` groups and the package's dependencies, but not batonpass itself.
"""

import argparse
import json
import math
import os
import random
import shutil
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAYERS = ("engine", "machines", "stores", "hosts", "harness", "cli")
# The tests of rules and readers. The slow ones (real processes, servers, searches) would kill more, but take hours.
TESTS = (
    "boot documents engine handoff ledger marathon reset session shell words test_field_reports.py test_incidents.py"
)
SLOW = "process fuzz manual"
# mutmut passes tests by name, and pytest does not find these again.
NAMELESS = (
    "SetEnvironmentVariable bad_json_is_explained awkward_text_in_any an_error_names_the_field a_mistake_is_named"
)
CONFIG = """
[tool.mutmut]
source_paths = ["src"]
only_mutate = ["src/batonpass/engine/*", "src/batonpass/machines/*"]
pytest_add_cli_args_test_selection = {tests}
pytest_add_cli_args = ["-k", "{chosen}", "-p", "no:cacheprovider"]
timeout_multiplier = 4.0
timeout_constant = 5.0

[tool.pytest.ini_options]
pythonpath = ["tests"]
addopts = "--import-mode=importlib"
"""
# By pytest's exit code. A mutant that hangs or crashes the tests is caught too.
SURVIVED, UNTESTED, NOT_RUN = 0, (5, 33), (None, 2, 4)


def lay_out(folder: Path) -> None:
    skip = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "api", folder / "src/batonpass", ignore=skip)
    for layer in LAYERS:
        shutil.copytree(ROOT / layer, folder / "src/batonpass" / layer, ignore=skip)
    shutil.copytree(ROOT / "tests", folder / "tests", ignore=skip)
    tests = json.dumps([f"tests/{name}" for name in TESTS.split()])
    chosen = " and ".join(f"not {word}" for word in f"{SLOW} {NAMELESS}".split())
    (folder / "pyproject.toml").write_text(CONFIG.format(tests=tests, chosen=chosen))


def exit_codes(folder: Path) -> dict[str, int | None]:
    files = sorted(folder.glob("mutants/src/**/*.meta"))
    return {name: code for file in files for name, code in json.loads(file.read_text())["exit_code_by_key"].items()}


def mutmut(folder: Path, *arguments: str) -> None:
    # For the programs that tests start; they get the code unchanged.
    environment = {**os.environ, "PYTHONPATH": str(folder.resolve() / "src")}
    with (folder / "mutmut.log").open("a") as log:
        subprocess.run(
            [sys.executable, "-m", "mutmut", *arguments], cwd=folder, env=environment, stdout=log, stderr=log
        )


def report(codes: dict[str, int | None], total: int) -> None:
    by_package: dict[str, Counter[str]] = defaultdict(Counter)
    for name, code in codes.items():
        outcome = "not run" if code in NOT_RUN else "survived" if code in (SURVIVED, *UNTESTED) else "killed"
        module = name.rpartition(".")[0].split(".")
        by_package[".".join(module[1:3]) if len(module) > 3 else module[1]][outcome] += 1
        if outcome == "survived":
            print("survived:", name)
    for package, counts in sorted(by_package.items()):
        print(package, dict(counts))
    everything = sum(by_package.values(), Counter[str]())
    tried = everything["killed"] + everything["survived"]
    if not tried:
        sys.exit("No mutant was run: see mutmut.log")
    share = everything["killed"] / tried
    margin = 1.96 * math.sqrt(share * (1 - share) / tried * (1 - tried / total))
    print(f"{everything['killed']} of {tried} killed: {share:.1%} ± {margin:.1%} (95%), of {total:,} mutants in all")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one, for the copy; `mutmut show NAME` works there afterwards")
    parser.add_argument("--sample", type=int, help="try only this many mutants, drawn at random")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.folder.exists():
        sys.exit(f"{options.folder} exists; mutmut would reuse its outdated mutants")
    lay_out(options.folder)
    if options.sample:
        mutmut(options.folder, "run", "no-such-mutant")  # Only makes the mutants, and learns which tests reach them.
        if not (options.folder / "mutants/mutmut-stats.json").exists():
            sys.exit("The tests do not pass on the copy: see mutmut.log")
        names = sorted(exit_codes(options.folder))
        drawn = random.Random(options.seed).sample(names, min(options.sample, len(names)))
    else:
        drawn = []
    mutmut(options.folder, "run", *drawn)
    codes = exit_codes(options.folder)
    report({name: codes[name] for name in drawn or codes}, len(codes))


if __name__ == "__main__":
    main()
