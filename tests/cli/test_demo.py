import os
import shlex
import tempfile
from pathlib import Path

import pytest

from batonpass.harness.demo import project as scratch
from batonpass.harness.demo import script


@pytest.fixture
def temp(tmp_path, monkeypatch):
    folder = tmp_path / "a temp folder"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_short_story_goes_from_the_card_to_the_report_on_two_screens(cli, temp, language):
    text = cli("demo", "--language", language, env={"COLUMNS": "100"}).stdout
    card = {"en": "---Plan card---", "zh": "方案卡---"}[language]
    events = [
        "/marathon",
        card,
        "marathon.constraint",
        "marathon.evidence",
        "batonpass report",
        "+6 −0  shop/report.py",
    ]
    places = [text.index(event) for event in events]
    assert places == sorted(places) and len(text.splitlines()) <= 90
    assert ("Needs you" in text) == (language == "en")
    assert not any(any(place.iterdir()) for place in (temp, Path(os.environ["BATONPASS_HOME"])))


def test_the_long_story_is_told_in_order_and_leaves_nothing_behind(cli, temp, folder, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(folder / "the-users-own"))
    text = cli("demo", "--long").stdout
    events = ["marathon.unconfirmed", "Mini-Compact", "E010_repeatedFailurePattern", "one baton", "marathon_finish"]
    places = [text.index(event) for event in events]
    assert places == sorted(places) and "\x1b" not in text
    assert not any(any(place.iterdir()) for place in (temp, folder, Path(os.environ["BATONPASS_HOME"])))


def test_the_chinese_story_can_be_kept_and_looked_into(cli, temp):
    text = cli("demo", "--long", "--language", "zh", "--keep").stdout
    assert script.TITLES[-1].zh in text and "Next:" not in text
    setting, _, *arguments = shlex.split(text.splitlines()[-1])
    assert "reset.repeated-failure" in cli(*arguments, env=dict([setting.split("=", 1)])).stdout
    assert scratch.run(Path(arguments[-1]), script.TEST_ALL)[0] == 0


def test_the_demo_fails_if_the_engine_decides_otherwise(cli, temp, monkeypatch):
    monkeypatch.setattr("batonpass.machines.turn.Turn.observing", True)
    assert "marathon.constraint refuses this step" in cli("demo", status=2).stderr


def test_without_git_it_says_so(cli, temp):
    assert "git was not found" in cli("demo", status=2, env={"PATH": str(temp)}).stderr
