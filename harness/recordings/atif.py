"""The Agent Trajectory Interchange Format, by itself or under the key `trajectory`."""

import re
from collections.abc import Iterator

from batonpass.harness.recordings.guessing import guessed
from batonpass.harness.recordings.reader import Event, Reader, Row, content_text, rows_in, unpacked
from batonpass.harness.recordings.tools import HARMLESS, call_fields
from batonpass.runtime.dialects.common import Fields, count, mapping, string
from batonpass.runtime.dialects.outcomes import Outcome, exited, unfinished

_ENDINGS = ("finish", "mark_task_complete", "submit")
_EXIT_CODE = re.compile(
    r'(?:^Exit code:? |^Process exited with code |<returncode>|"(?:returncode|exit_code)": ?)(-?\d{1,9})', re.MULTILINE
)


class Atif(Reader):
    format = "atif"
    tools = HARMLESS
    row_is_a_run = True

    @staticmethod
    def recognises(row: Row) -> bool:
        return string(_trajectory(row), "schema_version").upper().startswith("ATIF")

    def read(self, row: Row) -> Iterator[Event]:
        trajectory = _trajectory(row)
        self.session = string(trajectory, "session_id") or self.session
        self.see_root(string(mapping(mapping(trajectory.get("agent")).get("extra")), "cwd"))
        stopped = False
        for number, step in enumerate(rows_in(trajectory.get("steps")), 1):
            self.see_time(step.get("timestamp"))
            text = content_text(step.get("message"))
            match step.get("source"):
                case "agent":
                    yield from self._act(number, step, text)
                    stopped = all(call.get("function_name") in _ENDINGS for call in rows_in(step.get("tool_calls")))
                case "user":
                    yield from [self.event("stop")] * stopped
                    yield from self.heard(text)
                    stopped = False
                case source if source != "system":
                    self.skip(source)
        yield from [self.event("stop")] * stopped

    def _act(self, number: int, step: Row, text: str) -> Iterator[Event]:
        yield from self.used(count(mapping(step.get("metrics")), "prompt_tokens"))
        yield from self.said(text)
        results = rows_in(mapping(step.get("observation")).get("results"))
        calls = rows_in(step.get("tool_calls"))
        by_call = {string(result, "source_call_id"): result for result in results}
        # One screen of a terminal may answer several calls, and then tells nothing certain of any.
        shared = len(results) < len(calls)
        for place, call in enumerate(calls):
            name = string(call, "tool_call_id") or f"{number}.{place}"
            fields = call_fields(string(call, "function_name"), unpacked(call.get("arguments")))
            yield self.called(name, fields)
            if shared:
                yield self.returned(name, Outcome(True, "") if results else unfinished(""))
            else:
                yield self.returned(name, _outcome(fields, by_call.get(name) or results[place]))


def _trajectory(row: Row) -> Row:
    return mapping(row.get("trajectory")) or row


def _outcome(call: Fields, result: Row) -> Outcome:
    text = content_text(result.get("content"))
    status = _EXIT_CODE.search(text[:200]) if call["kind"] == "shell" else None
    return exited(int(status[1]), text) if status else guessed(call, text)
