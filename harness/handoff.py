"""Checks a handoff package for a person. The engine itself never runs a package's check."""

import os
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import frozen

from batonpass.analysis.intent import contains_words, fold
from batonpass.analysis.paths import Place, is_glob
from batonpass.analysis.shell import CallClass, classify
from batonpass.engine.decoding import MAX_DOCUMENT_BYTES, decode_text
from batonpass.engine.errors import InputError
from batonpass.engine.inputs import nearest
from batonpass.engine.text import clip, listed, md5
from batonpass.formats.package import Package, parse_package
from batonpass.runtime.processes import KILL, WINDOWS, ProcessTree, find_program
from batonpass.runtime.workspaces.disk import DiskWorkspace, real_path

MAX_OUTPUT_BYTES = 1 << 20
OUTPUT_SHOWN = 600


@frozen
class FoundPackage:
    root: str
    path: str
    data: bytes
    package: Package
    frozen_md5: str  # Empty if this store never froze it.


@frozen
class PackageResult:
    what: str
    passed: bool | None  # None if it was not tried.
    detail: str


def find_package(status: Mapping[str, Any], target: str) -> FoundPackage:
    """`target` is a line's name or a file; if empty, the only line that has a package."""
    root, lines = status["workspace"], {line["line"]: line for line in status["lines"] if line.get("package")}
    named = [name for name in lines if name == target] or [name for name in lines if fold(target) == fold(name)]
    if not target:
        named = list(lines)
        if len(named) != 1:
            raise InputError(f"name a line: {listed(named).en}" if named else "no line has a package; name a file")
    if not (named or os.path.exists(target)):
        raise InputError(f'"{target}" is neither a file nor a line with a package{nearest(target, lines)}')
    path = os.path.join(root, lines[named[0]]["package"]) if named else os.path.abspath(target)
    try:
        data = DiskWorkspace(root).read(path, MAX_DOCUMENT_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    if data is None:
        raise InputError(f"{path}: the package is gone")
    package = parse_package(decode_text(data, path), path)
    return FoundPackage(root, path, data, package, lines.get(named[0] if named else package.line, {}).get("md5", ""))


def fingerprint(found: FoundPackage) -> PackageResult:
    now = md5(found.data)
    if not found.frozen_md5:
        return PackageResult("md5", None, f"{now}; none was frozen here to compare it with")
    if now == found.frozen_md5:
        return PackageResult("md5", True, f"{now}, as frozen")
    only_line_ends = md5(found.data.replace(b"\r\n", b"\n")) == found.frozen_md5
    hint = "; only the line ends differ" if only_line_ends else ""
    return PackageResult("md5", False, f"{now}, but {found.frozen_md5} was frozen{hint}")


def artifacts(found: FoundPackage) -> PackageResult:
    workspace, paths = DiskWorkspace(found.root), found.package.artifacts
    gone = [path for path in paths if not (workspace.stamp(path) or (is_glob(path) and workspace.glob(".", path)))]
    return PackageResult("artifacts", not gone, f"missing: {listed(gone).en}" if gone else listed(paths).en)


def not_runnable(found: FoundPackage) -> PackageResult | None:
    check = found.package.check
    if not (check.command.strip() and check.expect.strip()):
        return PackageResult("check", False, "the package has no command, or no expected text")
    kind = classify(check.command, Place(found.root, Path.home().as_posix(), resolve=real_path)).kind
    if kind >= CallClass.WRITE:
        return PackageResult(
            "check", False, f"not run: a check may change nothing, and this one is {kind.name.lower()}"
        )
    return None


def run_check(found: FoundPackage, seconds: float) -> PackageResult:
    check = found.package.check
    status, output = _run(check.command, found.root, seconds)
    if status is None:
        return PackageResult("check", False, f"stopped after {seconds:g} s")
    if status == 0 and contains_words(output, check.expect):
        return PackageResult("check", True, f"it printed “{check.expect}”")
    fault = f"exit status {status}" if status else f"it did not print “{check.expect}”"
    return PackageResult("check", False, f"{fault}\n{clip(output, OUTPUT_SHOWN)}".strip())


def _run(command: str, folder: str, seconds: float) -> tuple[int | None, str]:
    bash = _bash()
    # A file, since a pipe would stay open as long as any child of the command lives.
    with tempfile.TemporaryFile() as output:
        try:
            process = ProcessTree(
                [bash, "-c", command] if bash else command,
                shell=not bash,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        except (OSError, ValueError) as error:
            raise InputError(f"the check could not be started: {error}") from None
        try:
            status = process.wait(seconds)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            if process.poll() is None:
                process.signal_all(KILL)
                process.wait()
        output.seek(0)
        return status, output.read(MAX_OUTPUT_BYTES).decode(errors="replace")


def _bash() -> str:
    """On Windows that is Git's. The one on the PATH starts a Linux machine."""
    if not WINDOWS:
        return find_program("bash")
    beside_git = (os.path.join(find_program("git"), up, "bin/bash.exe") for up in ("../..", "../../.."))
    return next((find_program(path) for path in beside_git if os.path.isabs(path) and os.path.isfile(path)), "")
