"""Kills writers at random points, then checks that nothing was lost, torn or started twice.

Usage: python benchmarks/faults [--kills 1000] [--writers 8] [--seed 0]

The writers share one workspace and one SQLite store. Each runs marathons that hand off half way, ticks, races the
others for the batons, and writes to the ledger. A killed one is forked again, and resends its last event by id.
It prints its counts and faults as JSON, and exits 1 if there are faults. It needs fork.
"""

import argparse
import json
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from audit import audit
from rig import Rig
from writers import rehearse, slaughter


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    for name, default in (("--kills", 1000), ("--writers", 8), ("--seed", 0)):
        parser.add_argument(name, type=int, default=default)
    options, began = parser.parse_args(), time.monotonic()
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BATONPASS_HOME"] = folder
        rehearse(Rig(Path(folder, "rehearsal")))
        rig, counts = Rig(Path(folder, "run")), {"kills": options.kills, "writers": options.writers}
        faults = [*slaughter(rig, options.kills, options.writers, random.Random(options.seed)), *audit(rig, counts)]
    print(json.dumps({**counts, "seconds": round(time.monotonic() - began), "faults": faults}, indent=2))
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
