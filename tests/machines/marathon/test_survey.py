"""The comparison of the workspace with how it was at the confirmation, whatever its size."""

import os

import pytest

from batonpass.runtime.workspaces import listing
from support.world import FILES, asked


@pytest.fixture(params=["no git", "untracked"])
def large(make_world, request):
    world = make_world(machines=["marathon"], git=request.param == "untracked")
    for number in range(300):
        world.put(f"data/{number}.txt", f"{number:05}")
    return world


def finish(agent):
    agent.batch(1)
    return agent.act("marathon_finish")


def test_the_journal_holds_only_differences(large):
    agent = large.agent().marathon(1)
    large.put("data/7.txt", "changed")
    assert "confirmed: data/7.txt. " in finish(agent).to_user
    site = large.engine._parts.context
    listings = [entry for entry in site.store.journal(site.scope) if "data/299.txt" in entry.body.text]
    assert len(listings) == large.has(".git")
    agent.user("terminate")
    assert not site.read(lambda rows: rows.keys("site/listing") + rows.keys("survey/"))


def test_a_file_that_is_only_touched_has_not_changed(large):
    agent = large.agent().marathon(1)
    agent.batch(1)
    for path in ("data/7.txt", "README.md", "src/step1.py"):
        large.put(path, large.get(path)), os.utime(large.root / path, (5, 5))
    assert agent.act("marathon_finish").allowed


@pytest.mark.parametrize("settled_ns", [0, listing.SETTLED_NS])
def test_a_change_that_keeps_size_and_time_is_seen(large, monkeypatch, settled_ns):
    monkeypatch.setattr(listing, "SETTLED_NS", settled_ns)
    os.utime(large.root / "data/7.txt", (5, 5))
    agent = large.agent().marathon(1)
    agent.batch(1), large.put("data/7.txt", "other"), os.utime(large.root / "data/7.txt", (5, 5))
    assert asked(agent.act("marathon_finish"), "marathon.gates")


def test_files_that_there_was_no_time_to_read_go_by_size_and_time(large, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(listing, "READ_SECONDS", -1)
        agent = large.agent().marathon(1)
    large.put("README.md", FILES["README.md"] * 2)
    assert "confirmed: README.md. " in finish(agent).to_user


def test_unchanged_files_are_not_read_again(large, monkeypatch):
    monkeypatch.setattr(listing, "SETTLED_NS", 0)
    agent, read = large.agent().marathon(1), []
    monkeypatch.setattr(listing, "_blob_id", lambda path, _: read.append(os.path.basename(path)) or "new")
    assert finish(agent).allowed and "step1.py" in read and "7.txt" not in read


def test_a_folder_that_cannot_be_listed_in_time_starts_and_says_so(large, monkeypatch):
    monkeypatch.setattr(listing, "LIST_SECONDS", -1)
    assert "could not be compared" in finish(large.agent().marathon(1)).to_user


@pytest.mark.parametrize("changed_since", [False, True])
def test_an_approved_change_outside_the_scope_is_no_stray(large, changed_since):
    agent = large.agent().marathon(1)
    agent.shell("rm README.md", host_approves=True, effect=(large.root / "README.md").unlink)
    if changed_since:
        large.put("README.md", "by a script\n")
    assert asked(finish(agent), "marathon.gates") == changed_since
