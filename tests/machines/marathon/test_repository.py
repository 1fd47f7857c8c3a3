"""What a marathon leaves in git's index, and who can read its archive."""

import stat

import pytest

from support.world import World


@pytest.mark.parametrize("folder", [".", "src"])
def test_terminating_unstages_the_batchs_changes_and_not_the_users(world, folder):
    world.put("src/util.py", "staged by the user\n")
    world.git("add", "src/util.py")
    world.engine.close()
    world.engine = type(world.engine)(world.root / folder, clock=lambda: world.now, **world.options)
    old, new = ("src/app.py", "src/main.py") if folder == "." else ("app.py", "main.py")
    agent = world.agent().marathon(scope=["."])
    assert agent.shell(f"git mv {old} {new}", effect=lambda: world.git("mv", "src/app.py", "src/main.py")).allowed
    agent.user("terminate")
    assert world.git("status", "--short") == "M  src/util.py"


def test_in_a_new_repository_ignored_files_are_no_strays(tmp_path):
    world = World(tmp_path / "new", git=False)
    world.git("init", "-q")
    world.put(".git/info/exclude", "README.md\ndocs\nsrc/app.py\nsrc/util.py\n")
    agent = world.agent().marathon(1)
    agent.batch(1)
    assert agent.act("marathon_finish").states["marathon"] == "done"


@pytest.mark.parametrize(("check", "private"), [("mysql -pMadeUp9Pass app", True), ("pytest", False)])
def test_an_archive_that_holds_a_password_is_the_users_alone(folder, check, private):
    folder.agent().marathon(acceptance=[{"text": "It works", "command": check}])
    (archive,) = folder.root.glob(".marathon-*.json")
    usual = stat.S_IMODE((folder.root / "README.md").stat().st_mode)
    assert stat.S_IMODE(archive.stat().st_mode) == (0o600 if private else usual)
