"""The tables tell the whole story."""

import pytest

from batonpass.machines.registry import Registry


@pytest.mark.parametrize("protocol", Registry().protocols, ids=lambda protocol: protocol.name)
def test_each_rule_stands_in_a_table_of_its_protocol(protocol):
    in_tables = {rule for machine in protocol.machines for rule in machine.chart.rules}
    assert {rule.name for rule in protocol.rules} <= in_tables
