"""Recorded tool calls that are actions: batonpass's own, and those that the policy says stand for one."""

from collections.abc import Mapping
from typing import Any

from batonpass.analysis.shell import classify
from batonpass.engine.inputs import json_schema
from batonpass.engine.verdicts import Decision
from batonpass.harness.check.host import ReplayHost
from batonpass.harness.check.workspace import ITEM_ID, RecordedFiles
from batonpass.hosts import all_hosts
from batonpass.hosts.clients.common import Action, mapping, string, unpacked
from batonpass.machines.events import Call

# Other programs have tools of these names too.
_COMMON_NAMES = ("status", "ask_user")


class Actions:
    def __init__(self, host: ReplayHost, files: RecordedFiles) -> None:
        self._host, self._files = host, files

    def own(self, call: Call, payload: Mapping[str, Any]) -> Action | None:
        """The action that the call takes, through the MCP server, a framework's tools or `batonpass act`."""
        known = self._host.replay.book.actions
        if call.tool == "other":
            tool, given = payload["name"], payload.get("input")
            bare = (tool, dict(mapping(given))) if tool in known and tool not in _COMMON_NAMES else None
            return next(filter(None, (host.dialect.action_of(tool, given) for host in all_hosts())), bare)
        if call.tool == "shell" and [part.words[:2] for part in call.command.parts] == [("batonpass", "act")]:
            # Parse it again: the words in `call.command` are clipped.
            words = classify(payload["command"], self._host.replay.book.place).parts[0].words
            name = next((word for word in words if word in known), None)
            return (name, dict(unpacked(next((word for word in words if word.startswith("{")), "")))) if name else None
        return None

    def stood_in_for(self, call: Call, payload: Mapping[str, Any]) -> str | None:
        stand_ins = self._host.replay.checked.stand_ins if call.tool == "other" else ()
        return next((each.action for each in stand_ins if each.matches(payload["name"], payload.get("input"))), None)

    def take_known_arguments(self, name: str, given: object, call: str) -> None:
        fields = json_schema(self._host.replay.book.actions[name])["properties"]
        self.take(name, {field: value for field, value in mapping(given).items() if field in fields}, call)

    def take(self, name: str, arguments: Any, call: str | None, *, enforce: bool = False, output: str = "") -> Decision:
        """Sends the action, and maps recorded ledger ids to those that the replay gives."""
        host, files = self._host, self._files
        recorded = str(mapping(arguments).get("id") or "")
        if name == "longhorizon_open" and recorded:
            arguments = {field: value for field, value in arguments.items() if field != "id"}
        elif name in ("longhorizon_update", "longhorizon_close") and recorded:
            if (item := self._item_known_as(recorded)) is None:
                host.scorecard.uncheckable.add("ledger.item")  # It may have been opened before the recording began.
                return Decision()
            arguments = {**arguments, "id": item}
        if name == "handoff_write" and not host.session.messages:
            host.suspend("handoff.goal")
        elif name == "marathon_plan":
            host.suspended.discard("marathon")
        elif name == "progress_restore" and host.states.get("reset") != "restoring" and not self._was_saved(arguments):
            host.scorecard.uncheckable.add("reset.restore-first")
            return Decision()
        decision = host.act(name, arguments, enforce=enforce, call=call)
        if name == "handoff_write" and host.takes_actions:
            files.fingerprints.pop(host.session.line, None)
            files.saw_md5(host.session.line, output)
        elif name == "progress_write" and (path := decision.result.get("path")):
            files.saved.append(path)
        elif name == "longhorizon_open" and (opened := decision.result.get("id")):
            if known_as := recorded or next(iter(ITEM_ID.findall(output)), ""):
                files.items[known_as] = opened
            else:
                files.unnamed_items.append(opened)
        return decision

    def _was_saved(self, arguments: object) -> bool:
        """The task that a restore names may have its PROGRESS file from before the recording."""
        names = [string(mapping(arguments), field) for field in ("change", "task")]
        return not any(names) or any(all(name in path for name in names) for path in self._files.saved)

    def _item_known_as(self, recorded: str) -> str | None:
        files = self._files
        if recorded not in files.items and files.unnamed_items:
            place = files.unnamed_items.index(recorded) if recorded in files.unnamed_items else 0
            files.items[recorded] = files.unnamed_items.pop(place)
        return files.items.get(recorded)
