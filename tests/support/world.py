"""A real workspace and engine, driven as an agent runtime would. Shell commands are described, never run."""

import itertools
import os
import subprocess
from functools import reduce

from batonpass import Engine
from batonpass.engine.verdicts import merged
from batonpass.stores.memory import MemoryStore

START = 1_790_000_000.0
REQUEST = "Make the importer handle every record"
FILES = {"src/app.py": "size = 1\n", "src/util.py": "size = 1\n", "docs/notes.md": "notes\n", "README.md": "hello\n"}
REPOSITORY = {}
EDITS = [{"summary": f"Step {n}", "deliverable": "src/app.py"} for n in (1, 2, 3)]  # Batches that promise no new file.


def rules(decision, verdict=None):
    return {finding.rule for finding in decision.findings if verdict in (None, finding.verdict)}


def denied(decision, rule):
    return decision.verdict == "deny" and rule in rules(decision, "deny") and rule in decision.to_agent


def asked(decision, rule):
    return decision.verdict == "ask" and rule in rules(decision, "ask") and bool(decision.to_user)


def quiet(decision):
    return decision.allowed and not (decision.findings or decision.to_agent or decision.to_user)


class World:
    def __init__(self, root, profile="balanced", policy=None, store=None, git=True, **options):
        self.root, self.now, self.numbers = root, START, itertools.count(1)
        pristine = not root.exists()
        for path, text in FILES.items():
            self.put(path, text)
        if git:
            self._make_repository(pristine)
        self.options = {"store": store or MemoryStore(), "profile": profile, "policy": policy, **options}
        self.engine = None
        self.restart()

    def _make_repository(self, pristine):
        """Git makes the first one. The others are copies, which saves most of a test's time."""
        if not REPOSITORY or not pristine:
            self.git("init", "-q", "--template=")
            self.commit()
            files = [file for file in self.root.glob(".git/**/*") if pristine and file.is_file()]
            REPOSITORY.update({file.relative_to(self.root): file.read_bytes() for file in files})
        else:
            for path, content in REPOSITORY.items():
                self.put(path, content)

    def restart(self):
        if self.engine:
            self.engine.close()
        self.engine = Engine(self.root, clock=lambda: self.now, **self.options)

    def git(self, *arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        # With fixed dates, commit ids are the same in every run.
        dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{START:.0f} +0000")
        command = ["git", *identity, *arguments]
        return subprocess.check_output(command, cwd=self.root, env=os.environ | dates, text=True).strip()

    def commit(self):
        self.git("add", "-A")
        self.git("commit", "-qm", "Save")

    def put(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else content.encode())

    def get(self, path):
        return (self.root / path).read_text(encoding="utf-8")

    def has(self, path):
        return (self.root / path).exists()

    def send(self, type, **fields):
        self.now += 1
        return self.engine.send({"type": type, **fields})

    def wait(self, minutes):
        self.now += minutes * 60

    def tick(self, after_minutes=0):
        self.wait(after_minutes)
        return self.send("tick")

    def launches(self, after_minutes=0):
        return self.tick(after_minutes).result["launch"]

    def agent(self, name=None):
        return Agent(self, name or f"s{next(self.numbers)}")


class Agent:
    """One session. A tool method sends the call and, if it may run, its result; the decisions come merged."""

    def __init__(self, world, name):
        self.world, self.name, self.states = world, name, {}

    def send(self, type, **fields):
        decision = self.world.send(type, session=self.name, **fields)
        self.states = decision.states
        return decision

    def user(self, text, **fields):
        return self.send("user_message", text=text, **fields)

    def say(self, text, **fields):
        return self.send("agent_message", text=text, **fields)

    def tokens(self, count, **fields):
        return self.send("usage", context_tokens=count, **fields)

    def stop(self, **fields):
        return self.send("stop", **fields)

    def end(self):
        return self.send("session_end")

    def act(self, name, /, **args):
        return self.send("action", name=name, args=args)

    def compact(self):
        return reduce(merged, [self.send("compact"), self.send("session_start", source="compact")])

    def cleared(self):
        """The session that follows this one after /clear, and what it was told."""
        self.end()
        after = self.world.agent()
        return after, after.send("session_start", source="clear", previous=self.name)

    def tool(self, kind, ok=True, output="", exit_code=None, effect=None, host_approves=False, agent="", **fields):
        call = f"c{next(self.world.numbers)}"
        decision = self.send("tool_call", call=call, kind=kind, agent=agent, **fields)
        if not (decision.allowed or (host_approves and decision.verdict == "ask")):
            return decision
        if effect:
            effect()
        result = self.send("tool_result", call=call, ok=ok, output=output, exit_code=exit_code, agent=agent)
        return merged(decision, result)

    def shell(self, command, ok=True, **options):
        return self.tool("shell", command=command, ok=ok, **{"exit_code": 0 if ok else 1, **options})

    def read(self, path="README.md", **options):
        return self.tool("read", path=str(path), **options)

    def write(self, path, content=None, **options):
        content = f"size = {next(self.world.numbers)}0\n" if content is None else content
        return self.tool("write", path=path, content=content, effect=lambda: self.world.put(path, content), **options)

    def edit(self, path, old, new, **options):
        def change():
            self.world.put(path, self.world.get(path).replace(old, new))

        return self.tool("edit", path=path, old=old, new=new, effect=change, **options)

    def plan(self, count=3, **changes):
        card = {
            "goal": REQUEST,
            "scope": ["src"],
            "constraints": [],
            "acceptance": [{"text": "The tests pass", "command": "pytest"}],
            "priority": "robust",
            "stop_condition": "All records load",
            "batches": [{"summary": f"Step {n}", "deliverable": f"src/step{n}.py"} for n in range(1, count + 1)],
            "high_risk": [],
            "line": "importer",
        }
        return self.act("marathon_plan", **card | changes)

    def planned(self, count=3, request=f"{REQUEST}, in marathon mode", **changes):
        self.user(request)
        assert self.plan(count, **changes).states["marathon"] == "planned"
        return self

    def marathon(self, count=3, **changes):
        assert self.planned(count, **changes).user("yes").states["marathon"] == "running"
        return self

    def report(self, *artifacts, **more):
        return self.act("marathon_batch_done", done="It loads", evidence="4 passed", artifacts=artifacts, **more)

    def batch(self, number, reads=0):
        """A whole batch, in 2 + reads calls."""
        steps = [*(self.read() for _ in range(reads)), self.write(f"src/step{number}.py"), self.shell("pytest")]
        assert all(step.allowed for step in steps), steps
        return self.report(f"src/step{number}.py")

    def package(self, **changes):
        fields = {
            "line": "importer",
            "artifacts": ["src/app.py"],
            "check": {"command": "wc -l src/app.py", "expect": "1"},
            "unfinished": ["Merge the duplicates"],
            "next": ["python src/util.py --merge"],
            "decisions": ["Match on the id, since titles repeat"],
            "rollback": "HEAD",
            "do_not_redo": ["python src/app.py --import"],
        }
        return self.act("handoff_write", **fields | changes)

    def baton(self, line="importer", **changes):
        """Ask for, register and announce a baton; gives the package's result."""
        self.user(REQUEST)
        self.user("Continue automatically in a new session")
        written = self.package(line=line, **changes)
        assert written.allowed, written
        assert self.act("baton_register", line=line).allowed
        assert self.stop().states["handoff"] == "notified"
        return written.result

    def boot(self, prompt):
        check = self.user(prompt).result["check"]
        assert self.shell(check["command"], output=check["expect"]).states["boot"] == "verified"
        assert self.act("handoff_accept", restatement="The duplicates are still to merge").allowed
        return self
