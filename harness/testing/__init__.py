"""The conformance kit, for your own tests. It needs the `testing` extra."""

from batonpass.engine.errors import needs

with needs("testing"):
    from batonpass.harness.store_contract import StoreContract, VolatileStoreContract
    from batonpass.harness.testing.helpers import VirtualClock, assert_conforms
    from batonpass.harness.testing.playing import run_scenario
    from batonpass.harness.testing.states import shortest_runs
    from batonpass.harness.testing.strategies import events, runs
    from batonpass.harness.workspace_contract import FilesContract

__all__ = [
    "FilesContract",
    "StoreContract",
    "VirtualClock",
    "VolatileStoreContract",
    "assert_conforms",
    "events",
    "run_scenario",
    "runs",
    "shortest_runs",
]
