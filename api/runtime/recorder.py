"""Writes an engine's events to a folder, in the form that `batonpass check` reads."""

import json
import os
from collections.abc import Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from batonpass.analysis.secrets import mask_data
from batonpass.engine.events import Envelope
from batonpass.engine.log import logger
from batonpass.engine.text import digest
from batonpass.engine.verdicts import Decision
from batonpass.runtime.assembly import Assembly
from batonpass.runtime.home import PathName


class Recorder:
    def __init__(self, folder: PathName) -> None:
        self._folder = Path(folder).absolute()
        self.guarded = (self._folder.as_posix(),)

    def add(self, parts: Assembly, envelope: Envelope, event: Mapping[str, Any], decision: Decision) -> None:
        scope, at = parts.context.scope, datetime.fromtimestamp(envelope.at, UTC).isoformat()
        try:
            row = json.dumps({**mask_data(dict(event)), "at": at, "workspace": scope.workspace}, default=str)
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            path = self._folder / f"{digest(*scope, envelope.session)}.jsonl"
            with open(path, "ab", 0, opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                file.write(f"{row}\n".encode())
        except Exception as error:
            logger(session=envelope.session).alert(f"batonpass could not record an event: {error}")


def as_recorder(record: PathName | Recorder | None) -> Recorder | None:
    return record if record is None or isinstance(record, Recorder) else Recorder(record)
