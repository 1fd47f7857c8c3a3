"""Tells whether a change to a script or a configuration file changed what a check does."""

import json
import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import pairwise
from typing import Any

from batonpass.engine.patterns import regex

# For each tool, its files. After a `:` comes the part of a shared file that is the tool's.
_SETTINGS = {
    "pytest py.test": "pytest.ini .pytest.ini pytest.toml .coveragerc pyproject.toml:tool.pytest "
    "pyproject.toml:tool.coverage setup.cfg:tool:pytest setup.cfg:coverage tox.ini:pytest",
    "tox": "tox.toml tox.ini:tox tox.ini:testenv pyproject.toml:tool.tox",
    "nox": "noxfile.py",
    "ruff": "ruff.toml .ruff.toml pyproject.toml:tool.ruff",
    "mypy": "mypy.ini .mypy.ini pyproject.toml:tool.mypy setup.cfg:mypy",
    "pyright basedpyright": "pyrightconfig.json pyproject.toml:tool.pyright pyproject.toml:tool.basedpyright",
    "flake8": ".flake8 setup.cfg:flake8 tox.ini:flake8",
    "pylint": ".pylintrc pylintrc pyproject.toml:tool.pylint",
    "black": "pyproject.toml:tool.black",
    "pre-commit": ".pre-commit-config.yaml",
    "jest": "jest.config.* package.json:jest",
    "vitest": "vitest.config.* vitest.workspace.* vite.config.*",
    "mocha": ".mocharc* package.json:mocha",
    "playwright": "playwright.config.*",
    "bun": "bunfig.toml:test",
    "tsc vue-tsc": "tsconfig*.json",
    "eslint": "eslint.config.* .eslintrc* .eslintignore package.json:eslintConfig",
    "biome": "biome.json biome.jsonc",
    "prettier": ".prettierignore .prettierrc*",
    "golangci-lint": ".golangci.*",
    "cargo": "clippy.toml .clippy.toml nextest.toml Cargo.toml:lints Cargo.toml:workspace.lints Cargo.toml:lib.test "
    "Cargo.toml:lib.doctest Cargo.toml:package.autotests Cargo.toml:workspace.default-members "
    "Cargo.toml:workspace.exclude",
    "phpunit pest": "phpunit.xml* phpunit.dist.xml",
    "phpstan": "phpstan*.neon*",
    "rspec": ".rspec",
    "rubocop": ".rubocop*.yml",
    "mvn mvnw": "pom.xml maven.config",
    "gradle gradlew": "build.gradle build.gradle.kts",
    "dotnet": "*.runsettings",
    "ctest": "CTestCustom.cmake",
}
# For each task runner, where its tasks are.
_TASKS = {
    "npm pnpm yarn bun turbo": "package.json:scripts",
    "composer": "composer.json:scripts",
    "deno": "deno.json:tasks deno.jsonc:tasks",
    "mise": "mise.toml:tasks .mise.toml:tasks",
    "poe": "pyproject.toml:tool.poe.tasks",
    "pdm": "pyproject.toml:tool.pdm.scripts",
    "pixi": "pixi.toml:tasks",
    "make gmake": "[Mm]akefile GNUmakefile *.mk",
    "just": "[Jj]ustfile .justfile",
    "task": "Taskfile.y*ml",
    "rake": "Rakefile",
}
_RUNNERS = " ".join(_TASKS).split()
_INTERPRETER = regex(r"(ba|z|da)?sh|python[\d.]*|node|tsx|ruby|php|perl|pwsh")
_TEST_MODULE = regex(r"(^|/)test_\w+\.(py|rb)$|[._](test|spec)\.(py|rb|[cm]?[jt]s)$")
_CHECK_SCRIPT = regex(r"(run[-_]?)?(all|tests?|checks?|lint|verify|ci)([-_]\w+)?\.(sh|bash)")
# Only these parts of a build file choose tests; the rest is mostly dependencies.
_CHOOSES_TESTS = {
    "pom.xml": r"<(skip\w*|maven\.test\.\w+|testFailureIgnore|test|groups|excludedGroups|exclude|include)>([^<]*)",
    "build.gradle*": r"\b((?:exclude|include)(?:Tags|TestsMatching|Categories)?[ (]+['\"].*|ignoreFailures.*"
    r"|enabled *=? *false|onlyIf.*)",
}
_HARMLESS = regex(r"(^|\.)(\$schema|description|deps|compilerOptions\.(paths|types|lib|outDir|target))(\.|$)")
_JSON_EXTRAS = regex(r'("(?:\\.|[^"\\])*+"?)|//.*|/\*(?s:.*?)(?:\*/|\Z)')
_RULE = regex(r"(?:export |override )?@?([\w.%/$(){}-][^:=?+]*)[:=?+]")
_NAME = regex(r"[\w*][\w:.*/-]*")


def _rows(table: Mapping[str, str], path: str, tool: str | None) -> list[str]:
    """The parts of this file that belong to the tool, or to any tool; the whole file is the part ""."""
    rows = (
        row.partition(":")
        for tools, files in table.items()
        if not tool or tool in tools.split()
        for row in files.split()
    )
    return [part for glob, _, part in rows if fnmatchcase(posixpath.basename(path), glob)]


def _script(words: Sequence[str]) -> str:
    """The file that the command runs as its program, if any."""
    program = posixpath.basename(words[0])
    if not _INTERPRETER.fullmatch(program):
        return words[0] if "/" in words[0] else ""
    if {"-m", "-c"} & set(words[1:2]) or "--test" in words:
        return ""
    script = next((word for word in words[1:] if not word.startswith("-") and re.search(r"[./]", word)), "")
    return "" if _TEST_MODULE.search(script) else script


def _is(path: str, word: str, cwd: str) -> bool:
    return bool(word) and posixpath.normpath(posixpath.join(cwd, word)) == path


def _tool(words: Sequence[str]) -> str | None:
    """The tool that the command runs; None where any tool may run behind it."""
    name = words[2] if "-m" in words[1:2] and words[2:] else posixpath.basename(words[0])
    runs_others = [*_RUNNERS, "tox", "nox", "pre-commit"]
    return None if name in runs_others or (_script(words) and name not in " ".join(_SETTINGS).split()) else name


def _named(path: str, words: Sequence[str], cwd: str) -> bool:
    """Whether the command runs this file, or gives it as its configuration."""
    flags = r"-[cfp]|--(config(-file|uration)?|project|rcfile|settings|file|justfile)"
    split = [piece for word in words for piece in word.split("=", 1)]
    given = [value for flag, value in pairwise(split) if re.fullmatch(flags, flag)]
    return any(_is(path, word, cwd) for word in [_script(words), *given])


def may_define(path: str, words: Sequence[str], cwd: str) -> bool:
    """Whether, going by its name, a change to this file could change what the check does."""
    if not words:
        return False
    tool = _tool(words)
    folder, start = (posixpath.normpath(f"/{name}").rstrip("/") + "/" for name in (posixpath.dirname(path), cwd))
    near = folder.startswith(start) or start.startswith(folder)
    called = not tool and (_rows(_TASKS, path, None) or _CHECK_SCRIPT.fullmatch(posixpath.basename(path)))
    return _named(path, words, cwd) or (near and bool(called or _rows(_SETTINGS, path, tool)))


def _flat(value: Any, key: str = "") -> Iterator[tuple[str, Any]]:
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from _flat(inner, f"{key}.{name}" if key else name)
    elif not _HARMLESS.search(key):
        yield key, value.split() if isinstance(value, str) else value


def _lines(text: str) -> list[str]:
    lines = (line.rstrip() for line in re.sub(r"\\\r?\n", " ", text).splitlines())
    return [line for line in lines if line and not line.lstrip().startswith(("#", "// "))]


def _settings(path: str, text: str) -> dict[str, Any]:
    import configparser
    import tomllib

    name = posixpath.basename(path)
    for glob, pattern in _CHOOSES_TESTS.items():
        if fnmatchcase(name, glob):
            return dict(_flat({"": re.findall(pattern, text)}))
    if name.endswith(".toml"):
        return dict(_flat(tomllib.loads(text)))
    if name.endswith((".json", ".jsonc")):
        return dict(_flat(json.loads(re.sub(r",(?=\s*[}\]])", "", _JSON_EXTRAS.sub(r"\1", text)).strip() or "{}")))
    if name.endswith((".ini", ".cfg")):
        parser = configparser.ConfigParser(interpolation=None)
        try:
            parser.read_string(text)
        except configparser.Error as error:
            raise ValueError(error) from error
        return dict(_flat(parser))
    return {"": " ".join(_lines(text)).split()}


def _tasks(path: str, text: str, part: str) -> dict[str, str]:
    """Each task's or variable's text, by name. What applies to every task is under ""."""
    tasks: dict[str, str] = {}
    if part:
        for key, value in _settings(path, text).items():
            if key.startswith(f"{part}."):
                name = re.sub(r"\.(run|cmd|shell|depends|depends-on|dir|env\..*)$", "", key.removeprefix(f"{part}."))
                tasks[name] = f"{tasks.get(name, '')} {value}"
        return tasks
    names = [""]
    for line in _lines(text):
        if rule := re.match(r"  ([\w:-]+):$" if "Taskfile" in path else r"task[ (]:?['\"]?(\w+)", line):
            names = [rule[1]]
        elif rule := _RULE.match(line):
            names = rule[1].split()
        elif not line[0].isspace():
            names = [""] if re.match(r"-?include|set ", line) else ["(other)"]
        for name in names:
            tasks[name] = f"{tasks.get(name, '')} {' '.join(line.split())}"
    return tasks


def _reached(tasks: Mapping[str, str], words: Sequence[str]) -> dict[str, str]:
    """The tasks that the command names, or else the default one, and all that those mention."""
    wanted = [{"t": "test"}.get(word, word) for word in words[1:] if not word.startswith("-") and "=" not in word]
    if posixpath.basename(words[0]) not in _RUNNERS:
        wanted = ["test", "check", "lint", "typecheck"]  # A script's own text is not known here.
    elif not wanted or (words[1] in ("-C", "-f", "-j") and len(wanted) == 1 and wanted[0] not in tasks):
        rules = (name for name, text in tasks.items() if name[:1].isalpha() and not re.match(r"[^:]*:?=", text))
        wanted = ["default", ".DEFAULT_GOAL", next(rules, "")]
    wanted += ["", "SHELL", ".SHELLFLAGS", ".IGNORE", "MAKEFLAGS", "PYTEST_ADDOPTS"]
    reached: dict[str, str] = {}
    for word in wanted:
        matching = [name for name in tasks if fnmatchcase(name, word)] if "*" in word[1:] else [word]
        for name in (*matching, f"pre{word}", f"post{word}"):
            if name in tasks and name not in reached:
                reached[name] = tasks[name]
                wanted += [found.removeprefix("npm:").rstrip(":") for found in _NAME.findall(tasks[name])]
    return reached


def redefines(path: str, before: str, after: str, words: Sequence[str], cwd: str) -> bool:
    """Whether this change to the file changed the check. A missing file is ""; one that does not parse has changed."""
    if before == after or not may_define(path, words, cwd):
        return False
    tool, task_parts = _tool(words), _rows(_TASKS, path, None)
    parts = _rows(_SETTINGS, path, tool) or ([] if task_parts else [""])

    def definition(text: str) -> object:
        settings = _settings(path, text).items()
        own = {key: value for key, value in settings if value != [] and key.startswith(tuple(parts))}
        return own, [_reached(_tasks(path, text, part), words) for part in task_parts if not tool]

    try:
        return definition(before) != definition(after)
    except (ValueError, RecursionError):
        return True
