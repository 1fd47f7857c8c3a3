"""Decisions as spans, through the real OpenTelemetry SDK."""

import asyncio
import subprocess
import sys

import pytest
from opentelemetry import trace
from opentelemetry.sdk.trace import SpanProcessor, TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from batonpass import Engine, StoreError
from batonpass.stores.memory import MemoryStore

SECRET = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
def provider(monkeypatch):
    """The global one can be set only once in a process."""
    made = TracerProvider(shutdown_on_exit=False)
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: made)
    return made


@pytest.fixture
def spans(provider):
    exporter = InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    return exporter.get_finished_spans


def test_a_span_tells_the_call_the_verdict_the_rules_and_the_states(make_world, spans):
    world = make_world(git=False, namespace="acme")
    world.agent("s").marathon().send("tool_call", call="c1", kind="shell", command="git push")
    span = spans()[-1]
    assert (span.name, span.status.is_ok, span.instrumentation_scope.name) == ("batonpass tool_call", True, "batonpass")
    expected = {
        "batonpass.namespace": "acme",
        "gen_ai.conversation.id": "s",
        "gen_ai.tool.call.id": "c1",
        "gen_ai.tool.name": "shell",
        "batonpass.class": "risky",
        "batonpass.verdict": "ask",
        "batonpass.state.marathon": "running",
    }
    assert expected.items() <= dict(span.attributes).items()
    assert [(event.name, dict(event.attributes)) for event in span.events] == [
        ("batonpass.finding", {"batonpass.rule": "marathon.high-risk", "batonpass.verdict": "ask"})
    ]
    assert [each.attributes.get("batonpass.action") for each in spans()] == [None, "marathon_plan", None, None]


def test_a_span_is_a_child_of_the_current_one_in_each_task(provider, spans):
    engine, tracer = Engine(None, store="memory"), provider.get_tracer("app")

    async def serve(name):
        with tracer.start_as_current_span(name) as request:
            await engine.async_session(name).user("Hello")
            engine.session(name).stop()
            assert trace.get_current_span() is request

    async def both():
        await asyncio.gather(serve("a"), serve("b"))

    asyncio.run(both())
    names = {span.context.span_id: span.name for span in spans()}
    pairs = [(span.attributes["gen_ai.conversation.id"], names[span.parent.span_id]) for span in spans() if span.parent]
    assert sorted(pairs) == [("a", "a"), ("a", "a"), ("b", "b"), ("b", "b")]


def test_no_text_and_no_secret_is_in_a_span(folder, spans):
    agent = folder.agent(f"chat {SECRET}").marathon(goal="zebra", line="zebra")
    agent.say("zebra")
    agent.shell(f"git push https://{SECRET}@example.com/zebra")
    agent.write("zebra.md", "zebra")
    agent.tool("other", name="send", input={"zebra": SECRET}, ok=False, output="zebra")
    agent.act("zebra")
    agent.stop(text="zebra")
    exported = "".join(span.to_json() for span in spans())
    assert "marathon.high-risk" in exported and "zebra" not in exported and SECRET not in exported


def test_a_failed_decision_is_an_error_without_its_text(spans):
    class Full(MemoryStore):
        def transact(self, scope, work):
            raise StoreError("zebra")

    with pytest.raises(StoreError):
        Engine(None, store=Full()).session("s").user("Hello")
    [span] = spans()
    assert (span.status.is_ok, span.attributes["error.type"]) == (False, "StoreError") and "zebra" not in span.to_json()


@pytest.mark.parametrize("hook", ["on_start", "on_end"])
def test_a_broken_processor_loses_no_decision(provider, hook):
    provider.add_span_processor(type("Broken", (SpanProcessor,), {hook: lambda *_, **__: 1 / 0})())
    engine = Engine(None, store="memory")
    assert engine.session("s").user("Hello").allowed and len(list(engine.journal())) == 1
    assert not trace.get_current_span().is_recording()


PROGRAM = """
import sys
from batonpass import Engine
from batonpass.runtime import spans
session = Engine(None, store="memory").session("s")
session.user("Before the import")
assert not any(name.startswith("opentelemetry") for name in sys.modules)

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider, export
session.say("Before the provider")
assert spans._tracer() is None

provider = TracerProvider()
provider.add_span_processor(export.SimpleSpanProcessor(export.ConsoleSpanExporter(formatter=lambda span: span.name)))
trace.set_tracer_provider(provider)
session.stop()
"""


def test_the_library_is_never_imported_and_a_later_provider_is_used():
    assert subprocess.check_output([sys.executable, "-c", PROGRAM], text=True) == "batonpass stop"
