"""`[tools]` and `[commands]`."""

import pytest

from batonpass import Tool
from support.world import asked, denied, quiet

SQL = """
[tools]
"mcp__db__*" = "risky"
mcp__db__schema = "read"
sql = [
    { if = "input.query.startsWith('SELECT')", class = "read" },
    { if = "input.query.startsWith('DROP')", class = "forbidden" },
    { class = "risky" },
]
"""


@pytest.mark.parametrize(
    ("name", "given", "verdict"),
    [
        ("mcp__db__drop", {}, "ask"),
        ("mcp_db_drop", {}, "ask"),
        ("mcp__db__schema", {}, "allow"),
        ("sql", {"query": "SELECT 1"}, "allow"),
        ("sql", {"query": "UPDATE a"}, "ask"),
        ("sql", {"query": "DROP TABLE a"}, "deny"),
        ("sql", {"text": "SELECT 1"}, "deny"),
    ],
)
def test_the_most_exact_name_and_the_first_case_decide(under, name, given, verdict):
    assert under(SQL).agent().tool("other", name=name, input=given).verdict == verdict


def test_of_the_applications_class_and_the_policys_the_stricter_holds(under):
    agent = under('[tools]\na = "read"\nb = "risky"', tools={"a": "risky", "b": "read"}).agent()
    assert [agent.tool("other", name=name).verdict for name in "ab"] == ["ask", "ask"]


def test_a_function_may_give_the_class(make_world):
    tool = Tool(lambda given: "risky" if given["amount"] > 100 else "run")
    agent = make_world(tools={"refund": tool}).agent()
    verdicts = [agent.tool("other", name="refund", input=each).verdict for each in ({"amount": 5}, {"amount": 500}, {})]
    assert verdicts == ["allow", "ask", "ask"]


def test_a_gate_sees_the_paths_of_a_tool(under):
    agent = under('tools.save = { class = "write", paths = "file" }\ngate.g.deny = { write = ".env" }').agent()
    assert denied(agent.tool("other", name="save", input={"file": ".env"}), "gate.g")


def test_risky_and_forbidden_commands_hold_in_any_session(under):
    agent = under('[commands]\nrisky = ["./ship.sh"]\nforbidden = ["./wipe.sh"]').agent()
    assert asked(agent.shell("bash ship.sh now"), "engine.declared-tool") and agent.shell("cat ship.sh").allowed
    assert denied(agent.shell("./ship.sh && ./wipe.sh"), "engine.declared-tool")


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("acme list | head", True),
        ("acme audit --all", True),
        ("acme audit --fix", False),
        ("acme --wipe list", False),
        ("acme list > out.txt", False),
        ("acme list && acme sync", False),
        ("git push", False),
    ],
)
def test_reads_and_checks_may_run_while_planning(under, command, allowed):
    agent = under('[commands]\nread = ["acme list", "git push"]\nchecks = ["acme audit"]').agent()
    agent.user("Fix the importer, in marathon mode")
    decision = agent.shell(command)
    assert quiet(decision) if allowed else not decision.allowed


@pytest.mark.parametrize("declared", [True, False])
def test_a_declared_check_closes_a_batch(under, declared):
    agent = under('commands.checks = "acme audit"' * declared).agent().marathon()
    agent.write("src/step1.py"), agent.shell("acme audit")
    assert agent.report("src/step1.py").allowed is declared
