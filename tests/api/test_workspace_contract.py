import shutil
import subprocess

import pytest

from batonpass import RemoteWorkspace
from batonpass.harness.workspace_contract import FilesContract, VisibleWorkspaceContract, WorkspaceContract
from support.sandboxes import DictFiles, ShellFiles


class InAFolder:
    @pytest.fixture
    def root(self, tmp_path):
        (tmp_path / "work").mkdir()
        return (tmp_path / "work").resolve().as_posix()


class TestDisk(InAFolder, VisibleWorkspaceContract):
    @pytest.fixture
    def workspace(self, root):
        return root

    @pytest.fixture
    def put(self, tmp_path):
        def put(path, data):
            (file := tmp_path / "work" / path).parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)

        return put


class TestDiskless(WorkspaceContract):
    @pytest.fixture
    def root(self):
        return "/workspace"

    @pytest.fixture
    def workspace(self):
        return None


class TestOnlyARoot(WorkspaceContract):
    @pytest.fixture
    def workspace(self, root):
        return RemoteWorkspace(root)


class TestFiles(FilesContract):
    @pytest.fixture(params=[True, False], ids=["digests", "names"])
    def files(self, request):
        return DictFiles(digests=request.param)


@pytest.mark.skipif(not shutil.which("md5sum"), reason="needs md5sum")
class TestOverAShell(InAFolder, FilesContract):
    @pytest.fixture
    def files(self):
        return ShellFiles()

    def test_our_documents_stay_out_of_its_git(self, root, request):
        subprocess.run(["git", "init", "-q", "--template=", root], check=True)
        request.getfixturevalue("agent")
        status = subprocess.check_output(["git", "status", "--short", "--ignored"], cwd=root, text=True)
        assert "!! .marathon-" in status
