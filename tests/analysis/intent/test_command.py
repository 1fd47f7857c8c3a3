import tomllib

import pytest

from batonpass.analysis.intent import Control, Intent, Reply, read_message, task_in
from batonpass.hosts.clients import command

EXPANDED = tomllib.loads(command.gemini_files()["commands/marathon.toml"])["prompt"].replace("{{args}}", "{}")
FORMS = [
    "/marathon {}",
    "/batonpass:marathon {}",
    "/Marathon: {}",
    "／marathon\n{}",
    "$marathon {}",
    "$batonpass:marathon {}",
    "[$marathon](/home/a/.agents/skills/marathon/SKILL.md) {}",
    EXPANDED,
    EXPANDED.replace("\n", "\r\n"),
]


@pytest.mark.parametrize("form", FORMS)
def test_only_the_task_is_read(form):
    task = "把导入器迁到新表\n范围：src\n约束：不要改 docs"
    assert task_in(form.format(task)) == task
    assert read_message(form.format(task)) == Intent(
        Reply.ADJUST, trigger=True, language="zh", scope=("src",), constraints=("不要改 docs",)
    )
    assert read_message(form.format("")) == Intent(trigger=True, bare=True)


@pytest.mark.parametrize(
    "text",
    [
        "/marathons fix it",
        "/marathon/notes.md is out of date",
        "/marathon.py fails",
        "what does /marathon do?",
        "what does $marathon do?",
        "don't use $marathon",
        "why is it called $marathon",
        "`/marathon fix it`",
        "$marathon_dir is empty",
        f"Proofread this file:\n```\n{EXPANDED}```",
    ],
)
def test_a_mention_starts_nothing(text):
    assert not read_message(text).trigger


@pytest.mark.parametrize(
    "text",
    [
        "Use $marathon to port the importer",
        "Port the importer. $marathon",
        "/marathon迁移导入器",
        "/marathon stop the leak",
    ],
)
def test_other_ways_to_give_a_task(text):
    intent = read_message(text)
    assert intent.trigger and not intent.bare and intent.control is None


@pytest.mark.parametrize(
    ("words", "control"),
    [("pause", Control.PAUSE), ("终止", Control.TERMINATE), ("resume", Control.RESUME_MARATHON)],
)
def test_the_command_also_steers(words, control):
    intent = read_message(f"/marathon {words}")
    assert (intent.control, intent.trigger) == (control, False)
