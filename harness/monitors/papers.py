"""Invariant 7: package and entry agree, and an acknowledged ledger write survives."""

import json
import posixpath
import re
from typing import Self

from attrs import frozen

from batonpass.harness.monitors.seen import Seen, require
from batonpass.harness.monitors.status import (
    Status,
)

_TIME = re.compile(r"\d{4}-\d\d-\d\d \d\d:\d\d")
_QUESTION = re.compile("Ask the user: |请问用户：")


@frozen
class Entries:
    def after(self, seen: Seen) -> Self:
        for line, then, now in seen.lines:
            if now.get("md5") not in (None, then.get("md5")) and not seen.truth.disk_fails:
                path = now["package"]
                require(7, seen.workspace.digest(path) == now["md5"], f"the package of “{line}” is not what was frozen")
                facts = [f"{seen.workspace.root}/{path}", now["next"], *_TIME.findall(seen.text_of(path))[:1]]
                others = [
                    seen.text_of(each)
                    for each in seen.workspace.glob(posixpath.dirname(path), "*_*.md")
                    if each != path
                ]
                agrees = any(all(fact in text for fact in facts) for text in others)
                require(7, agrees, f"no entry file agrees with the package of “{line}”")
        return self


@frozen
class Ledger:
    path: str = ".batonpass/ledger.json"

    def after(self, seen: Seen) -> Self:
        then, now = _open_items(seen.before), _open_items(seen.after)
        if then is None or now is None:
            return self
        opened = {seen.decision.result["id"]} if seen.acted == "longhorizon_open" else set()
        closed = {seen.args["id"]} if seen.acted == "longhorizon_close" else set()
        # The engine opens items of its own, for questions that nobody is there to answer.
        require(7, (then | opened) - closed - _answered(seen) <= now, "an open item has gone from the ledger")
        require(7, not closed & now, "an item that was closed is still open")
        if (opened or closed) and not seen.truth.disk_fails:
            items = json.loads(seen.text_of(self.path) or "{}").get("items", ())
            on_file = {item["id"] for item in items if not item.get("closedAt")}
            require(7, now == on_file, "the ledger's file lacks a write")
        return self


def _answered(seen: Seen) -> set[str]:
    """The items that quote a question, where a human has just replied or approved a call, or the work has ended."""
    if not (seen.truth.says or seen.type == "tool_result" or seen.acted == "marathon_finish"):
        return set()
    return {entry["id"] for entry in seen.before["ledger"]["entries"] if _QUESTION.match(entry.get("next", ""))}


def _open_items(status: Status) -> set[str] | None:
    ledger = status.get("ledger")
    return None if not ledger or ledger["error"] else {entry["id"] for entry in ledger["entries"]}
