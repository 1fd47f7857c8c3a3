import threading
from concurrent.futures import ThreadPoolExecutor

from batonpass.hosts import workspaces
from batonpass.runtime.policies import trust_workspace


def test_an_engine_is_kept_until_its_policy_is_trusted(project):
    (project / "batonpass.toml").write_text("auto_handoff = true")
    kept = workspaces.Engines()
    first = kept[str(project)]
    assert kept[str(project)] is first and not first.policy.auto_handoff
    trust_workspace(project)
    assert kept[str(project)].policy.auto_handoff


def test_a_workspace_that_is_slow_to_open_holds_up_no_other(monkeypatch):
    entered, release = threading.Event(), threading.Event()

    def opening(workspace, _store):
        if workspace == "/slow":
            entered.set()
            assert release.wait(30)
        return workspace

    monkeypatch.setattr(workspaces, "engine_for_clients", opening)
    kept = workspaces.Engines()
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(kept.__getitem__, "/slow")
        assert entered.wait(30) and kept["/quick"] == "/quick"
        release.set()
        assert slow.result() == "/slow"
