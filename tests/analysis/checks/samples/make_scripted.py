"""Make the samples for Python, JavaScript and task runners by running the real tools. Run by hand, never by CI.

    python make_scripted.py TOOLS [TOOL ...]

TOOLS is the folder under which the tools are installed; it becomes /tools in the output. Needed on PATH:
- from PyPI: pytest (with xdist, cov, rerunfailures, timeout), tox, mypy, ruff, flake8, pylint, black, pre-commit
- from npm, in one node_modules: jest, vitest, @vitest/coverage-v8, mocha, bun, @playwright/test, typescript, eslint,
  @biomejs/biome, oxlint, prettier, pyright, vite, pnpm, yarn, turbo
- also: python, node, npm, deno, shellcheck, git, make, mise, just, task
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

QUIET = {
    "LANG": "C.UTF-8",
    "DO_NOT_TRACK": "1",
    "DENO_NO_UPDATE_CHECK": "1",
    "MISE_DISABLE_UPDATE_WARNING": "1",
    "MISE_OFFLINE": "1",
    "PIP_DISABLE_PIP_VERSION_CHECK": "1",
    "TURBO_NO_UPDATE_NOTIFIER": "1",
    "TURBO_TELEMETRY_DISABLED": "1",
    "VIRTUALENV_NO_PERIODIC_UPDATE": "1",
    "YARN_DISABLE_SELF_UPDATE_CHECK": "true",
    "npm_config_offline": "true",
    "npm_config_update_notifier": "false",
    "pnpm_config_update_notifier": "false",
}
SCARY = "Error: no connection\\nFAIL retrying\\nTraceback (most recent call last):\\nFAILED to reach the cache"


# What a run should be read as. The counts are of passed, failed and skipped tests, summed over the whole command.
def expect(outcome):
    return lambda *counts: {"outcome": outcome, **dict(zip(("passed", "failed", "skipped"), counts, strict=False))}


passed, failed, nothing = expect("passed"), expect("failed"), expect("nothing")


def errors(count):
    return {"outcome": "failed" if count else "passed", "failed": count}


# A test file is written as one letter a test: p passes, f fails, s is skipped, n passes and prints scary words.
def py(tests, head=""):
    body = {
        "p": "assert 1 + 1 == 2",
        "f": "assert 1 + 1 == 3",
        "s": "pytest.skip('later')",
        "n": f"print('{SCARY}')",
    }
    cases = "".join(f"def test_{i}():\n    {body[t]}\n" for i, t in enumerate(tests))
    return f"import pytest\n{head}\n{cases}"


def unit(tests, head=""):
    body = {"p": "self.assertEqual(2, 2)", "f": "self.assertEqual(2, 3)", "s": "self.skipTest('later')"}
    body |= {"n": f"print('{SCARY}')", "e": "raise KeyError('sum')"}
    cases = "".join(f"    def test_{i}(self):\n        {body[t]}\n" for i, t in enumerate(tests))
    return f"import unittest\nclass Sum(unittest.TestCase):\n{cases}{head}\n"


def js(tests, head="", test="test"):
    body = {"p": "", "s": "", "f": "throw new Error('wrong sum')", "n": f"console.log('{SCARY}')"}
    cases = (f"{test}{'.skip' * (t == 's')}('sum {i}', () => {{ {body[t]} }});\n" for i, t in enumerate(tests))
    return f"{head}\n{''.join(cases)}"


def py_file(tests, head=""):
    return {"test_a.py": py(tests, head)}


def unit_file(tests, head=""):
    return {"test_a.py": unit(tests, head)}


def js_files(imports="", test="test", suffix="js"):
    def files(tests, head="", name="a"):
        return {f"test/{name}.test.{suffix}": js(tests, f"{imports}\n{head}", test), "package.json": "{}\n"}

    return files


jest = js_files()
vitest = js_files("import { test } from 'vitest';")
mocha = js_files(test="it")
node = js_files("import { test } from 'node:test';", suffix="mjs")
bun = js_files("import { test } from 'bun:test';")
deno = js_files("const test = (...a) => Deno.test(...a); test.skip = Deno.test.ignore;")
playwright = js_files("import { test } from '@playwright/test';")


def forms(files, *commands):
    """A passing and a failing run of each command."""
    for command in commands:
        yield "pass", files("pps"), command, passed(2, 0, 1)
        yield "fail", files("pfps"), command, failed(2, 1, 1)


def usual(files, command):
    yield "all pass", files("ppp"), command, passed(3, 0, 0)
    yield "some skipped", files("pps"), command, passed(2, 0, 1)
    yield "one fails", files("pfps"), command, failed(2, 1, 1)
    yield "all fail", files("f"), command, failed(0, 1, 0)
    yield "all skipped", files("ss"), command, nothing(0, 0, 2)
    yield "scary words", files("pn"), command, passed(2, 0, 0)


def two(files):
    return files("pf") | files("pp", name="b")


def uncounted(rows):
    return [(name, files, command, {"outcome": known["outcome"]}) for name, files, command, known in rows]


LIB_PY = {"lib.py": "def unused():\n    a = 1\n    return a\n"}
LIB_JS = "function unused() {\n  return 1;\n}\n"
FLAKY = "seen = []\ndef test_flaky():\n    seen.append(1)\n    assert len(seen) > 1"
XFAIL = "@pytest.mark.xfail\ndef test_x():\n    assert 0\n@pytest.mark.xfail\ndef test_y():\n    pass"
TEARDOWN = "@pytest.fixture\ndef db():\n    yield\n    raise OSError('busy')\ndef test_db(db):\n    pass"
HANG = "test('hangs', () => new Promise((done) => setTimeout(done, 1500)));"
REJECT = "test('rejects', async () => { Promise.reject(Error('late')); await new Promise((r) => setTimeout(r, 30)) });"
MISSING = "import './missing.js';"
ONCE = "let n = 0; test('flaky', () => { if (!n++) throw Error('first try') });"
PW_FLAKY = "test('flaky', ({}, info) => { if (!info.retry) throw Error('first try') });"
TOX = "[tox]\nenv_list = {}\nno_package = true\n[testenv]\nallowlist_externals = *\ncommands =\n    {}\n"
TOX_TWO = {"tox.ini": TOX.format("a,b", "pytest -q test_{env_name}.py"), "test_b.py": py("pp")}
TOX_SILENT = TOX.format("py", "pytest -q\n    false")
TOX_ONE = {"tox.ini": TOX.format("py", "pytest -q")}

TABLE = {}
TABLE["pytest"] = [
    *usual(py_file, "pytest"),
    *forms(py_file, "pytest -q", "pytest -v", "pytest --color=yes", "pytest -q --color=yes", "pytest -n 2"),
    *forms(py_file, "python -m pytest -q -rA --tb=short", "pytest -q --tb=no --no-summary", "pytest -q -n 2"),
    *uncounted(forms(py_file, "pytest -qq")),
    ("all skipped", py_file("ss"), "pytest -qq", nothing()),
    ("all skipped", py_file("ss"), "pytest -q", nothing(0, 0, 2)),
    ("scary words shown", py_file("pn"), "pytest -s", passed(2, 0, 0)),
    ("import error", py_file("p", "import missing"), "pytest", failed(0, 1, 0)),
    ("import error", py_file("p", "import missing"), "pytest -q", failed(0, 1, 0)),
    ("broken conftest", py_file("p") | {"conftest.py": "import missing"}, "pytest", failed()),
    ("unknown option", py_file("p"), "pytest --nope", failed()),
    ("missing file", py_file("p"), "pytest test_b.py", nothing(0, 0, 0)),
    ("no tests", {}, "pytest", nothing(0, 0, 0)),
    ("no tests", {}, "pytest -q -n 2", nothing(0, 0, 0)),
    ("filter selects none", py_file("pp"), "pytest -k nope", nothing(0, 0, 0)),
    ("filter selects one", py_file("pp"), "pytest -q -k test_0", passed(1, 0, 0)),
    ("collect only", py_file("pf"), "pytest --collect-only", nothing()),
    ("collect only", py_file("pf"), "pytest --collect-only -q", nothing()),
    ("first file fails", py_file("pf") | {"test_b.py": py("pp")}, "pytest", failed(3, 1, 0)),
    ("stops at first", py_file("pfp"), "pytest -x -q", failed(1, 1, 0)),
    ("warning", py_file("p", "import warnings; warnings.warn('old')"), "pytest -q", passed(1, 0, 0)),
    ("xfail and xpass", py_file("p", XFAIL), "pytest -q", passed(1, 0, 0)),
    ("teardown error", py_file("p", TEARDOWN), "pytest -q", failed(2, 1, 0)),
    ("coverage met", py_file("pp") | LIB_PY, "pytest -q --cov=. --cov-fail-under=10", passed(2, 0, 0)),
    ("coverage too low", py_file("pp") | LIB_PY, "pytest -q --cov=. --cov-fail-under=99", failed(2, 0, 0)),
    ("rerun passes", py_file("p", FLAKY), "pytest --reruns 1", passed(2, 0, 0)),
    ("rerun fails", py_file("pf"), "pytest -q --reruns 1", failed(1, 1, 0)),
    ("timeout", py_file("p", "def test_t():\n    while 1: pass"), "pytest -q --timeout 1", failed(1, 1, 0)),
    ("crash", py_file("p", "import os\ndef test_c():\n    os._exit(3)"), "pytest", failed()),
    ("interrupted", {"test_a.py": py("pp") + "def test_i():\n    raise KeyboardInterrupt"}, "pytest", failed(2, 0, 0)),
    ("exit called", {"test_a.py": py("pp") + "def test_e():\n    pytest.exit('stop')"}, "pytest -q", failed(2, 0, 0)),
]
EXPECTED = "    @unittest.expectedFailure\n    def test_x(self):\n        assert {}"
TABLE["unittest"] = [
    *usual(unit_file, "python -m unittest"),
    *forms(unit_file, "python -m unittest -v", "python -m unittest discover -q"),
    *forms(unit_file, "FORCE_COLOR=1 python3.13 -m unittest"),
    ("one test", unit_file("p"), "python -m unittest", passed(1, 0, 0)),
    ("failure and error", unit_file("pfe"), "python -m unittest", failed(1, 2, 0)),
    ("import error", unit_file("p", "import missing"), "python -m unittest", failed(0, 1, 0)),
    ("no tests", {}, "python -m unittest", nothing(0, 0, 0)),
    ("no tests", {}, "python3.13 -m unittest", nothing(0, 0, 0)),
    ("filter selects none", unit_file("p"), "python -m unittest -k nope", nothing(0, 0, 0)),
    ("expected failure", unit_file("p", EXPECTED.format(0)), "python -m unittest", passed()),
    ("unexpected success", unit_file("p", EXPECTED.format(1)), "python -m unittest", failed()),
    ("first file fails", unit_file("pf") | {"test_b.py": unit("pp")}, "python -m unittest", failed(3, 1, 0)),
]
TABLE["tox"] = [
    *usual(lambda tests: py_file(tests) | TOX_ONE, "tox"),
    *forms(lambda tests: py_file(tests) | TOX_ONE, "tox -q", "tox --colored yes"),
    ("two pass", py_file("pp") | TOX_TWO, "tox", passed(4, 0, 0)),
    ("first fails", py_file("pf") | TOX_TWO, "tox", failed(3, 1, 0)),
    ("two pass", py_file("pp") | TOX_TWO, "tox -p", passed()),
    ("first fails", py_file("pf") | TOX_TWO, "tox -p", failed()),
    ("silent step fails", py_file("pp") | {"tox.ini": TOX_SILENT}, "tox", failed(2, 0, 0)),
    ("no test step", py_file("pp") | TOX_ONE, "tox --notest", nothing()),
]
JEST_COVERAGE = {
    "lib.js": LIB_JS,
    "jest.config.json": '{"collectCoverageFrom": ["lib.js"], "coverageThreshold": {"global": {"lines": 90}}}',
}
SNAPSHOT = "test('snap', () => { expect(1).toMatchSnapshot() });"
TABLE["jest"] = [
    *usual(jest, "jest"),
    *forms(jest, "jest --verbose", "jest --silent", "jest --colors", "jest --reporters=summary"),
    ("import error", jest("p", "require('./missing');"), "jest", failed(0, 1, 0)),
    ("first file cannot load", jest("p", "require('./missing');") | jest("pp", name="b"), "jest -i", failed(2, 1, 0)),
    ("first file fails", two(jest), "jest -i", failed(3, 1, 0)),
    ("filter selects none", jest("pp"), "jest -t nope", nothing(0, 0, 2)),
    ("no tests", jest("p"), "jest nope", nothing()),
    ("no tests allowed", jest("p"), "jest nope --passWithNoTests", nothing()),
    ("list only", jest("p"), "jest --listTests", nothing()),
    ("todo and snapshot", jest("p", f"test.todo('later'); {SNAPSHOT}"), "jest", passed(2, 0, 1)),
    ("coverage too low", jest("pp") | JEST_COVERAGE, "jest --coverage", failed(2, 0, 0)),
    ("timeout", jest("p", HANG), "jest --testTimeout 100", failed(1, 1, 0)),
    ("exit called", jest("p", "test('exits', () => process.exit(1));"), "jest", failed()),
]
VITEST_COVERAGE = "vitest run --coverage --coverage.include=lib.js --coverage.thresholds.lines=90"
TABLE["vitest"] = [
    *usual(vitest, "vitest run"),
    *forms(vitest, "vitest run --reporter=verbose", "vitest run --reporter=dot", "FORCE_COLOR=1 vitest run"),
    *forms(vitest, "NO_COLOR=1 vitest run", "AI_AGENT=1 vitest run"),
    *uncounted(forms(vitest, "vitest run --reporter=tap-flat")),
    ("import error", vitest("p", MISSING), "vitest run", failed()),
    ("first file cannot load", vitest("p", MISSING) | vitest("pp", name="b"), "vitest run", failed(2, 1, 0)),
    ("first file fails", two(vitest), "vitest run", failed(3, 1, 0)),
    ("filter selects none", vitest("pp"), "vitest run -t nope", nothing(0, 0, 2)),
    ("no tests", vitest("p"), "vitest run nope", nothing()),
    ("no tests allowed", vitest("p"), "vitest run nope --passWithNoTests", nothing()),
    ("list only", vitest("p"), "vitest list", nothing()),
    ("coverage too low", vitest("pp") | {"lib.js": LIB_JS}, VITEST_COVERAGE, failed(2, 0, 0)),
    ("unhandled error", vitest("p", REJECT), "vitest run", failed(2, 1, 0)),
    ("timeout", vitest("p", HANG), "vitest run --testTimeout 100", failed(1, 1, 0)),
    ("retry passes", vitest("p", ONCE), "vitest run --retry 1", passed(2, 0, 0)),
]
TABLE["mocha"] = [
    *usual(mocha, "mocha"),
    *forms(mocha, "mocha -R dot", "mocha -R min", "mocha -R tap", "mocha --color"),
    ("import error", mocha("p", "require('./missing');"), "mocha", failed()),
    ("first file fails", two(mocha), "mocha", failed(3, 1, 0)),
    ("filter selects none", mocha("pp"), "mocha -g nope", nothing(0, 0, 0)),
    ("no tests", {}, "mocha", nothing()),
    ("hook fails", mocha("pp", "after(() => { throw Error('busy') });"), "mocha", failed(2, 1, 0)),
    ("late error", mocha("pp", "setTimeout(() => { throw Error('late') }, 500);"), "mocha", failed(2, 0, 0)),
    ("timeout", mocha("p", f"const test = it; {HANG}"), "mocha -t 100", failed(1, 1, 0)),
]
NODE_COVERAGE = "node --test --experimental-test-coverage --test-coverage-lines=99"
TABLE["node"] = [
    *usual(node, "node --test"),
    *usual(node, "node --test --test-reporter=tap"),
    *forms(node, "FORCE_COLOR=1 node --test", "node test/a.test.mjs"),
    *uncounted(forms(node, "node --test --test-reporter=dot")),
    ("import error", node("p", MISSING), "node --test", failed(0, 1, 0)),
    ("first file fails", two(node), "node --test", failed(3, 1, 0)),
    ("filter selects none", node("pp"), "node --test --test-name-pattern=nope", nothing()),
    ("no tests", {}, "node --test", nothing(0, 0, 0)),
    ("missing file", {}, "node --test nope.js", nothing()),
    ("coverage too low", node("pp", "import '../lib.js';") | {"lib.js": LIB_JS}, NODE_COVERAGE, failed(2, 0, 0)),
    ("late error", node("pp", "setTimeout(() => { throw Error('late') }, 200);"), "node --test", failed(2, 1, 0)),
    ("timeout", node("p", HANG.replace("',", "', { timeout: 100 },")), "node --test", failed(1, 1, 0)),
]
BUN_COVERAGE = {"lib.js": f"export {LIB_JS}", "bunfig.toml": "[test]\ncoverageThreshold = 0.99\n"}
TABLE["bun"] = [
    *usual(bun, "bun test"),
    *forms(bun, "bun test --dots", "bun test --only-failures", "FORCE_COLOR=1 bun test", "AGENT=1 bun test"),
    ("import error", bun("p", MISSING), "bun test", failed()),
    ("first file fails", two(bun), "bun test ./test/a.test.js ./test/b.test.js", failed(3, 1, 0)),
    ("filter selects none", bun("pp"), "bun test -t nope", nothing()),
    ("no tests", {}, "bun test", nothing()),
    ("no file matches", bun("p"), "bun test nope", nothing()),
    ("stops at first", bun("pfp"), "bun test --bail", failed()),
    ("coverage too low", bun("pp", "import '../lib.js';") | BUN_COVERAGE, "bun test --coverage", failed(2, 0, 0)),
    ("unhandled error", bun("p", REJECT), "bun test", failed()),
    ("timeout", bun("p", HANG), "bun test --timeout 100", failed(1, 1, 0)),
]
TABLE["deno"] = [
    *usual(deno, "deno test"),
    *forms(deno, "NO_COLOR=1 deno test", "deno test --reporter=dot"),
    ("import error", deno("p", MISSING), "deno test", failed()),
    ("first file fails", two(deno), "deno test", failed(3, 1, 0)),
    ("filter selects none", deno("pp"), "deno test --filter nope", nothing(0, 0, 0)),
    ("no tests", {}, "deno test", nothing()),
    ("unhandled error", deno("p", REJECT), "deno test", failed()),
]
PW_TEARDOWN = {
    "playwright.config.js": "module.exports = { globalTeardown: './down.js' };",
    "down.js": "module.exports = () => { throw Error('busy') };",
}
TABLE["playwright"] = [
    *usual(playwright, "playwright test"),
    *forms(playwright, "playwright test --reporter=line", "playwright test --reporter=dot"),
    *forms(playwright, "FORCE_COLOR=1 playwright test"),
    ("import error", playwright("p", MISSING), "playwright test", failed()),
    ("first file fails", two(playwright), "playwright test", failed(3, 1, 0)),
    ("filter selects none", playwright("pp"), "playwright test -g nope", nothing()),
    ("no tests allowed", playwright("pp"), "playwright test -g nope --pass-with-no-tests", nothing()),
    ("list only", playwright("pp"), "playwright test --list", nothing()),
    ("flaky", playwright("p", PW_FLAKY), "playwright test --retries 1", passed(2, 0, 0)),
    ("stops at first", playwright("pfp"), "playwright test -x", failed()),
    ("teardown error", playwright("pp") | PW_TEARDOWN, "playwright test", failed(2, 1, 0)),
    ("timeout", playwright("p", HANG), "playwright test --timeout 500", failed(1, 1, 0)),
]


def lint(name, clean, broken, commands, count=None, config=None):
    """A clean and a broken run of each command. `count` is the number of errors, where the tool prints it."""
    for command in commands:
        yield "clean", {name: clean, **(config or {})}, command, passed()
        yield "errors", {name: broken, **(config or {})}, command, errors(count) if count else failed()


TS = ("a.ts", "export const a: number = 1;\n", "export const a: number = 'x';\nexport const b: string = 1;\n")
TSCONFIG = {"tsconfig.json": '{"compilerOptions": {"strict": true, "types": [], "lib": ["es5"]}}'}
TABLE["tsc"] = [
    *lint(*TS, ["tsc --noEmit", "tsc -b", "tsc -b --verbose"], config=TSCONFIG),
    *lint(*TS, ["tsc --noEmit --pretty"], 2, TSCONFIG),
    ("no inputs", TSCONFIG, "tsc --noEmit", failed()),
    ("missing project", {}, "tsc -p nope", failed()),
]
RULES = "{ 'no-debugger': 'error', 'no-var': 'error', 'no-console': 'warn' }"
ESLINT = {"eslint.config.mjs": f"export default [{{ rules: {RULES} }}];"}
JS = ("a.js", "export const a = 1;\n", "debugger;\ndebugger;\n")
TABLE["eslint"] = [
    *lint(*JS, ["eslint .", "eslint . --color", "eslint . --quiet"], 2, ESLINT),
    ("warnings only", ESLINT | {"a.js": "console.log(1);"}, "eslint .", errors(0)),
    ("too many warnings", ESLINT | {"a.js": "console.log(1);"}, "eslint . --max-warnings 0", failed()),
    ("error and warning", ESLINT | {"a.js": "var a = 1; console.log(a);"}, "eslint .", errors(1)),
    ("all fixed", ESLINT | {"a.js": "var a = 1;"}, "eslint . --fix", passed()),
    ("some left", ESLINT | {"a.js": "var a = 1; debugger;"}, "eslint . --fix", errors(1)),
    ("syntax error", ESLINT | {"a.js": "let = ("}, "eslint .", errors(1)),
    ("no configuration", {"a.js": ""}, "eslint .", failed()),
]
TABLE["biome"] = [
    *lint(*JS, ["biome check .", "biome lint .", "biome ci .", "biome check --colors=force ."], 2),
    ("warnings only", {"a.js": "const a = 1;\n"}, "biome lint .", passed()),
    ("too many warnings", {"a.js": "const a = 1;\n"}, "biome lint --error-on-warnings .", failed()),
    ("not formatted", {"a.js": "export const a=1"}, "biome format .", errors(1)),
    ("all fixed", {"a.js": "export const a=1"}, "biome check --write .", passed()),
    ("some left", {"a.js": "export const a=1;debugger"}, "biome check --write .", errors(1)),
    ("no files", {}, "biome check .", nothing()),
]
TABLE["oxlint"] = [
    *lint(*JS, ["oxlint -D correctness", "FORCE_COLOR=1 oxlint -D correctness"], 2),
    *lint(*JS, ["oxlint -D correctness -f unix"], 2),
    ("warnings only", {"a.js": JS[2]}, "oxlint", errors(0)),
    ("too many warnings", {"a.js": JS[2]}, "oxlint --deny-warnings", failed()),
    ("too many warnings", {"a.js": JS[2]}, "oxlint --max-warnings 0", failed()),
    ("all fixed", {"a.js": "export const a = [...[1]];"}, "oxlint -D correctness --fix", errors(0)),
    ("some left", {"a.js": "export const a = [...[1]]; eval('1');"}, "oxlint -D correctness --fix", errors(1)),
]
TABLE["prettier"] = [
    *lint("a.js", JS[1], "let a=1", ["prettier --check .", "FORCE_COLOR=1 prettier --check .", "prettier -l ."]),
    ("two files", {"a.js": "let a=1", "b.js": "let b=1"}, "prettier --check .", errors(2)),
    ("syntax error", {"a.js": "let = ("}, "prettier --check .", failed()),
    ("all fixed", {"a.js": "let a=1"}, "prettier --write .", passed()),
    ("all fixed", {"a.js": "let a=1"}, "prettier --check --write .", passed()),
    ("some left", {"a.js": "let a=1", "b.js": "let = ("}, "prettier --write .", failed()),
    ("no files", {}, "prettier --check nope.js", nothing()),
]
TYPED = ("a.py", "a: int = 1\n", "a: int = 'x'\nb: str = 1\n")
TABLE["mypy"] = [
    *lint(*TYPED, ["mypy .", "mypy --pretty .", "TERM=xterm MYPY_FORCE_COLOR=1 mypy ."], 2),
    *lint(*TYPED, ["mypy --no-error-summary ."]),
    ("notes only", {"a.py": "def f():\n    a: int = 1\n"}, "mypy .", passed()),
    ("syntax error", {"a.py": "def ("}, "mypy .", errors(2)),
    ("no files", {}, "mypy .", nothing()),
]
TABLE["pyright"] = [
    *lint(*TYPED, ["pyright", "FORCE_COLOR=1 pyright"], 2),
    ("warnings only", {"a.py": "a = 1\na == 2\n"}, "pyright", errors(0)),
    ("too many warnings", {"a.py": "a = 1\na == 2\n"}, "pyright --warnings", failed()),
]
LINTED = ("a.py", '"""Sums."""\n\nA = 1\n', '"""Sums."""\n\nimport os\n\nprint(nope)\n')
UNFORMATTED = ("a.py", "a = 1\n", "a=1\n")
TABLE["ruff"] = [
    *lint(*LINTED, ["ruff check", "ruff check --output-format concise", "FORCE_COLOR=1 ruff check"], 2),
    *lint(*LINTED, ["ruff check -q"]),
    *lint(*UNFORMATTED, ["ruff format --check", "ruff format --diff", "FORCE_COLOR=1 ruff format --check"], 1),
    ("all fixed", {"a.py": "import os\n"}, "ruff check --fix", errors(0)),
    ("some left", {"a.py": LINTED[2]}, "ruff check --fix", errors(1)),
    ("all fixed", {"a.py": "a=1\n"}, "ruff format", passed()),
    ("syntax error", {"a.py": "def ("}, "ruff format --check", failed()),
    ("no files", {}, "ruff check", nothing()),
]
TABLE["flake8"] = [
    *lint(*LINTED, ["flake8", "flake8 --color always"]),
    *lint(*LINTED, ["flake8 --count --statistics"], 2),
    ("errors but exit 0", {"a.py": LINTED[2]}, "flake8 --exit-zero", failed()),
]
TABLE["pylint"] = [
    *lint(*LINTED, ["pylint a.py", "pylint -E a.py", "pylint -f colorized a.py"]),
    ("warnings only", {"a.py": "import os\n"}, "pylint a.py", failed()),
    ("warnings allowed", {"a.py": "A = 1\nB = 2\nC = 3\n"}, "pylint --fail-under 5 a.py", passed()),
    ("syntax error", {"a.py": "def ("}, "pylint a.py", failed()),
]
TABLE["black"] = [
    *lint(*UNFORMATTED, ["black --check .", "black --check --diff --color ."], 1),
    *lint(*UNFORMATTED, ["black --check -q ."]),
    ("all fixed", {"a.py": "a=1\n"}, "black .", passed()),
    ("some left", {"a.py": "a=1\n", "b.py": "def ("}, "black .", errors(1)),
    ("no files", {}, "black --check .", nothing()),
]
HOOKS = {
    ".pre-commit-config.yaml": "repos:\n- repo: local\n  hooks:\n"
    "  - {id: lint, name: lint, entry: ruff check, language: system, types: [python]}\n"
    "  - {id: format, name: format, entry: ruff format, language: system, types: [python]}\n"
    "  - {id: shell, name: shell, entry: shellcheck, language: system, types: [shell]}\n"
}
TABLE["pre-commit"] = [
    *lint(*LINTED, ["pre-commit run -a", "pre-commit run -a -v", "pre-commit run -a --color always"], config=HOOKS),
    ("a hook changes files", HOOKS | {"a.py": "a=1\n"}, "pre-commit run -a", failed()),
    ("all skipped", HOOKS, "pre-commit run -a", nothing()),
]
SHELL = ("a.sh", '#!/bin/sh\necho "$1"\n', "#!/bin/sh\necho $@\ncd x\n")
TABLE["shellcheck"] = [
    *lint(*SHELL, ["shellcheck a.sh", "shellcheck -f gcc a.sh", "shellcheck -Calways a.sh"]),
    ("notes only", {"a.sh": "#!/bin/sh\necho $1\n"}, "shellcheck a.sh", failed()),
]
PAGE = {"index.html": '<script type="module" src="/a.js"></script>'}
TABLE["vite"] = [
    *lint("a.js", "console.log(1);", MISSING, ["vite build", "FORCE_COLOR=1 vite build"], config=PAGE),
    ("syntax error", PAGE | {"a.js": "let = ("}, "vite build", failed()),
    ("warnings only", PAGE | {"a.js": "eval(location.hash);"}, "vite build", passed()),
]


def package(name="app", **fields):
    return json.dumps({"name": name, "version": "1.0.0", "private": True, **fields})


def scripts(*steps):
    return {"package.json": package(scripts={"test": " && ".join(steps)})}


def makefile(*steps):
    return {"Makefile": ".PHONY: test\ntest:\n" + "".join(f"\t{step}\n" for step in steps)}


def justfile(*steps):
    return {"justfile": "test:\n" + "".join(f"    {step}\n" for step in steps)}


def mise(*steps):
    return {"mise.toml": f"[tasks.test]\nrun = {json.dumps(steps)}\n"}


def taskfile(*steps):
    return {"Taskfile.yml": f"version: '3'\ntasks:\n  test:\n    cmds: {json.dumps(steps)}\n"}


def behind(recipe, files, runner, *commands):
    for command in commands:
        yield "pass", files("pps") | recipe(runner), command, passed(2, 0, 1)
        yield "fail", files("pfps") | recipe(runner), command, failed(2, 1, 1)
        yield "silent step fails", files("pp") | recipe(runner, "test -f built"), command, failed(2, 0, 0)
    yield "all skipped", files("ss") | recipe(runner), commands[0], nothing(0, 0, 2)
    yield "no such task", recipe(runner), commands[0].replace("test", "nope"), failed()


def workspaces(first, script="mocha", **root):
    files = {"package.json": package(workspaces=["a", "b"], **root), "pnpm-workspace.yaml": "packages: [a, b]\n"}
    for name, tests, run in ("a", first, script), ("b", "pp", "mocha"):
        files[f"{name}/package.json"] = package(name, scripts={"test": run})
        files[f"{name}/test/a.js"] = js(tests, test="it")
    return files


def across(command, stops=False, extra=None, **root):
    """Two workspaces. With `stops`, the second does not run after the first has failed."""
    later, extra = 0 if stops else 2, extra or {}
    yield "workspaces pass", workspaces("pp", **root) | extra, command, passed(4, 0, 0)
    yield "first workspace fails", workspaces("pf", **root) | extra, command, failed(1 + later, 1, 0)
    silent = workspaces("pp", "mocha && test -f built", **root)
    yield "first workspace's silent step fails", silent | extra, command, failed(2 + later, 0, 0)


TABLE["npm"] = [
    *behind(scripts, jest, "jest", "npm run test"),
    *behind(scripts, mocha, "mocha", "npm test", "npm test --silent"),
    *across("npm test --workspaces"),
    ("the default script", scripts('echo "Error: no test specified"', "exit 1"), "npm test", failed()),
    ("missing runner", scripts("nope"), "npm test", failed()),
]
TABLE["pnpm"] = [
    *behind(scripts, vitest, "vitest run", "pnpm run test"),
    *behind(scripts, mocha, "mocha", "pnpm test", "FORCE_COLOR=1 pnpm test"),
    *across("pnpm -r --no-bail test"),
    *across("pnpm -r --workspace-concurrency=1 test"),
    ("workspaces pass", workspaces("pp"), "pnpm -r test", passed(4, 0, 0)),
    ("first workspace fails", workspaces("pf"), "pnpm -r test", failed()),
    ("filter selects none", workspaces("pp"), "pnpm --filter nope test", nothing()),
]
TABLE["yarn"] = [*behind(scripts, mocha, "mocha", "yarn test"), *across("yarn workspaces run test", stops=True)]
TABLE["bun-run"] = [*behind(scripts, bun, "bun test", "bun run test"), *across("bun run --filter '*' test")]
TURBO = {"turbo.json": '{"tasks": {"test": {}}}', ".gitignore": ".turbo\n", "package-lock.json": '{"packages": {}}'}
TABLE["turbo"] = [
    *across("turbo run test --continue", extra=TURBO, packageManager="npm@11.0.0"),
    *uncounted(across("turbo run test", extra=TURBO, packageManager="npm@11.0.0")),
    *uncounted(across("turbo run test --output-logs=errors-only", extra=TURBO, packageManager="npm@11.0.0")),
]
TARGETS = {"Makefile": "test: a b\na b:\n\tpytest -q test_$@.py\n", "test_b.py": py("pp")}
NESTED = {"Makefile": "test:\n\t$(MAKE) -f inner.mk\n", "inner.mk": "all:\n\t@pytest -q\n"}
TABLE["make"] = [
    *behind(makefile, py_file, "pytest -q", "make test", "make -s test"),
    *forms(lambda tests: py_file(tests) | NESTED, "make test"),
    ("two targets pass", py_file("pp") | TARGETS, "make test", passed(4, 0, 0)),
    ("first target fails", py_file("pf") | TARGETS, "make -k test", failed(3, 1, 0)),
    ("failure ignored", py_file("pf") | makefile("-pytest -q"), "make test", failed(1, 1, 0)),
    ("up to date", {"Makefile": "test:\n\tpytest\n", "test/a.py": ""}, "make test", nothing()),
    ("nothing to do", {"Makefile": "test:\n"}, "make test", nothing()),
]
MISE_TWO = "".join(f"[tasks.{name}]\nrun = 'pytest -q test_{name}.py'\n" for name in "ab")
MISE_TASKS = {"mise.toml": f"{MISE_TWO}[tasks.test]\ndepends = ['a', 'b']\n", "test_b.py": py("pp")}
TABLE["mise"] = [
    *behind(mise, py_file, "pytest -q", "mise run test"),
    ("two tasks pass", py_file("pp") | MISE_TASKS, "mise run test", passed(4, 0, 0)),
    ("first task fails", py_file("pf") | MISE_TASKS, "mise run --continue-on-error test", failed(3, 1, 0)),
]
TABLE["just"] = [*behind(justfile, py_file, "pytest -q", "just test", "just --color always test")]
TABLE["task"] = [*behind(taskfile, py_file, "pytest -q", "task test", "task --silent test")]

PROGRAM = {"unittest": "python", "bun-run": "bun"}


def run(tool, files, command, tools):
    with tempfile.TemporaryDirectory() as scratch:
        project, home = Path(scratch, "project"), Path(scratch, "home")
        project.mkdir()
        home.mkdir()
        Path(scratch, "node_modules").symlink_to(Path(shutil.which("jest")).parents[1])
        for name, text in files.items():
            (project / name).parent.mkdir(parents=True, exist_ok=True)
            (project / name).write_text(text)
        env = QUIET | {"PATH": os.environ["PATH"], "HOME": str(home), "MISE_TRUSTED_CONFIG_PATHS": str(project)}
        where = {"cwd": project, "env": env, "stdin": subprocess.DEVNULL, "timeout": 60}
        if tool == "pre-commit":
            subprocess.run("git init -q && git add .", shell=True, check=True, **where)
        done = subprocess.run(command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, **where)
    output = done.stdout.decode()
    for folder, shown in (project, "/project"), (home, "/home/user"), (tools, "/tools"), (sys.base_prefix, "/tools"):
        output = output.replace(str(folder), shown)
        output = output.replace(os.path.relpath(folder, project), f"..{shown}") if shown == "/tools" else output
    return done.returncode, output.replace(scratch, "/tools")


def main(tools, *chosen):
    for tool in chosen or TABLE:
        version = re.search(r"\d+(\.\d+)+", run(tool, {}, f"{PROGRAM.get(tool, tool)} --version", tools)[1])[0]
        runs = []
        for name, files, command, known in TABLE[tool]:
            code, output = run(tool, files, command, tools)
            runs.append({"name": name, "command": command, "exit": code, **known, "output": output})
            if (code == 0) == (known["outcome"] == "failed") and known["outcome"] != "nothing":
                print(f"{tool}: {name}: `{command}` {known['outcome']}, with exit {code}")
        sample = json.dumps({"tool": tool, "version": version, "runs": runs}, indent=1, ensure_ascii=False)
        Path(__file__).with_name(f"{tool}.json").write_text(sample + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
