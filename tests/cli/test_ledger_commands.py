import json

from support.ledgers import LEDGER, filed, listing, opened


def test_people_and_agents_keep_one_ledger(cli, project):
    agents = opened(project.agent(), "From an agent")
    reply = cli("ledger", "open", "By hand", "--next", "make", "--ref", "a", "--ref", "b", "--format", "json")
    ours = json.loads(reply.stdout)["result"]["id"]
    assert filed(project, "refs") == [[], ["a", "b"]]
    cli("ledger", "update", ours, "--kind", "waiting", "--blocked-by", "review", "--ref", "")
    assert filed(project, "refs") == [[], []]
    text = cli("ledger", "list", "--kind", "waiting").stdout
    assert "open 2" in text and f"{ours}  waiting  By hand" in text and "review" in text and agents not in text
    assert f"Closed {agents}" in cli("ledger", "close", agents, "Merged").stdout
    assert listing(project.agent("reader")) == ["By hand"]
    assert "terminal" not in [session["id"] for session in project.engine.status()["sessions"]]


def test_a_refusal_says_why_in_a_persons_terms(cli):
    cli("ledger", "open", "Export", "--next", "make")
    duplicate = cli("ledger", "open", "Export", "--next", "make", status=1).stderr
    assert "already open" in duplicate and "longhorizon" not in duplicate
    assert "no item" in cli("ledger", "close", "lh-00000000", "Done", status=1).stderr
    assert "Give --next" in cli("ledger", "update", "lh-00000000", status=2).stderr


def test_an_unreadable_ledger_is_not_an_empty_one(cli, project):
    project.put(LEDGER, '{\n"items": 3}')
    listed = cli("ledger", "list", status=2)
    assert "line 2" in listed.stderr and not listed.stdout
    assert "unreadable" in cli("ledger", "open", "Export", "--next", "make", status=1).stderr
