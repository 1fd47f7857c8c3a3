"""Shows each decision as an OpenTelemetry span, if the application has set a tracer provider."""

import sys
from collections.abc import Mapping
from typing import Any

from batonpass.engine.events import Envelope
from batonpass.engine.verdicts import Decision
from batonpass.runtime.assembly import Assembly


def submit_in_span(parts: Assembly, envelope: Envelope, event: Mapping[str, Any]) -> Decision:
    # An application that has set a provider has imported the library already.
    trace = sys.modules.get("opentelemetry.trace")
    if trace is None:
        return parts.pipeline.submit(envelope, event)
    with trace.get_tracer("batonpass").start_as_current_span(f"batonpass {event['type']}") as span:
        decision = parts.pipeline.submit(envelope, event)
        span.set_attribute("batonpass.verdict", decision.verdict.value)
        return decision
