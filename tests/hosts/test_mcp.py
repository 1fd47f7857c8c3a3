import json

import anyio
import pytest
from mcp import Client

from batonpass.hosts.hooks.callers import Caller
from batonpass.hosts.mcp import make_server
from support.hooks import CARD, MARATHON


def ask(host, request):
    async def over_a_connection():
        async with Client(make_server(host)) as client:
            return await request(client)

    return anyio.run(over_a_connection)


def call(host, name, arguments, **options):
    result = ask(host, lambda client: client.call_tool(name, arguments, **options))
    return result.content[0].text, result.is_error


def test_the_tools_are_the_actions_and_their_schemas_are_small(connect):
    tools = ask("claude", lambda client: client.list_tools()).tools
    assert [tool.name for tool in tools] == [action.name for action in connect("claude").engine.actions()]
    listed = json.dumps([[tool.name, tool.description, tool.input_schema] for tool in tools], separators=(",", ":"))
    assert len(listed) <= 2_500 * 4  # Characters; tests/clients/test_schemas.py counts tokens.


def test_the_teaching_text_comes_with_the_server(connect):
    instructions = make_server("claude").instructions
    assert instructions.endswith(connect("claude").engine.instructions())
    assert "asks for a marathon" in instructions[:250] and "take that step" in instructions[:250]


def test_plan_mode_gets_the_tools_that_leave_the_project_alone(project):
    tools = ask("claude", lambda client: client.list_tools()).tools
    read_only = {tool.name: {} for tool in tools if tool.annotations and tool.annotations.read_only_hint}
    assert set(read_only) == {"marathon_plan", "status", "longhorizon_status"}
    assert [tool.name for tool in tools if tool.meta] == ["marathon_plan"]
    before = list(project.rglob("*"))
    for name, arguments in (read_only | {"marathon_plan": CARD}).items():
        assert not call("claude", name, arguments)[1]
    assert list(project.rglob("*")) == before


def test_an_action_reaches_the_session_that_called(client, connect):
    other = connect(client.name, "s2")
    client.prompt(MARATHON)
    other.prompt(MARATHON)
    if client.name == "codex":
        text, refused = call("codex", "marathon_plan", CARD, meta={"sessionId": "s1", "threadId": "s1"})
    else:
        text, refused = call(client.name, "marathon_plan", CARD | {"_caller": Caller("s1").token})
    # Gemini CLI always prints the hook's message, and would print the card in the result a second time.
    assert not refused and (CARD["goal"] in text) == (client.name != "gemini")
    assert (client.states["marathon"], other.states["marathon"]) == ("planned", "exploring")
    assert CARD["goal"] in client.stop().to_user and other.propose("ls").raw == {}


def test_a_call_that_names_no_session_reaches_nobodys(connect):
    client = connect("claude")
    client.prompt(MARATHON)
    call("claude", "marathon_plan", CARD)
    assert client.states["marathon"] == "exploring"


def test_gemini_gets_ask_user_under_a_name_that_it_does_not_hide(project):
    text, refused = call("gemini", "ask_user_question", {"question": "Which port?"})
    assert not refused and "Which port?" in text


@pytest.mark.parametrize(("name", "cause"), [("marathon_plan", "goal"), ("marathon_start", "marathon_start")])
def test_a_bad_call_is_an_error_that_names_the_cause(project, name, cause):
    text, refused = call("claude", name, {})
    assert refused and cause in text


def test_a_subagents_result_arrives_by_the_unlisted_hook_tool(connect):
    client = connect("codex")
    client.call("mcp__jira__search", {}, agent_id="t2")
    result = client.payload("PostToolUse", **client.last, tool_response={"content": [], "isError": False})
    del result["agent_id"]
    assert call("codex", "hook", result, meta={"threadId": "t2"}) == ("", False)
    assert [entry["agent"] for entry in client.journal("tool_result")] == ["t2"]
