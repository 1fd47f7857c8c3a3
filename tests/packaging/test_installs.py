"""Installs the package as a user would, far from the checkout. Run by `make test-packaging`."""

import os
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
PYTHONS = ["3.11", "3.12", "3.13"]
UV = [sys.executable, "-m", "uv", "--quiet"]
EXTRA_MODULES = {
    "claude-agent-sdk": "batonpass.hosts.frameworks.claude_agent_sdk",
    "langchain": "batonpass.hosts.frameworks.langchain",
    "openai-agents": "batonpass.hosts.frameworks.openai_agents",
    "postgres": "batonpass.stores.postgres",
    "pydantic-ai": "batonpass.hosts.frameworks.pydantic_ai",
    "testing": "batonpass.harness.testing",
}


def run(*command, cwd, check=True):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, encoding="utf-8")
    assert not (check and done.returncode), done.stdout + done.stderr
    return done


def interpreter(version):
    # pyenv keeps a version off PATH until it is chosen.
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for found in (*pyenv.glob(f"versions/{version}.*/bin/python"), shutil.which(f"python{version}")):
        if found and subprocess.run([found, "-c", ""], capture_output=True).returncode == 0:
            return found
    return pytest.skip(f"Python {version} is not installed")


def environment(folder, *requirements, version=PYTHONS[0], resolution="highest"):
    run(*UV, "venv", "--python", interpreter(version), folder / "venv", cwd=folder)
    programs = folder / "venv/bin"
    run(*UV, "pip", "install", "--python", programs / "python", "--resolution", resolution, *requirements, cwd=folder)
    return programs


def lowest(*extras):
    """`lowest-direct` holds only what is named on the command line to its lower bound."""
    return [*PROJECT["dependencies"], *(name for extra in extras for name in PROJECT["optional-dependencies"][extra])]


@pytest.fixture(scope="session")
def clone(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clone")
    run("git", "clone", "--quiet", ROOT, folder, cwd=folder)
    return folder


@pytest.fixture(scope="session")
def wheel(clone, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    run(*UV, "build", "--out-dir", folder, clone, cwd=folder)
    (built,) = folder.glob("*.whl")
    return built


def test_the_wheel_is_one_typed_package_with_its_data(wheel):
    names = zipfile.ZipFile(wheel).namelist()
    assert {name.split("/")[0] for name in names} == {"batonpass", f"batonpass-{PROJECT['version']}.dist-info"}
    assert {"batonpass/py.typed", "batonpass/harness/reports/page.html"} <= set(names)
    shipped = {Path(name).name for name in names if name.endswith(".scenario.yaml")}
    assert shipped == {path.name for path in (ROOT / "harness/scenarios").glob("*.yaml")}


@pytest.mark.parametrize("resolution", ["lowest-direct", "highest"])
@pytest.mark.parametrize("version", PYTHONS)
def test_the_wheel_runs_the_demo_and_the_scenarios(wheel, tmp_path, version, resolution):
    programs = environment(tmp_path, f"{wheel}[testing]", *lowest("testing"), version=version, resolution=resolution)
    assert "batches done: 2 of 2" in run(programs / "batonpass", "demo", cwd=tmp_path).stdout
    assert ", 0 failed" in run(programs / "batonpass", "scenarios", cwd=tmp_path).stdout


def test_the_wheel_alone_gives_the_plugins_and_their_hook(wheel, tmp_path, monkeypatch):
    programs = environment(tmp_path, wheel)
    monkeypatch.setenv("BATONPASS_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("BATONPASS_RESIDENT", "off")
    run(programs / "batonpass", "install", "claude", "--plugin", cwd=tmp_path)
    for name in (".claude-plugin/marketplace.json", "plugins/claude/hooks/hooks.json"):
        assert (tmp_path / "state/marketplace" / name).read_text() == (ROOT / name).read_text()
    prompt = b'{"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": "/marathon add the greeting"}'
    hook = [programs / "batonpass-hook", "claude", "plugin"]
    assert b"marathon_plan" in subprocess.run(hook, input=prompt, cwd=tmp_path, capture_output=True).stdout


@pytest.mark.parametrize("version", PYTHONS)
def test_pip_installs_it_from_a_git_url(clone, tmp_path, version):
    programs = environment(tmp_path, "pip", version=version)
    run(programs / "pip", "install", "--quiet", "--no-compile", f"git+{clone.as_uri()}", cwd=tmp_path)
    assert "batches done: 2 of 2" in run(programs / "batonpass", "demo", cwd=tmp_path).stdout
    assert "E010" in run(programs / "batonpass", "demo", "--long", cwd=tmp_path).stdout


@pytest.mark.parametrize("extra", PROJECT["optional-dependencies"])
def test_an_extra_installs_alone_at_its_lowest_versions(wheel, tmp_path, extra):
    programs = environment(
        tmp_path, f"{wheel}[{extra}]", *PROJECT["optional-dependencies"][extra], resolution="lowest-direct"
    )
    run(programs / "python", "-c", f"import {EXTRA_MODULES[extra]}", cwd=tmp_path)


def test_a_missing_extra_is_named(wheel, tmp_path):
    programs = environment(tmp_path, wheel)
    uses = {extra: f"import {module}" for extra, module in EXTRA_MODULES.items()}
    uses["postgres"] = "import batonpass; batonpass.Engine(store='postgresql://127.0.0.1:1/none')"
    for extra, code in uses.items():
        assert f"batonpass[{extra}]" in run(programs / "python", "-c", code, cwd=tmp_path, check=False).stderr
    refused = run(programs / "batonpass", "scenarios", cwd=tmp_path, check=False)
    assert refused.returncode == 2 and "batonpass[testing]" in refused.stderr and "Traceback" not in refused.stderr
