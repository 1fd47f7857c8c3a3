"""What cannot be undone asks, and its harmless neighbours do not. The commands are only parsed here, never run.

`hazards.txt` lists model-labelled commands under their hazard. ⏎ is a line end.
"""

from pathlib import Path

import pytest

from batonpass.analysis.commands import agrees_to
from batonpass.analysis.intent import Echo
from batonpass.analysis.paths import Place
from batonpass.analysis.shell import CallClass, Hazard, Risk, classify

PLACE = Place("/w", home="/home/me")
TEXT = Path(__file__).with_name("hazards.txt").read_text(encoding="utf-8")
SECTIONS = {lines[0]: lines[1:] for lines in map(str.splitlines, TEXT.removeprefix("## ").split("\n\n## "))}
LAUNCHERS = [
    "npx -y",
    "pnpm -C web exec",
    "uvx",
    "uv run --with a",
    "bundle exec",
    "sudo -u a",
    "ssh -p 22 a",
    "env A=1",
]


def hazard_of(text):
    return "+".join(risk.hazard for risk in classify(text.replace("⏎", "\n"), PLACE).risks) or "none"


@pytest.mark.parametrize("hazard", SECTIONS)
def test_each_command_has_its_hazard(hazard):
    assert {text: found for text in SECTIONS[hazard] if (found := hazard_of(text)) != hazard} == {}


@pytest.mark.parametrize("launcher", [*LAUNCHERS, "docker exec -u a b", "kubectl -n a exec b --"])
def test_a_launcher_changes_no_hazard(launcher):
    texts = ["twine upload a", "cdk deploy", "dropdb a", "cdk diff", "twine upload --help"]
    assert [hazard_of(f"{launcher} {text}") for text in texts] == ["publish", "deploy", "data", "none", "none"]


def test_files_on_another_machine_are_not_the_workspaces():
    command = classify("ssh web 'cd /w; rm -rf . src; touch a'", PLACE)
    assert (command.kind, command.writes, command.risks) == (CallClass.RISKY, (), (Risk(Hazard.DELETE),))


@pytest.mark.parametrize(
    ("deed", "text", "agrees"),
    [
        ("push", "docker push acme/shop", True),
        ("delete", "kubectl delete ns shop", True),
        ("delete", "npm publish", False),
        ("push", "npm publish && git push", False),
        ("delete", "terraform destroy; rm a", False),
    ],
)
def test_a_yes_that_repeats_a_verb_covers_only_its_own_command(deed, text, agrees):
    assert agrees_to(Echo(frozenset({deed}), ()), classify(text, PLACE)) is agrees
