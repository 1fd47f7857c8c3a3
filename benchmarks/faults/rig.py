"""The folders of one run, and what its parts agree on."""

from pathlib import Path
from typing import Any

from batonpass.engine.store import Scope

LEDGER = ".batonpass/ledger.json"
PATIENCE_SECONDS = 120
Json = dict[str, Any]


class Rig:
    def __init__(self, folder: Path) -> None:
        self.workspace, self.acks, self.prompts = (folder / name for name in ("工作 区", "acks", "prompts"))
        for each in (self.workspace, self.acks, self.prompts):
            each.mkdir(parents=True)
        self.store_path, self.last_call = folder / "store.sqlite3", folder / "last-call"
        self.scope = Scope("", self.workspace.resolve().as_posix())
