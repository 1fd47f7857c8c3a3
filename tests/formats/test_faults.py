"""What is said of a faulty package or PROGRESS file, and of which field."""

import pytest
from attrs import evolve

from batonpass.analysis.paths import Place
from batonpass.engine.text import Text
from batonpass.formats.faults import package_faults, package_faults_by_field, progress_faults, progress_faults_by_field
from batonpass.formats.package import Check, render_package
from batonpass.formats.progress import Excluded

HERE = Place("/work")
VAGUE = "The first next step must start with a program or name a path, unlike"


@pytest.mark.parametrize(
    ("change", "faults"),
    [
        (
            {"check": Check(" ", "")},
            [("check", "The check has no expected output."), ("check", "The check has no command.")],
        ),
        ({"check": Check("rm a", "1")}, [("check", "The check must only read, but this changes things: rm a")]),
        ({"next": ("go on", "make")}, [("next", f"{VAGUE} “go on”.")]),
        ({"next": ("go on" + "!" * 115,)}, [("next", f"{VAGUE} “go on{'!' * 115}”.")]),
        ({"next": ("go on" + "!" * 116,)}, [("next", f"{VAGUE} “go on{'!' * 55}…{'!' * 59}”.")]),
    ],
)
def test_of_a_package(package, change, faults):
    assert [(field, fault.en) for field, fault in package_faults_by_field(evolve(package, **change), HERE)] == faults


def test_the_size_is_that_of_the_longer_language_without_the_goal(package):
    size = max(len(render_package(package, language).replace(package.goal, "").encode()) for language in ("en", "zh"))
    assert package_faults(package, HERE, size) == []
    (fault,) = package_faults(package, HERE, size - 1)
    assert fault.en.startswith(f"The package has {size} bytes besides the goal, and the limit is {size - 1}:")


def test_an_empty_section_is_named_in_both_languages(progress):
    assert progress_faults(evolve(progress, goal=" ")) == [Text('The section "Goal" is empty.', "「目标」是空的。")]


@pytest.mark.parametrize(
    ("change", "field", "fault"),
    [
        ({"excluded": ()}, "excluded", "No approach is excluded, although 2 attempts failed."),
        (
            {"excluded": (Excluded(" ", "slow"),)},
            "excluded",
            "Excluded approach 1 needs a name and the reason it failed.",
        ),
        ({"hypothesis": "再分批提交"}, "hypothesis", "The hypothesis repeats excluded approach 2: 分批提交"),
    ],
)
def test_of_a_progress_file(progress, change, field, fault):
    assert [(name, text.en) for name, text in progress_faults_by_field(evolve(progress, **change))] == [(field, fault)]
