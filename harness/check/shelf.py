"""What the agents of one workspace keep outside the engine: their own documents, ids and scheduled sessions."""

import re

from attrs import define, field

ITEM_ID = re.compile(r"\blh-[0-9a-f]{8}\b")
MD5 = re.compile(r"(?<![0-9A-Za-z])[0-9a-fA-F]{32}(?![0-9A-Za-z])")


@define
class Scheduled:
    """A baton that was handed to a host's scheduler."""

    line: str
    prompt: str
    session: str
    live: bool = True


@define
class RecordedFiles:
    texts: dict[str, str | None] = field(factory=dict)  # None for a document whose text is unknown.
    packages: dict[str, str] = field(factory=dict)  # The line of each package file.
    tasks: dict[str, dict[str, str]] = field(factory=dict)  # The ids of each PROGRESS file, by its name.
    saved: list[str] = field(factory=list)  # The PROGRESS files that the replay has written.
    items: dict[str, str] = field(factory=dict)  # A ledger item's recorded id, and its id in the replay.
    unnamed_items: list[str] = field(factory=list)  # Those whose recorded id has not been seen.
    scheduled: list[Scheduled] = field(factory=list)
    fingerprints: dict[str, set[str]] = field(factory=dict)  # What the md5 of each line's package may be.

    def with_recorded_ids(self, text: str) -> str:
        return ITEM_ID.sub(lambda ours: next((k for k, v in self.items.items() if v == ours[0]), ours[0]), text)

    def saw_md5(self, line: str, output: str) -> None:
        self.fingerprints.setdefault(line, set()).update(found.lower() for found in MD5.findall(output[:2_000]))
