"""Scores the message reader on the model-labelled messages, and times the word functions.

Usage: python benchmarks/words.py [BATCH.toml ...]
"""

import sys
import timeit
import tomllib
from collections import Counter
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from batonpass.analysis.intent import Intent, Reply, promises_savings, read_message, similarity
from batonpass.analysis.secrets import mask_secrets

BATCHES = Path(__file__).parent.parent / "tests" / "analysis" / "intent" / "messages"
PROSE = "The loader skips records without a DOI, 所以先不要一口气做完。See src/load.py:12 for token=1.\n"
TIMED: dict[str, Callable[[str], object]] = {
    "read_message": read_message,
    "similarity": lambda text: similarity(text, text[1:]),
    "promises_savings": promises_savings,
    "mask_secrets": mask_secrets,
}


def as_expected(intent: Intent, expect: dict[str, Any]) -> bool:
    return all(getattr(intent, field) == (None if value == "none" else value) for field, value in expect.items())


def score(batch: Path) -> None:
    right, total = Counter[str](), Counter[str]()
    false_confirmations = 0
    for label, group in tomllib.loads(batch.read_text(encoding="utf-8")).items():
        for text in group["texts"]:
            intent = read_message(text)
            falsely_confirms = intent.reply is Reply.CONFIRM and group["expect"].get("reply") != "confirm"
            false_confirmations += falsely_confirms
            total[label] += 1
            if as_expected(intent, group["expect"]) and not falsely_confirms:
                right[label] += 1
            else:
                print(f"  misread ({label}): {text!r}")
    print(f"{batch.name}: {right.total()}/{total.total()} right, {false_confirmations} false confirmations")
    print("  " + ", ".join(f"{label} {right[label]}/{count}" for label, count in total.items()))


def time_functions() -> None:
    sizes = (100, 10_000, 100_000, 1_000_000)
    print(f"\n{'ms, best of 5':<18}" + "".join(f"{size:>12,}" for size in sizes) + " characters")
    for name, function in TIMED.items():
        texts = ((PROSE * (size // len(PROSE) + 1))[:size] for size in sizes)
        seconds = (min(timeit.repeat(partial(function, text), number=1, repeat=5)) for text in texts)
        print(f"{name:<18}" + "".join(f"{best * 1000:>12.2f}" for best in seconds))


if __name__ == "__main__":
    for path in [Path(argument) for argument in sys.argv[1:]] or sorted(BATCHES.glob("*.toml")):
        score(path)
    time_functions()
