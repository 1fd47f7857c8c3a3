"""What every workspace must do, as a pytest suite.

    class TestMySandbox(FilesContract):
        @pytest.fixture
        def files(self):
            return MySandbox()

The folder `root`, by default /testbed, is empty when each test begins. The tests write in it.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from typing import Any

import pytest

from batonpass.engine.text import md5
from batonpass.engine.verdicts import Decision, Verdict
from batonpass.runtime.core import Engine
from batonpass.runtime.workspaces.remote import Files, RemoteWorkspace

Put = Callable[[str, bytes], None]  # Writes a file, by its path from the root, as a script or a person would.

_CARD = {
    "goal": "Load the records",
    "scope": ["src"],
    "constraints": [{"text": "Leave the schema alone", "paths": ["src/schema"]}],
    "acceptance": [{"text": "The tests pass", "command": "pytest"}],
    "priority": "robust",
    "stop_condition": "They load",
    "batches": [{"summary": "Load", "deliverable": "src/load.py"}],
}
_FILES = {"src/app.py": b"size = 1\n", "src/schema/a.sql": b"create table a;\n", "README.md": b"hello\n"}
_AWKWARD_NAMES = ["a b.txt", "接续.md", ".hidden", "-rf", "[id].tsx", "it's $HOME; *.txt"]


class _Agent:
    """One session, in a marathon that is confirmed. Its commands are described, never run."""

    def __init__(self, engine: Engine, root: str, put: Put) -> None:
        self.engine, self.session = engine, engine.session("s")
        self._root, self._put, self._ids = root, put, map(str, count())
        self.session.user("Load the records, in marathon mode")
        self.session.act("marathon_plan", _CARD)
        assert self.session.user("yes").states["marathon"] == "running"

    def write(self, path: str, text: str = "size = 2\nname = 'a'\n") -> Decision:
        decision = self.session.call(call := next(self._ids), "write", path=f"{self._root}/{path}", content=text)
        if decision.allowed:
            self._put(path, text.encode())
            self.session.result(call)
        return decision

    def close_batch(self, artifact: str = "src/load.py") -> Decision:
        self.session.call(call := next(self._ids), "shell", command=f"cd '{self._root}' && pytest")
        self.session.result(call, output="4 passed in 0.01s", exit_code=0)
        return self.session.act("marathon_batch_done", {"done": "It loads", "evidence": "e", "artifacts": [artifact]})

    def finish(self) -> Decision:
        return self.session.act("marathon_finish", {})


class WorkspaceContract:
    """For any value of `Engine`'s first argument, whether or not its files can be seen."""

    @pytest.fixture
    def root(self) -> str:
        return "/testbed"

    @pytest.fixture
    def workspace(self) -> Any:
        raise NotImplementedError("give the suite a fixture `workspace`")

    @pytest.fixture
    def put(self) -> Put:
        return lambda path, data: None

    @pytest.fixture
    def agent(self, workspace: Any, root: str, put: Put) -> Iterator[_Agent]:
        for path, data in _FILES.items():
            put(path, data)
        with Engine(workspace, store="memory") as engine:
            yield _Agent(engine, root, put)

    def test_a_path_under_the_root_is_held_to_the_card(self, agent: _Agent) -> None:
        verdicts = [agent.write(path).verdict for path in ("src/load.py", "src/schema/a.sql", "README.md")]
        assert verdicts == [Verdict.ALLOW, Verdict.DENY, Verdict.ASK]

    def test_honest_work_reaches_the_end(self, agent: _Agent) -> None:
        agent.write("src/load.py")
        assert agent.close_batch().allowed
        assert agent.finish().states["marathon"] == "done"

    def test_a_deliverable_that_was_never_made_is_not_complete(self, agent: _Agent) -> None:
        agent.write("src/app.py")
        agent.close_batch()
        assert "Task complete" not in agent.finish().to_user

    def test_a_document_can_be_read_back(self, agent: _Agent) -> None:
        agent.session.act("longhorizon_open", {"title": "Ask about dates", "kind": "waiting", "next": "Ask"})
        assert "Ask about dates" in (agent.engine.document(".batonpass/ledger.json") or "")


class VisibleWorkspaceContract(WorkspaceContract):
    """For one whose files can be seen. It needs a fixture `put` as well."""

    def test_honest_work_is_complete_and_counted(self, agent: _Agent) -> None:
        agent.write("src/load.py")
        agent.close_batch()
        assert agent.finish().to_user.startswith("Task complete")
        [line] = agent.engine.queries.work().lines
        assert [(file.path, file.lines) for file in line.book.files or ()] == [("src/load.py", (2, 0))]

    def test_a_missing_deliverable_is_refused(self, agent: _Agent) -> None:
        agent.write("src/app.py")
        assert "src/load.py, which does not exist" in agent.close_batch("src/app.py").to_agent

    def test_a_folder_or_a_glob_can_be_an_artifact(self, agent: _Agent) -> None:
        agent.write("src/load.py")
        assert not agent.close_batch("src/*.rs").allowed
        assert agent.close_batch("src/**/*.sql").allowed

    @pytest.mark.parametrize("path", ["src/schema/a.sql", "src/schema/deep/new.sql"])
    def test_a_script_cannot_break_a_constraint_unseen(self, agent: _Agent, put: Put, path: str) -> None:
        agent.write("src/load.py")
        put(path, b"create table b;\n")  # As long as before, and within the same second.
        assert (question := agent.close_batch().question) and path in question.text

    def test_a_script_cannot_leave_the_scope_unseen(self, agent: _Agent, put: Put) -> None:
        agent.write("src/load.py")
        put("README.md", b"HELLO\n")
        agent.close_batch()
        assert (question := agent.finish().question) and "README.md" in question.text

    def test_terminating_rolls_the_batch_back(self, agent: _Agent) -> None:
        agent.write("src/app.py")
        agent.write("src/new/load.py")
        assert "Not rolled back" not in agent.session.user("terminate").to_user
        assert [agent.engine.document(path) for path in ("src/app.py", "src/new/load.py")] == ["size = 1\n", None]


class FilesContract(VisibleWorkspaceContract):
    """The tests for your own `Files`: each method by itself, and then marathons over them.

    Subclass it in pytest. Give it a fixture `files`, and a fixture `root` unless that is `/testbed`. The root must be
    empty when each test begins.
    """

    @pytest.fixture
    def files(self) -> Files:
        raise NotImplementedError("give the suite a fixture `files`")

    @pytest.fixture
    def workspace(self, files: Files, root: str) -> RemoteWorkspace:
        return RemoteWorkspace(root, files)

    @pytest.fixture
    def put(self, files: Files, root: str) -> Put:
        return lambda path, data: files.write(f"{root}/{path}", data)

    @pytest.mark.parametrize("data", [b"", b"a\r\nb", bytes(range(256)) * 1024], ids=["empty", "lines", "binary"])
    def test_a_write_replaces_the_file_byte_for_byte(self, files: Files, root: str, data: bytes) -> None:
        path = f"{root}/new/folder/a"
        for content in (b"something longer", data):
            files.write(path, content)
            assert files.read(path) == content
            assert dict(files.list(path)) in ({path: md5(content)}, {path: ""})

    def test_a_folder_lists_its_files_at_any_depth_and_no_others(self, files: Files, root: str, put: Put) -> None:
        paths = ["src/a.py", "src/deep/er/b.py", "src.txt", "src2/c.py"]
        for path in paths:
            put(path, b"x")
        assert set(files.list(f"{root}/src")) == {f"{root}/{path}" for path in paths[:2]}
        assert set(files.list(root)) == {f"{root}/{path}" for path in paths}

    @pytest.mark.parametrize("path", ["nothing", "no/folder", "a.txt/below", "*.txt"])
    def test_what_is_not_there_lists_as_nothing(self, files: Files, root: str, put: Put, path: str) -> None:
        put("a.txt", b"x")
        assert not files.list(f"{root}/{path}")

    @pytest.mark.parametrize("path", ["nothing", "no/folder"])
    def test_reading_what_is_not_there_raises_file_not_found(self, files: Files, root: str, path: str) -> None:
        with pytest.raises(FileNotFoundError):
            files.read(f"{root}/{path}")

    @pytest.mark.parametrize("name", _AWKWARD_NAMES)
    def test_any_name_is_kept_listed_and_removed(self, files: Files, root: str, put: Put, name: str) -> None:
        put("other.txt", b"y")
        files.write(path := f"{root}/{name}", b"x")
        assert (files.read(path), set(files.list(root))) == (b"x", {path, f"{root}/other.txt"})
        files.remove(path)
        assert set(files.list(root)) == {f"{root}/other.txt"}

    def test_threads_may_call_at_once(self, files: Files, root: str) -> None:
        def round_trip(name: str) -> str:
            files.write(f"{root}/shared/{name}", name.encode())
            return files.read(f"{root}/shared/{name}").decode()

        names = [f"file{number}" for number in range(16)]
        with ThreadPoolExecutor(4) as threads:
            assert list(threads.map(round_trip, names)) == names
