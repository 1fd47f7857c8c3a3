import time

import pytest

from batonpass.cli import watching


@pytest.fixture
def watch(project, cli, monkeypatch):
    """Each step happens between two polls; after the last comes Ctrl-C."""
    project.now = time.time() - 60

    def run(*steps):
        left = list(steps)

        def sleep(_):
            if not left:
                raise KeyboardInterrupt
            left.pop(0)()

        monkeypatch.setattr(watching, "sleep", sleep)
        return cli("status", "--watch").stdout

    return run


def test_it_follows_a_run_and_says_each_thing_once(project, watch):
    agent = project.agent().marathon(2)
    shown = watch(
        lambda: agent.batch(1),
        lambda: None,
        lambda: (agent.act("ask_user", question="Which key?\x1b[2J"), agent.stop()),
        lambda: agent.read(),
        lambda: agent.user("The id"),
        lambda: (agent.batch(2), agent.act("marathon_finish")),
    )
    parts = ["0 of 2", "write src/step1.py", "Which key?", "Waiting for your answer", '"The id"', "· Done ·"]
    places = [shown.index(part) for part in parts]
    assert places == sorted(places) and all(shown.count(part) == 1 for part in parts) and "\x1b" not in shown


def test_it_waits_for_work_to_begin_and_takes_up_its_language(project, watch):
    shown = watch(lambda: project.agent().planned(1, request="按长跑模式做：把文献去重做完"))
    assert "No marathon" in shown and "方案等你确认" in shown


def test_it_is_not_for_json(cli):
    assert "--watch" in cli("status", "--watch", "--format", "json", status=2).stderr
