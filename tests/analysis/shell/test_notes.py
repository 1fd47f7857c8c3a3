import pytest

from batonpass.analysis.paths import Place, is_client_note
from batonpass.analysis.shell import CallClass, classify

PLACES = [Place("/w", home="/home/me"), Place("/w"), Place("C:/w", home="C:/Users/Me")]
NOTES = """
    .claude/plans/calm-river.md .claude/projects/-w/memory .claude/projects/-w/memory/MEMORY.md .codex/memories/style.md
    .claude/projects/-w/memory/topics/config.md .gemini/tmp/w/12ab/plans/a.md .gemini/tmp/w/memory/MEMORY.md
"""
OTHERS = """
    .claude .claude/settings.json .claude/CLAUDE.md .claude/commands/a.md .claude/skills/a/SKILL.md .claude/hooks/a.sh
    .claude/plans/../settings.json .claude/plans/run.sh .claude/projects/-w/1.jsonl .claude/projects/-w .claude/*
    .codex/AGENTS.md .codex/config.toml .codex/memories/skills/a/notes.md .gemini/GEMINI.md .gemini/tmp/w/chats/a.json
    .claude/plans-old/a.md .claude/projects/-w/memory/CLAUDE.md plans/a.md
"""


@pytest.mark.parametrize("place", PLACES)
def test_only_plans_and_memories_are_notes(place):
    found = [path for path in (NOTES + OTHERS).split() if is_client_note(place.locate(f"~/{path}"), place)]
    assert found == NOTES.split()
    assert not any(is_client_note(path, place) for path in (".claude/plans/a.md", "CLAUDE.md", ".", ""))


def test_a_link_out_of_the_notes_is_none():
    place = Place("/w", home="/h", resolve=lambda path: path.replace("/h/.claude/plans/a.md", "/h/.bashrc"))
    assert not is_client_note(place.locate("~/.claude/plans/a.md"), place)


@pytest.mark.parametrize("place", PLACES)
def test_writing_a_note_changes_no_global_setting(place):
    assert classify("echo x >> ~/.codex/memories/a.md", place).kind is CallClass.WRITE
    assert classify("echo x >> ~/.codex/config.toml", place).kind is CallClass.RISKY
