"""One contender in a process of its own, so that it shares no import, cache or heap with another.

It reads a list of steps from each line, and answers with the microseconds that each took.
"""

import json
import resource
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import contenders
import marathon
from workload import Step


def processor_ns() -> float:
    """With that of the git processes which it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time_ns() + (children.ru_utime + children.ru_stime) * 1e9


CLOCKS = {"wall": time.perf_counter_ns, "processor": processor_ns}


def check(step: Step, answer: Any) -> None:
    """A marathon that is refused, or never starts, would be fast too."""
    decision = answer if isinstance(answer, dict) else answer.as_dict()
    if (decision["verdict"], decision["states"]["marathon"]) != ("allow", step["state"]):
        raise SystemExit(f"The marathon should be {step['state']} after {step['event']}, but got {decision}")


def main(name: str, folder: Path, clock_name: str) -> None:
    clock, judges, root = CLOCKS[clock_name], name in contenders.BATONPASS, folder / "work"
    root.mkdir(parents=True)
    if judges:
        marathon.make_repository(root)
    with ExitStack() as stack:
        send = getattr(contenders, name)(folder, stack)
        for line in sys.stdin:
            times = []
            for step in json.loads(line):
                for path, text in step.get("files", {}).items() if judges else ():
                    (root / path).write_text(text)
                began = clock()
                answer = send(step["event"])
                times.append((clock() - began) / 1000)
                if judges and "state" in step:
                    check(step, answer)
                if judges and step.get("commit"):
                    marathon.commit(root)
            print(json.dumps(times), flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), sys.argv[3])
