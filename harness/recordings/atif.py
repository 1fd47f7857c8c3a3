"""The Agent Trajectory Interchange Format, by itself or under the key `trajectory`."""

import re
from collections.abc import Iterator

from batonpass.harness.recordings.reader import Event, Reader, Row
from batonpass.harness.recordings.tools import DIALECTS, HARMLESS, call_fields, guessed
from batonpass.hosts.clients.common import (
    Fields,
    Outcome,
    content_text,
    count,
    exited,
    mapping,
    objects_in,
    string,
    unfinished,
    unpacked,
)

_REFERENCES = "subagent_trajectory_ref"
_ENDINGS = ("finish", "mark_task_complete", "submit")
_EXIT_TRAILER = re.compile(
    r"^\[(?:Command finished with|The command completed with) exit code (\d{1,9})\.?\]", re.MULTILINE
)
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
        yield from self._steps(trajectory, "")

    def _steps(self, trajectory: Row, agent: str) -> Iterator[Event]:
        """A subagent's steps follow the step that refers to it, or else the last one."""
        embedded = objects_in(trajectory.get("subagent_trajectories"))
        waiting = dict(enumerate(embedded, 1))
        places = {string(each, "trajectory_id"): place for place, each in waiting.items()}
        stopped = False
        for number, step in enumerate(objects_in(trajectory.get("steps")), 1):
            self.agent = agent or ("sidechain" if mapping(step.get("extra")).get("is_sidechain") else "")
            self.see_time(step.get("timestamp"))
            text = content_text(step.get("message"))
            match step.get("source"):
                case "agent":
                    yield from self._act(number, step, text)
                    ends = all(call.get("function_name") in _ENDINGS for call in objects_in(step.get("tool_calls")))
                    stopped = stopped if self.agent else ends
                case "user":
                    if stopped and not self.agent:
                        yield self.event("stop")
                        stopped = False
                    yield from self.heard(text, human=not any(each.is_host_notice(text) for each in DIALECTS))
                case source if source != "system":
                    self.skip(source, step)
            for reference in (each for result in _results(step) for each in objects_in(result.get(_REFERENCES))):
                if (place := places.get(string(reference, "trajectory_id"))) is None:
                    self.skip("a subagent in another file", reference)
                elif place in waiting:
                    yield from self._steps(waiting.pop(place), f"{agent}sub{place}.")
        for place, subagent in waiting.items():
            yield from self._steps(subagent, f"{agent}sub{place}.")
        self.agent = agent
        yield from [self.event("stop")] * stopped

    def _act(self, number: int, step: Row, text: str) -> Iterator[Event]:
        yield from self.used(count(mapping(step.get("metrics")), "prompt_tokens"))
        yield from self.said(text)
        results, calls = _results(step), objects_in(step.get("tool_calls"))
        if not calls and any(result.get("content") for result in results):
            self.skip("an observation without a call", step)
        by_call = {string(result, "source_call_id"): result for result in results}
        for place, call in enumerate(calls):
            name, tool = string(call, "tool_call_id") or f"{number}.{place}", string(call, "function_name")
            if not tool:
                self.skip("a call without a function_name", step)
                continue
            fields = call_fields(tool, unpacked(call.get("arguments")))
            yield self.called(self.agent + name, fields)
            if result := by_call.get(name) or (results[place] if len(results) >= len(calls) else None):
                yield self.returned(self.agent + name, _outcome(fields, result))
            else:  # One screen of a terminal may answer several calls, and then tells nothing certain of any.
                yield self.returned(self.agent + name, Outcome(True) if "" in by_call else unfinished(""))


def _results(step: Row) -> list[Row]:
    return objects_in(mapping(step.get("observation")).get("results"))


def _trajectory(row: Row) -> Row:
    return mapping(row.get("trajectory")) or row


def _outcome(call: Fields, result: Row) -> Outcome:
    text = content_text(result.get("content"))
    is_error = mapping(result.get("extra")).get("tool_result_is_error")
    status = call["kind"] == "shell" and (_EXIT_CODE.search(text[:200]) or _EXIT_TRAILER.search(text[-400:]))
    if status and is_error is not False:
        return exited(int(status[1]), text)
    if isinstance(is_error, bool):
        return Outcome(False, text) if is_error else exited(0, text)
    return guessed(call, text)
