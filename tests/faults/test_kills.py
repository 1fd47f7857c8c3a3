"""The short version of `benchmarks/faults`."""

import json
import subprocess
import sys
from pathlib import Path

RIG = Path(__file__).parents[2] / "benchmarks" / "faults"


def test_killed_writers_lose_nothing_tear_nothing_and_start_nothing_twice():
    done = subprocess.run([sys.executable, RIG, "--kills", "40"], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    report = json.loads(done.stdout)
    assert report["batons"] == report["launches"] >= report["successors"] > 0
    assert report["ledger writes"] >= 16
