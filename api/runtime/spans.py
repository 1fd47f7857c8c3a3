"""Shows each decision as an OpenTelemetry span, if the application has set a tracer provider.

A span holds names, ids and states: never a message, a command, a path or the text of an error.
"""

import functools
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from typing import Any

from batonpass.analysis.secrets import excerpt
from batonpass.engine.events import Envelope
from batonpass.engine.verdicts import Decision
from batonpass.machines.events import Action, Call
from batonpass.runtime.assembly import Assembly

NAME_CHARS = 128


def submit_in_span(parts: Assembly, envelope: Envelope, event: Mapping[str, Any]) -> Decision:
    """Whatever goes wrong in tracing, the event is decided once and its decision is returned."""
    if (tracer := _tracer()) is None:
        return parts.pipeline.submit(envelope, event)
    opened, span = ExitStack(), None
    with suppress(Exception):
        name, attributes = f"batonpass {event['type']}", _attributes_of(parts.context.scope.namespace, envelope, event)
        span = opened.enter_context(tracer.start_as_current_span(name, attributes=attributes))
    try:
        decision = parts.pipeline.submit(envelope, event)
    except Exception as error:
        with suppress(Exception):
            _note_error(span, error)
        raise
    else:
        with suppress(Exception):
            _note_decision(span, decision)
        return decision
    finally:
        with suppress(Exception):
            opened.close()


def _tracer() -> Any:
    # An application that has set a provider has imported the library, which batonpass itself never does.
    if (trace := sys.modules.get("opentelemetry.trace")) is None:
        return None
    try:
        return _tracer_from(trace, trace.get_tracer_provider())
    except Exception:
        return None


@functools.lru_cache(1)
def _tracer_from(trace: Any, provider: Any) -> Any:
    from batonpass import __version__

    unset = isinstance(provider, trace.ProxyTracerProvider | trace.NoOpTracerProvider)
    return None if unset else provider.get_tracer("batonpass", __version__)


def _attributes_of(namespace: str, envelope: Envelope, event: Mapping[str, Any]) -> dict[str, str]:
    names = {
        "batonpass.namespace": namespace,
        "gen_ai.conversation.id": envelope.session,
        "batonpass.agent": envelope.agent,
        "gen_ai.tool.call.id": event["call"] if event["type"] in ("tool_call", "tool_result") else "",
    }
    if isinstance(call := envelope.event, Call):
        names["gen_ai.tool.name"] = event["name"] if call.tool == "other" else call.tool
        names["batonpass.class"] = call.command.kind.name.lower()
    elif isinstance(envelope.event, Action):
        names["batonpass.action"] = envelope.event.name
    return {attribute: _shown(str(name)) for attribute, name in names.items() if name}


@functools.lru_cache(256)
def _shown(name: str) -> str:
    return excerpt(name, NAME_CHARS)


def _note_decision(span: Any, decision: Decision) -> None:
    if span is not None and span.is_recording():
        states = {f"batonpass.state.{machine}": str(state) for machine, state in decision.states.items()}
        span.set_attributes({"batonpass.verdict": decision.verdict.value, **states})
        for found in decision.findings:
            span.add_event(
                "batonpass.finding", {"batonpass.rule": found.rule, "batonpass.verdict": found.verdict.value}
            )


def _note_error(span: Any, error: Exception) -> None:
    if span is not None:
        span.set_attribute("error.type", type(error).__name__)
        span.set_status(sys.modules["opentelemetry.trace"].StatusCode.ERROR)
