"""Show that switching off any one rule fails at least one test.

    python benchmarks/rule_knockout.py [RULE…]

A test counts only if it fails with the rule off and passes with it on. Exits 1 if some rule survives.
"""

import sys
from pathlib import Path

import pytest

from batonpass.machines.registry import Registry

TESTS = Path(__file__).resolve().parent.parent / "tests"
RULE_TESTS = ("machines", "engine", "api")


def main(names: list[str]) -> int:
    sys.path.insert(0, str(TESTS))
    from support.knockout import Knockout

    known = Registry().rules
    if unknown := [name for name in names if name not in known]:
        sys.exit(f"unknown rule {unknown[0]}")
    knockout = Knockout([known[name] for name in names or known])
    pytest.main(["-qq", *(str(TESTS / folder) for folder in RULE_TESTS)], plugins=[knockout])
    for rule in knockout.rules:
        print(f"{rule.name:<26}{knockout.caught_by.get(rule.name) or 'SURVIVED'}")
    caught = sum(map(bool, knockout.caught_by.values()))
    print(f"{caught} of {len(knockout.rules)} rules fail a test when they are switched off.")
    return 0 if caught == len(knockout.rules) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
