import pytest

from batonpass import Engine
from batonpass.formats import wire
from batonpass.harness.check.doubts import concerned


@pytest.mark.parametrize(("named", "is_found"), [("Bash", True), ("shell", True), ("Read", False)])
def test_a_rule_is_found_by_the_names_that_its_gate_knows(named, is_found):
    with Engine(None, store="memory", policy={"gate": {"quiet": {"deny": {"tool": named}}}}) as engine:
        call = engine._parts.classifier.classify(wire.ToolCall("1", "shell"), wire.Shell("ls"))
        assert bool(list(concerned(engine._parts.book, call))) == is_found
        assert (engine.queries.rule_on("shell") == "gate.quiet") == is_found
