"""The manual's examples run, its links lead somewhere, and its generated parts are up to date.

A page's examples run in order, in a scratch repository with a copy of `examples/`. One that cannot has a line
`<!-- not run: why -->` above it. A command that is meant to fail ends in `# exits N`.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from batonpass.harness.testing import run_scenario
from batonpass.hosts import NAMES

ROOT = Path(__file__).resolve().parents[2]
PAGES = {path.relative_to(ROOT).as_posix(): path for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])}
BLOCK = re.compile(r"^(<!-- not run: .+ -->\n)?```(\w+)\n((?:.*\n)*?)```$", re.MULTILINE)
# These are what CI itself runs, or they take minutes.
NOT_OURS = ("make ", "python benchmarks/", "pip ", "pipx ")


def examples(page, language):
    blocks = BLOCK.findall(PAGES[page].read_text(encoding="utf-8"))
    return [code for excuse, kind, code in blocks if kind == language and not excuse]


def pages_with(language):
    return [page for page in PAGES if examples(page, language)]


@pytest.fixture
def run(tmp_path, tmp_path_factory):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    subprocess.run(["git", "init", "-q"], cwd=tmp_path, check=True)
    # No example may reach a client that is installed here.
    stand_ins = tmp_path_factory.mktemp("clients")
    for client in NAMES:
        (stand_ins / client).write_text("#!/bin/sh\nexit 1\n")
        (stand_ins / client).chmod(0o755)
    path = os.pathsep.join([str(stand_ins), str(Path(sys.executable).parent), os.environ["PATH"]])

    def run(command, status=0):
        options = {"cwd": tmp_path, "env": {**os.environ, "PATH": path}, "stdin": subprocess.DEVNULL}
        done = subprocess.run(command, shell=True, capture_output=True, encoding="utf-8", **options)
        assert done.returncode == status, f"{command}\n{done.stdout}{done.stderr}"
        return done.stdout

    return run


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, run, tmp_path):
    program = "\n\n".join(examples(page, "python"))
    (tmp_path / "test_page.py").write_text(program, encoding="utf-8")
    has_tests = re.search(r"^(def test_|class Test)", program, re.MULTILINE)
    printed = run("python -m pytest -q test_page.py" if has_tests else "python test_page.py")
    for promised in re.findall(r"^print\(.*\)  # (.+?) ?…*$", program, re.MULTILINE):
        assert promised in printed


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, run):
    for line in "".join(examples(page, "sh")).replace("\\\n", " ").splitlines():
        if line.strip() and not line.startswith(NOT_OURS):
            status = re.search(r"# exits (\d)", line)
            run(line, int(status[1]) if status else 0)


@pytest.mark.parametrize("page", pages_with("yaml"))
def test_scenarios_pass(page, tmp_path):
    for scenario in examples(page, "yaml"):
        (tmp_path / "page.yaml").write_text(scenario, encoding="utf-8")
        run_scenario(tmp_path / "page.yaml")


@pytest.mark.parametrize("page", pages_with("toml"))
def test_settings_are_accepted(page, run, tmp_path):
    for settings in examples(page, "toml"):
        users_own = tomllib.loads(settings).keys() & {"store", "notify", "launcher", "launchers"}
        file = Path(os.environ["BATONPASS_HOME"], "config.toml") if users_own else tmp_path / "batonpass.toml"
        file.write_text(settings, encoding="utf-8")
        assert "profile" in run("batonpass policy")


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", PAGES[page].read_text(encoding="utf-8"))
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", prose):
        name, _, anchor = link.partition("#")
        target = PAGES[page].parent / name if name else PAGES[page]
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.+)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}, link


def test_generated_parts_are_up_to_date(run):
    run(f'python "{ROOT}/docs/tools/generate.py" --check')


def test_the_api_page_has_each_promised_name_and_needs_no_package():
    program = "import api_page; print(api_page.page())"
    options = {"cwd": ROOT / "docs/tools", "capture_output": True, "encoding": "utf-8", "check": True}
    page = subprocess.run([sys.executable, "-S", "-X", "utf8", "-c", program], **options).stdout
    shown, module, parents = set(), "", []
    for hashes, heading, depth, member in re.findall(
        r"^(##+) (\S+)|^( *)- `(?:async )?(\w+).*`<br>", page, re.MULTILINE
    ):
        if hashes == "##":
            module = heading
        else:
            parents = [heading] if hashes else [*parents[: len(depth) // 2 + 1], member]
            shown.add(".".join([module, *parents]))
    surface = (ROOT / "tests/release/surface.txt").read_text(encoding="utf-8").replace("().", ".").replace("[].", ".")
    promised = re.findall(r"^python ([\w.]+)", surface, re.MULTILINE)
    assert shown == {re.sub(r"\.__(init|new)__", "", name) for name in promised}
