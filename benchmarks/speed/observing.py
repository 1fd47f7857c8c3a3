"""What spans and recording add to an event: python benchmarks/speed/observing.py"""

import sys
import tempfile
from pathlib import Path

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from timing import interleaved, print_table
from workload import events

from batonpass import Engine

EVENTS = 6_000


def main(folder: Path) -> None:
    def sender(name, provider, **options):
        engine = Engine(None, store=folder / f"{name}.sqlite3", **options)

        def send(event):
            # A process has one provider, so the contenders take turns at it.
            sys.modules["opentelemetry.trace"] = trace if name != "plain" else None
            trace._TRACER_PROVIDER = provider
            return engine.send(event)

        return send

    steps = {
        "OpenTelemetry not imported": sender("plain", None),
        "imported, no provider": sender("imported", None),
        "the SDK's provider, no exporter": sender("traced", TracerProvider()),
        "recording": sender("recorded", None, record=folder / "runs"),
    }
    print_table("SQLite store", interleaved(steps, events(None), EVENTS))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
