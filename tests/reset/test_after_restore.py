from batonpass.machines.documents.progress import Excluded
from batonpass.machines.reset.messages import numbered
from batonpass.machines.reset.state import Exclusion
from support.loops import E010, ERROR, fail, restore, restored, save, saved, stuck
from support.world import World, denied, quiet, rules


def test_an_error_that_only_the_agent_listed_counts_when_it_comes_back(world):
    agent = stuck(world)
    save(agent, excluded=[{"approach": "Read it as UTF-16", "reason": "TypeError: bad codec"}])
    agent.compact()
    restore(agent)
    assert agent.write("src/util.py").allowed and fail(agent, error="TypeError: bad codec").allowed
    assert denied(agent.write("docs/notes.md"), E010)


def test_a_restore_that_only_warns_does_so_until_it_is_made(tmp_path):
    agent = saved(World(tmp_path, git=False, policy={"rules": {"reset.restore-first": "warn"}}))
    assert quiet(agent.read())
    agent.compact()
    early = agent.read()
    assert early.allowed and rules(early, "warn") == {"reset.restore-first"}
    assert restore(agent).allowed and quiet(agent.read())


def test_e010_names_its_code_and_the_error_once(world):
    refusal = fail(restored(world))
    [finding] = refusal.findings
    assert refusal.to_agent.count(finding.code) == 1 and finding.code not in finding.message
    assert refusal.to_agent.count(ERROR) == 1


def test_neighbours_on_the_excluded_list_share_their_error():
    entries = {n: Exclusion(Excluded(f"try {n}", reason)) for n, reason in enumerate("abbca", 1)}
    assert numbered(entries, "a").en.splitlines() == [
        "1. try 1",
        "These failed with: b",
        "2. try 2",
        "3. try 3",
        "4. try 4 → c",
        "5. try 5 → a",
    ]
