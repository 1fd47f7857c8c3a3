"""The user sees what they approve; what outlasts the question is masked. All secrets are made up."""

import pytest

SECRET = "MadeUp9Pass"


def test_the_approval_shows_the_call_as_it_was_typed(folder):
    command = f"mysql -uroot -p{SECRET} -e 'DROP TABLE orders'"
    assert command in folder.agent().marathon().shell(command).to_user


def test_a_notice_is_masked(folder):
    folder.agent().baton()
    successor = folder.agent().boot(folder.launches(after_minutes=6)[0]["prompt"])
    successor.act("ask_user", question=f"Is DB_PASS={SECRET} right?")
    notice = folder.engine.status()["inbox"][-1]["text"]
    assert "Is DB_PASS=" in notice and SECRET not in notice


def test_a_lines_name_takes_no_password_from_the_goal(folder):
    agent = folder.agent().marathon(goal=f"DB_PASS={SECRET} fails", line="")
    assert agent.states["marathon"] == "running" and SECRET not in folder.engine.status()["lines"][0]["line"]
    assert not any(SECRET in path.name for path in folder.root.iterdir())


@pytest.mark.parametrize("option", ["--password", "--ftp-password"])
def test_a_password_is_not_taken_for_a_file_to_download(folder, option):
    asked = folder.agent().marathon().shell(f"wget {option} {SECRET} https://example.com/data.csv")
    assert "It changes data.csv," in asked.to_agent and SECRET not in asked.to_agent
