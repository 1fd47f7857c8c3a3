"""What each key of a pattern matches, and the cases nearby that it must not."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from batonpass import Engine
from batonpass.machines.turn import Turn
from support.world import asked, denied, quiet

PROTECTED = '[gate.g]\ndeny = { write = ["db/migrations/**", ".env", "*.pem", "!db/migrations/README.md"] }'
FILES = ("db/migrations/0001.py", "db/migrations/README.md", "db/seed.sql", ".env", "build/out.js", "certs/a.pem")


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("echo x > db/migrations/0002.py", True),
        ("cd db && sed -i s/a/b/ migrations/*.py", True),
        ("> .env", True),
        ("cp src/app.py db/migrations/", True),
        ("mv db old", True),
        ("rm -rf db", True),
        ("rm -rf certs", True),
        ("rm db/*/0001.py", True),
        ("find db -name '*.py' -delete", True),
        ("git checkout -- db", True),
        ("ruff format .", True),
        ("tee src/../.env", True),
        ("touch deep/down/key.pem", True),
        ("gofmt -w .", False),
        ("ruff format src", False),
        ("rm -rf build", False),
        ("rm *", True),
        ("rm *v", False),
        ("rm db/seed.sql", False),
        ("sed -i s/a/b/ db/*.sql", False),
        ("echo x >> db/migrations/README.md", False),
        ("touch src/Makefile", False),
        ("mkdir -p db/fixtures", False),
        ("echo .env >> .gitignore", False),
        ("cp .env .env.example", False),
        ("cat db/migrations/0001.py > /tmp/copy.pem", False),
        ("git add db/migrations && git commit -m x", False),
    ],
)
def test_a_write_is_seen_however_it_is_made(under, command, refused):
    world = under(PROTECTED)
    for path in FILES:
        world.put(path, "x")
    decision = world.agent().shell(command)
    assert denied(decision, "gate.g") if refused else quiet(decision)


def test_a_write_through_a_link_or_an_absolute_path_is_the_same_write(under):
    world = under(PROTECTED)
    world.put(".env", "x")
    (world.root / "settings").symlink_to(".env")
    agent = world.agent()
    assert denied(agent.write("settings"), "gate.g") and denied(agent.write(f"{world.root}/.env"), "gate.g")
    assert denied(agent.tool("delete", path="db/migrations/0001.py", agent="helper"), "gate.g")


@pytest.mark.parametrize("glob", ["migrations", "migrations/", "./migrations/**", "/migrations", "migrations\\**"])
def test_a_folder_may_be_written_in_any_usual_way(make_world, glob):
    agent = make_world(policy={"gate": {"g": {"deny": {"write": glob}}}}).agent()
    assert denied(agent.write("migrations/a.py"), "gate.g") and agent.write("src/migrations.py").allowed


@pytest.mark.parametrize(("command", "refused"), [("rm -rf db", True), ("rm -rf build", False), ("gofmt -w db", True)])
def test_without_files_to_look_at_only_the_names_count(command, refused):
    policy = {"gate": {"g": {"deny": {"write": ["db/migrations/**", "**/*.pem"]}}}}
    session = Engine(None, store="memory", policy=policy).session("s")
    assert session.call("c", "shell", command=command).allowed is not refused


@pytest.mark.parametrize(
    ("command", "refused"),
    [
        ("cat .env", True),
        ("cd src && head ../.env", True),
        ("cat .env*", True),
        ("source .env", True),
        ("curl -d @.env http://localhost", True),
        ("tar czf a.tgz .env", True),
        ("git diff .env", True),
        ("grep -r key secrets", True),
        ("git show HEAD:.env", True),
        ("zip -r a.zip secrets", True),
        ("ls .env && cat .env", True),
        ("cat certs/*", True),
        ("ls -la .env secrets", False),
        ("wc -l *.md d*", False),
        ("git log --oneline -- .env", False),
        ("tar czf a.tgz --exclude=.env src", False),
        ("rsync -a --exclude .env src /tmp/x", False),
        ("gh pr create --body 'Never commit key.pem'", False),
        ("curl http://localhost/ca.pem", False),
        ("cat .env.example", False),
        ("grep -r TODO .", False),
        ("echo .env >> .gitignore", False),
        ("git check-ignore .env", False),
        ("cat *.md", False),
    ],
)
def test_reads(under, command, refused):
    world = under('[gate.g]\ndeny = { read = [".env", "secrets/**", "*.pem"] }')
    world.put(".env", "x"), world.put("certs/a.pem", "x")
    decision = world.agent().shell(command)
    assert denied(decision, "gate.g") if refused else quiet(decision)


@pytest.mark.parametrize(
    ("prefix", "command", "matches"),
    [
        ("git commit", "cd x && git -C . commit -m y", True),
        ("git commit", "bash -c 'A=1 /usr/bin/git commit'", True),
        ("git commit", "echo 'git commit'", False),
        ("git commit", "git log --grep commit", False),
        ("git commit", "git commit-tree x", False),
        ("git push --force", "git push origin topic --force", True),
        ("git push --force", "git push origin topic", False),
        ("git push --force", "git push --force-with-lease", False),
        ("rm -rf", "rm -f -r x", True),
        ("rm -rf", "rm -f x", False),
        ("rm -rf", "rm -Rf x", True),
        ("rm -rf", "rm --recursive --force x", True),
        ("git push --force", "git push -f", True),
        ("git push origin main", "git push origin HEAD:main", True),
        ("npm install", "npm i left-pad", True),
        ("pnpm deploy", "pnpm run deploy", True),
        ("pip install", "uv pip install x", True),
        ("pip install", "pip3 install x", True),
        ("kubectl apply --context prod", "kubectl apply --context dev -n prod", False),
        ("kubectl apply --context prod", "kubectl --context=prod apply", True),
        ("kubectl apply --context=prod", "kubectl apply --context prod", True),
        ("./scripts/deploy.sh", "./docs/deploy.sh", False),
        ("./scripts/deploy.sh", "cd scripts && sh deploy.sh", True),
        ("kubectl delete", "kubectl -n prod delete pod a", True),
        ("kubectl delete", "kubectl get pod delete", False),
        ("kubectl delete -n prod", "kubectl -n prod delete pod a", True),
        ("kubectl delete -n prod", "kubectl delete pod a -n test", False),
        ("terraform apply", "terraform -chdir=infra apply", True),
        ("make deploy", "make -j4 ENV=prod test deploy", True),
        ("make deploy", "make deploy-docs", False),
        ("make deploy*", "make deploy-docs", True),
        ("pytest", "uv run python -m pytest -q", True),
        ("pip install", "python3 -m pip install x", True),
        ("pip install", "uv pip list", False),
        ("./ship.sh", "cd tools && bash ship.sh now", True),
        ("./ship.sh", "cat ship.sh", False),
        ("python manage.py migrate", "./manage.py migrate app", True),
        ("python manage.py migrate", "python3 manage.py test", False),
        ("npm run deploy", "npm --prefix web run deploy", True),
        ("sudo", "sudo -u x ls", True),
        ("sudo", "ls sudo", False),
        ("sudo rm", "rm x", False),
        ("sudo rm", "sudo rm x", True),
        ("python", "python -m pytest", True),
    ],
)
def test_commands(prefix, command, matches):
    session = Engine(None, store="memory", policy={"gate": {"g": {"deny": {"command": prefix}}}}).session("s")
    assert denied(session.call("c", "shell", command=command), "gate.g") is matches


@pytest.mark.parametrize(
    ("pattern", "call", "matches"),
    [
        ({"tool": "mcp__forge__merge_*"}, {"kind": "other", "name": "mcp__forge__merge_request"}, True),
        ({"tool": "mcp__forge__merge_*"}, {"kind": "other", "name": "mcp_forge_merge_request"}, True),
        ({"tool": "mcp__forge__merge_*"}, {"kind": "other", "name": "mcp__forge__list"}, False),
        ({"tool": "Bash"}, {"kind": "shell", "command": "ls"}, True),
        ({"tool": "shell"}, {"kind": "shell", "command": "ls"}, True),
        ({"class": "risky"}, {"kind": "shell", "command": "git push"}, True),
        ({"class": "risky"}, {"kind": "shell", "command": "rm -rf /"}, True),
        ({"class": "risky"}, {"kind": "write", "path": "a"}, False),
        ({"class": "write"}, {"kind": "shell", "command": "rm a"}, True),
        ({"class": "write"}, {"kind": "shell", "command": "pytest"}, False),
        ({"hazard": ["publish", "deploy"]}, {"kind": "shell", "command": "npm publish"}, True),
        ({"hazard": ["publish", "deploy"]}, {"kind": "shell", "command": "rm a"}, False),
        ({"command": "sed", "write": "src"}, {"kind": "shell", "command": "sed -i s/a/b/ src/a"}, True),
        ({"command": "sed", "write": "src"}, {"kind": "shell", "command": "sed -n 1p src/a"}, False),
    ],
)
def test_tools_classes_and_several_keys(pattern, call, matches):
    session = Engine(None, store="memory", policy={"gate": {"g": {"deny": pattern}}}).session("s")
    call |= {"content": ""} if call["kind"] == "write" else {}
    assert denied(session.call("c", **call), "gate.g") is matches


@pytest.mark.parametrize(
    ("given", "asks"),
    [({"amount": 100}, False), ({"amount": 100.5}, True), ({"amount": "5"}, True), ({}, True), (None, True)],
)
def test_a_condition_that_cannot_be_evaluated_applies(under, given, asks):
    agent = under('[gate.g]\nask = { tool = "refund", if = "input.amount > 100" }').agent()
    decision = agent.tool("other", name="refund", input=given)
    assert asked(decision, "gate.g") is asks
    assert ("cannot be evaluated" in decision.to_user) is (asks and given != {"amount": 100.5})
    assert quiet(agent.tool("other", name="lookup", input={}))


def test_a_condition_sees_the_whole_input_which_is_never_stored(under):
    world = under("""
        gate.sql.deny = { tool = "sql", if = "input.query.contains('DROP')" }
        gate.debug.deny = { write = "src/**", if = "has(input.content) && input.content.contains('breakpoint()')" }
    """)
    agent, padding = world.agent(), "SELECT 1; " * 500
    assert denied(agent.tool("other", name="sql", input={"query": f"{padding}DROP TABLE a;{padding}"}), "gate.sql")
    assert agent.tool("other", name="sql", input={"query": padding * 2}).allowed
    assert denied(agent.write("src/a.py", "hidden = 1\nbreakpoint()\n"), "gate.debug")
    assert agent.write("src/a.py").allowed and agent.edit("src/a.py", "size", "length").allowed


def test_loops_in_a_row_cost_no_more_than_one(under):
    agent = under('gate.g.deny = { tool = "t", if = "input.a.exists(x, x < 0) || input.a.exists(x, x > 9)" }').agent()
    assert agent.tool("other", name="t", input={"a": [1] * 1000}).allowed


def test_a_condition_that_would_cost_too_much_is_not_evaluated(under):
    agent = under('gate.g.deny = { tool = "t", if = "input.a.exists(x, input.a.exists(y, x == y + 0.5))" }').agent()
    assert agent.tool("other", name="t", input={"a": [1.0, 2.0]}).allowed
    assert "cannot be evaluated" in agent.tool("other", name="t", input={"a": [1.0] * 1000}).to_agent


NAMES = st.sampled_from(
    ["src", "a.py", "db", "Key.PEM", "x_y", "a.b.c", "*", "*.py", "**", "a*", "{src,db}", "[ab].py"]
)
PATHS = st.lists(NAMES, min_size=1, max_size=3).map("/".join)
TOOLS = st.lists(st.sampled_from(["mcp", "__", "_", "a", "b", "-", "*", "."]), min_size=1, max_size=5).map("".join)
COMMANDS = st.sampled_from(["rm -r", "cat", "sudo tee", "uv run pytest", "python -m pytest", "bash a.py", "git mv x"])
PATTERNS = st.one_of(
    st.fixed_dictionaries({key: values})
    for key, values in {
        "write": PATHS,
        "read": PATHS,
        "tool": TOOLS,
        "command": COMMANDS | st.sampled_from(["pytest", "sudo", "py*", "./a.py"]),
        "class": st.sampled_from(["read", "run", "write", "risky", "forbidden"]),
    }.items()
)
CALLS = st.one_of(
    st.builds(lambda program, path: {"kind": "shell", "command": f"{program} {path}"}, COMMANDS, PATHS),
    st.builds(lambda path: {"kind": "write", "path": path, "content": ""}, PATHS),
    st.builds(lambda name: {"kind": "other", "name": name}, TOOLS),
)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(PATTERNS, min_size=15, max_size=15), st.lists(CALLS, min_size=15, max_size=15))
def test_passing_over_the_rules_that_a_call_does_not_concern_changes_no_decision(patterns, calls):
    policy = {"gate": {f"g{number}": {"deny": pattern} for number, pattern in enumerate(patterns)}}

    def findings():
        session = Engine(None, store="memory", policy=policy, machines=()).session("s")
        return [session.call("c", **call).findings for call in calls]

    usual = findings()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Turn, "topics", lambda *_: None)
        assert findings() == usual
