"""The lists that `tests/clients/test_tools.py` holds the real clients to are true."""

import pytest

from batonpass import Engine
from batonpass.hosts import NAMES, host_named

_FIELDS = "command cmd input patchText pattern query path file_path filePath dir_path notebook_path image_path"
ANY_INPUT = dict.fromkeys(_FIELDS.split(), "x") | {"toolName": "Bash", "params": {"command": "x"}}


@pytest.mark.parametrize("name", NAMES)
def test_a_tool_is_treated_as_it_is_listed(name, tmp_path):
    dialect = host_named(name).dialect
    assert [tool for tool in dialect.BY_INPUT if dialect.call_fields(tool, ANY_INPUT)["kind"] == "other"] == []
    with Engine(tmp_path, store="memory", tools=dialect.TOOLS) as engine:

        def verdict(tool):
            engine.send({"type": "user_message", "session": tool, "text": "/marathon port the importer"})
            return engine.send(
                {"type": "tool_call", "session": tool, "call": "1"} | dialect.call_fields(tool, {})
            ).verdict

        assert [tool for tool in dialect.TOOLS if verdict(tool) != "allow"] == []
        assert [tool for tool in dialect.UNKNOWN if verdict(tool) != "ask"] == []
