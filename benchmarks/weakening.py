"""Counts how often a repository's last commits that touch tests are listed as weakening them, and prints those.

Usage: python benchmarks/weakening.py [--commits N] REPOSITORY ...
"""

import argparse
import subprocess
from collections.abc import Iterator
from itertools import islice

from batonpass.analysis.checks.weakening import is_test_file, weakened


def git(repository: str, *arguments: str) -> str:
    command = ["git", "-C", repository, "-c", "core.quotePath=false", *arguments]
    return subprocess.run(command, capture_output=True, check=True, encoding="utf-8", errors="replace").stdout


def changes(repository: str) -> Iterator[tuple[str, dict[str, str], dict[str, str]]]:
    """Each commit that touches a test file, newest first, with those files before and after it."""
    log = git(repository, "log", "--no-merges", "--no-renames", "--raw", "--no-abbrev", "--format=%x00%h %s")
    for entry in log.split("\0")[1:]:
        title, *rows = filter(None, entry.split("\n"))
        before, after = dict[str, str](), dict[str, str]()
        for row in rows:
            fields, path = row.split("\t", 1)
            if is_test_file(path):
                for side, blob in zip((before, after), fields.split()[2:4], strict=True):
                    if blob.strip("0"):
                        side[path] = git(repository, "cat-file", "blob", blob)
        if before or after:
            yield title, before, after


def measure(repository: str, commits: int) -> None:
    seen = listed = 0
    for title, before, after in islice(changes(repository), commits):
        seen += 1
        if found := weakened(before, after):
            listed += 1
            print(f"  {title[:10]}{title[40:120]}")
            for item in found[:4]:
                print(f"      {item.how} {len(item.tests)} in {item.path}: {', '.join(item.tests[:3])}")
    print(f"{repository}: {listed} of {seen} commits listed")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--commits", type=int, default=100)
    parser.add_argument("repositories", nargs="+")
    options = parser.parse_args()
    for repository in options.repositories:
        measure(repository, options.commits)
