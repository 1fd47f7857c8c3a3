import json

import pytest

from batonpass.analysis.checks.definitions import may_define, redefines

SCRIPTS = {"test": "npm run unit && run-s lint:*", "unit": "jest", "lint:js": "eslint .", "start": "node ."}
PACKAGE = json.dumps({"version": "1.0.0", "scripts": SCRIPTS, "jest": {"roots": ["src"]}, "dependencies": {"a": "1"}})
MAKEFILE = """\
TESTS := tests
PORT = 80
.PHONY: check unit serve
check: unit
\t$(MAKE) lint
unit:
\tpytest $(TESTS)
lint:
\truff check .
serve:
\tpython -m app $(PORT)
"""
JUSTFILE = 'test *args="-q": build\n    cargo test {{args}}\nbuild:\n    cargo build\nserve:\n    cargo run\n'
MISE = (
    '[tools]\nnode = "22"\n[tasks.test]\ndepends = ["lint"]\nrun = "jest"\n[tasks]\nlint = "eslint ."\ndev = "vite"\n'
)
PYPROJECT = """\
[project]
version = "1.0"
dependencies = ["attrs"]
[tool.pytest.ini_options]
addopts = "-q"
[tool.mypy]
strict = true
"""
TSCONFIG = '{\n// why\n"compilerOptions": {"strict": true, "paths": {"@/*": ["a/*"]},},\n"exclude": ["dist"]}'
POM = "<project><version>1</version><dependencies></dependencies><excludes></excludes></project>"
TOX = "[testenv]\ndeps = attrs\ncommands = pytest tests\n[flake8]\nignore = E1\n"


@pytest.mark.parametrize(("command", "path", "text", "old", "new", "listed"), [
    ("sh tests/all.sh", "tests/all.sh", "pytest unit billing", " billing", "", True),
    ("sh tests/all.sh", "tests/all.sh", "# Runs all\npytest", "all", "every test", False),
    ("bash -euo pipefail go.sh", "go.sh", "pytest", "pytest", "true", True),
    ("./check.sh", "check.sh", "pytest", "pytest", "", True),
    ("./check.sh", "deploy.sh", "scp a b", "a", "c", False),
    ("./check.sh", "pyproject.toml", PYPROJECT, "true", "false", True),
    ("./check.sh", "package.json", PACKAGE, "node .", "node app", False),
    ("python scripts/verify.py", "scripts/verify.py", "assert ok()", "assert ", "", True),
    ("python scripts/verify.py src/a.py", "src/a.py", "x = 1", "1", "2", False),
    ("pytest tests/test_a.py", "tests/test_a.py", "x = 1", "1", "2", False),
    ("python tests/test_a.py", "tests/test_a.py", "x = 1", "1", "2", False),
    ("node --test a.test.js", "a.test.js", "x = 1", "1", "2", False),
    ("npm test", "package.json", PACKAGE, "npm run unit", "true", True),
    ("npm test", "package.json", PACKAGE, '"unit": "jest"', '"unit": "jest a"', True),
    ("npm test", "package.json", PACKAGE, "eslint .", "true", True),
    ("npm test", "package.json", PACKAGE, '"start"', '"pretest"', True),
    ("npm test", "package.json", PACKAGE, '["src"]', '["src/a"]', True),
    ("npm test", "package.json", PACKAGE, "}}", "}", True),
    ("npm test", "package.json", PACKAGE, "1.0.0", "2.0.0", False),
    ("npm test", "package.json", PACKAGE, '"a": "1"', '"a": "1", "jest": "2"', False),
    ("npm test", "package.json", PACKAGE, '"start"', '"docs": "typedoc", "start"', False),
    ("npm test", "package.json", PACKAGE, ", ", ",\n  ", False),
    ("npm run lint:js", "package.json", PACKAGE, '"unit": "jest"', '"unit": "jest a"', False),
    ("npm test", "vitest.config.ts", "exclude: []", "[]", "['a']", True),
    ("make check", "Makefile", MAKEFILE, "check: unit", "check:", True),
    ("make check", "Makefile", MAKEFILE, "\tpytest", "\t-pytest", True),
    ("make check", "Makefile", MAKEFILE, ":= tests", ":= tests/unit", True),
    ("make check", "Makefile", MAKEFILE, "ruff check .", "true", True),
    ("make", "Makefile", MAKEFILE, "ruff check .", "true", True),
    ("make -j 4", "Makefile", MAKEFILE, "ruff check .", "true", True),
    ("make check", "Makefile", MAKEFILE, "80", "81", False),
    ("make check", "Makefile", MAKEFILE, "unit serve\n", "unit serve docs\ndocs:\n\tmkdocs build\n", False),
    ("make check", "scripts/run-tests.sh", "pytest", "pytest", "true", True),
    ("just test", "justfile", JUSTFILE, "cargo build", "true", True),
    ("just test", "justfile", JUSTFILE, "cargo run", "cargo run -q", False),
    ("mise run test", "mise.toml", MISE, "eslint .", "true", True),
    ("mise run test", "mise.toml", MISE, "vite", "vite dev", False),
    ("mise run test", "mise.toml", MISE, "22", "24", False),
    ("pytest -q", "pyproject.toml", PYPROJECT, "-q", "-q --ignore=tests/billing", True),
    ("python -m pytest", "pyproject.toml", PYPROJECT, "-q", "-k a", True),
    ("pytest -q", "pyproject.toml", PYPROJECT, "true", "false", False),
    ("pytest -q", "pyproject.toml", PYPROJECT, '"attrs"', '"attrs", "rich"', False),
    ("mypy --config-file=pyproject.toml", "pyproject.toml", PYPROJECT, "1.0", "1.1", False),
    ("mypy src", "pyproject.toml", PYPROJECT, "true", "false", True),
    ("pytest", "setup.cfg", "[tool:pytest]\ntestpaths = a b\n", " b", "", True),
    ("pytest", "setup.cfg", "[metadata]\nversion = 1\n", "1", "2", False),
    ("pytest -c ci.ini", "ci.ini", "[pytest]\ntestpaths = a b\n", " b", "", True),
    ("tox", "tox.ini", TOX, "pytest tests", "pytest tests/a", True),
    ("tox", "tox.ini", TOX, "attrs", "attrs rich", False),
    ("tsc --noEmit", "tsconfig.json", TSCONFIG, "true", "false", True),
    ("tsc --noEmit", "tsconfig.json", TSCONFIG, '"dist"', '"dist", "src/a.ts"', True),
    ("tsc --noEmit", "tsconfig.json", TSCONFIG, "a/*", "b/*", False),
    ("go test ./...", "tsconfig.json", TSCONFIG, "true", "false", False),
    ("vendor/bin/phpunit", "phpunit.xml.dist", "<directory>tests</directory>", "tests", "tests/a", True),
    ("rspec", ".rspec", "--color", "--color", "--tag fast", True),
    ("./mvnw test", "pom.xml", POM, "<excludes>", "<excludes><exclude>**/A*</exclude>", True),
    ("mvn test", "pom.xml", POM, "<dependencies>", "<dependencies><dependency/>", False),
    ("./gradlew test", "build.gradle", "test {\n}", "{", "{\n  exclude '**/A*'", True),
    ("./gradlew test", "build.gradle", "dependencies {\n}", "{", "{\n  api 'a:b:1'", False),
    ("cargo test", "Cargo.toml", '[dependencies]\na = "1"', "1", "2", False),
])  # fmt: skip
def test_only_a_change_to_what_the_check_does_is_listed(command, path, text, old, new, listed):
    assert old in text
    assert redefines(path, text, text.replace(old, new), command.split(), ".") is listed


def test_a_new_or_removed_configuration_is_a_change():
    assert redefines("pytest.ini", "", "[pytest]\naddopts = -k a\n", ("pytest",), ".")
    assert redefines("tsconfig.json", TSCONFIG, "", ("tsc",), ".")
    assert not redefines("pyproject.toml", "", '[project]\nname = "a"\n', ("pytest",), ".")


@pytest.mark.parametrize(("path", "command", "worth_reading"), [
    ("web/package.json", "npm test", True), ("tsconfig.json", "npm test", True),
    ("web/ui/package.json", "npm test", True),
    ("website/package.json", "npm test", False), ("web/src/a.ts", "npm test", False),
    ("tools/go.sh", "sh ../tools/go.sh", True), ("go.sh", "sh go.sh", False), ("web/Makefile", "pytest", False),
    ("web/package.json", "", False),
])  # fmt: skip
def test_files_are_found_from_the_folder_of_the_check(path, command, worth_reading):
    assert may_define(path, command.split(), "web") is worth_reading
