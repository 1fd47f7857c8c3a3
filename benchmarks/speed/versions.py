"""The package of an earlier commit, laid out in build/ so that PYTHONPATH can choose it."""

import compileall
import shutil
import subprocess
import tarfile
import tempfile
import tomllib
from io import BytesIO
from pathlib import Path

REPOSITORY = Path(__file__).resolve().parents[2]


def earlier(commit: str) -> Path:
    target = REPOSITORY / "build" / "bench" / _git("rev-parse", "--verify", f"{commit}^{{commit}}").decode().strip()
    if not target.exists():
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
            source, laid_out = Path(scratch, "source"), Path(scratch, "package")
            with tarfile.open(fileobj=BytesIO(_git("archive", commit))) as archive:
                archive.extractall(source, filter="data")
            for package, folder in sorted(_folders(source).items()):
                shutil.copytree(source / folder, laid_out / package.replace(".", "/"))
            laid_out.rename(target)
    compileall.compile_dir(target, quiet=1)
    return target


def compile_present() -> None:
    """As an install does, and as is done for the earlier commit."""
    for folder in _folders(REPOSITORY).values():
        compileall.compile_dir(REPOSITORY / folder, quiet=1)


def _folders(source: Path) -> dict[str, str]:
    return tomllib.loads((source / "pyproject.toml").read_text())["tool"]["setuptools"]["package-dir"]


def _git(*arguments: str) -> bytes:
    done = subprocess.run(["git", *arguments], cwd=REPOSITORY, capture_output=True)
    if done.returncode:
        raise SystemExit(f"--against needs a commit of this clone's history: {done.stderr.decode().strip()}")
    return done.stdout
