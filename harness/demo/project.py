"""The scratch repository that the demo works in, and the code that its agent writes."""

import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

from batonpass.engine.errors import BatonpassError

COMMAND_SECONDS = 30

READER, PRICES, REPORT = "shop/reader.py", "shop/prices.py", "shop/report.py"
READER_CODE = """\
import csv


def read_orders():
    with open("orders.csv", newline="") as file:
        return list(csv.DictReader(file))
"""
PRICES_CODE = """\
def parse_price(text):
    return float(text)
"""
REPORT_CODE = """\
from shop.prices import parse_price
from shop.reader import read_orders


def total():
    return sum(parse_price(order["price"]) for order in read_orders())
"""

_TEST = """\
import unittest

from shop.{module} import {function}


class Test(unittest.TestCase):
    def test_{function}(self):
        self.assertEqual({actual}, {expected})
"""
_FILES = {
    "orders.csv": 'item,price\nlamp,35.50\ndesk,"1,200.00"\npen,2.50\n',
    "shop/__init__.py": "",
    "test_reader.py": _TEST.format(module="reader", function="read_orders", actual="len(read_orders())", expected=3),
    "test_prices.py": _TEST.format(
        module="prices", function="parse_price", actual='parse_price("1,200.00")', expected=1200
    ),
    "test_report.py": _TEST.format(module="report", function="total", actual="total()", expected=1238),
}
# A package's check uses `cat`, which Windows lacks.
_PROGRAMS = {
    "python": [sys.executable, "-E", "-B", "-X", "utf8"],
    "cat": [sys.executable, "-I", "-c", "import sys; sys.stdout.buffer.write(open(sys.argv[1], 'rb').read())"],
}


def create(root: Path, more_files: Mapping[str, str]) -> None:
    if not shutil.which("git"):
        raise BatonpassError("the demo works in a scratch git repository, and git was not found. Install git first.")
    for path, text in {**_FILES, **more_files}.items():
        write(root, path, text)
    commit = "git -c user.name=demo -c user.email=demo@example.com commit -qm Start"
    for command in ("git init -q", "git add .", commit):
        status, output = run(root, command)
        if status:
            raise BatonpassError(f"the demo could not make its repository: {output.strip()}")


def write(root: Path, path: str, text: str) -> None:
    file = root / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(text.encode())


def run(root: Path, command: str) -> tuple[int, str]:
    """Really run it, apart from the user's git configuration and its hooks. Of the shell there is only `&&`."""
    status, output = 0, ""
    for part in command.split(" && "):
        status, printed = _run_program(root, part)
        output += printed
        if status:
            break
    return status, output


def _run_program(root: Path, command: str) -> tuple[int, str]:
    program, *arguments = shlex.split(command)
    done = subprocess.run(
        [*_PROGRAMS.get(program, [program]), *arguments],
        cwd=root,
        env={**os.environ, "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1", "NO_COLOR": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        timeout=COMMAND_SECONDS,
    )
    return done.returncode, done.stdout.decode(errors="replace")
