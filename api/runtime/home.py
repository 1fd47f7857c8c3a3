"""The user's own folders and configuration. Nothing here comes from a workspace."""

import os
from pathlib import Path
from typing import Any

from attrs import field

from batonpass.engine.decoding import MAX_DOCUMENT_BYTES, decode_text
from batonpass.engine.errors import InputError
from batonpass.engine.values import frozen

PathName = str | os.PathLike[str]
NO_LINE = "·"  # No line can have this name. A tick for it claims nothing, and shows that a starter is there.


@frozen
class UserConfig:
    store: str = ""
    notify: tuple[str, ...] = ()  # A program and its arguments; the notice comes on its standard input.
    launcher: str = ""  # The one that `worker` uses unless told otherwise.
    launchers: dict[str, tuple[str, ...]] = field(factory=dict)
    document_folders: tuple[str, ...] = ()  # Outside a workspace, where documents may go too.
    policy: dict[str, Any] = field(factory=dict)  # Under every workspace's own.


def state_folder() -> Path:
    if home := os.environ.get("BATONPASS_HOME"):
        return Path(home).expanduser().absolute()
    import platformdirs

    return platformdirs.user_state_path("batonpass", appauthor=False)


def config_file() -> Path:
    if os.environ.get("BATONPASS_HOME"):
        return state_folder() / "config.toml"
    import platformdirs

    return platformdirs.user_config_path("batonpass", appauthor=False) / "config.toml"


def read_toml(path: Path) -> dict[str, Any]:
    from batonpass.formats.policy import parse_policy

    return parse_policy(read_text(path), str(path))


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    return decode_text(data, str(path))


def user_config() -> UserConfig:
    path = config_file()
    if not os.path.exists(path):
        return UserConfig()
    from batonpass.engine.inputs import structure

    settings = read_toml(path)
    try:
        return structure(settings, UserConfig)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def default_store(config: UserConfig | None = None) -> str:
    return (config or user_config()).store or str(state_folder() / "store.sqlite3")


def find_workspace(given: PathName | None, start: PathName | None = None) -> str:
    """The given folder, else the root of the git worktree around `start`, else `start` itself."""
    folder = Path(os.path.realpath(Path(given or start or ".").expanduser()))
    if not folder.is_dir():
        raise InputError(f"the workspace {folder} is not a folder")
    if not given:
        folder = next((above for above in (folder, *folder.parents) if os.path.exists(above / ".git")), folder)
    return folder.as_posix()
