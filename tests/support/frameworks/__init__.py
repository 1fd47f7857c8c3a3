"""Real frameworks around a scripted model and real tools, behind one interface.

Each module named after an adapter has a `Runtime(engine, model, root, mode, **options)`:

    runtime.turn(text, approves)   one user turn; `approves(question)` answers the framework's own approvals
    runtime.relay(task, **options)
"""

import os
from importlib import import_module

import pytest

pytest.register_assert_rewrite(f"{__name__}.scenarios", f"{__name__}.long_task")

MODES = {
    "langchain": ("sync", "async", "stream", "graph", "async graph"),
    "openai_agents": ("sync", "async", "stream"),
    "pydantic_ai": ("sync", "async", "stream"),
    "plain": ("sync",),
}


def require(adapter, *packages):
    """Skips without the adapter's extra or these further packages, except in CI."""
    try:
        import_module("batonpass.hosts.frameworks" + ("" if adapter == "plain" else f".{adapter}"))
        for package in packages:
            import_module(package)
    except ImportError as error:
        if os.environ.get("CI") == "true":
            raise
        pytest.skip(str(error), allow_module_level=True)


def runtime_class(adapter):
    require(adapter)
    return import_module(f"{__name__}.{adapter}").Runtime
