"""The lines of an OpenHands evaluation's `output.jsonl`, which hold a run each, in either version's events."""

from collections.abc import Iterator

from batonpass.harness.recordings.openhands import OpenHands
from batonpass.harness.recordings.openhands_sdk import OpenHandsSdk
from batonpass.harness.recordings.reader import Event, Row, rows_in


class OpenHandsOutput(OpenHandsSdk, OpenHands):
    row_is_a_run = True

    @staticmethod
    def recognises(row: Row) -> bool:
        return "trajectory" not in row and "history" in row and ("instance_id" in row or bool(_events(row)))

    def read(self, row: Row) -> Iterator[Event]:
        events = _events(row)
        if row["history"] and not events:
            self.skip("a history that is no list of events", row["history"])
        for event in events:
            yield from (OpenHandsSdk if "kind" in event else OpenHands).read(self, event)


def _events(row: Row) -> list[Row]:
    """Older versions give pairs of an action and its observation."""
    history = row["history"] if isinstance(row.get("history"), list) else []
    return [event for item in history for event in rows_in(item if isinstance(item, list) else [item])]
