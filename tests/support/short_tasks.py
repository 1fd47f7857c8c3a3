"""The simulator with tasks of a dozen calls, whose contexts fill fast. They reach the same states for less work."""

from functools import partial

from batonpass.harness import simulation
from batonpass.harness.simulation.fitting import Fit
from batonpass.harness.simulation.workload import Workload

SHORT = Workload(
    batches=(0, 2, 2, 1, 1, 0, 1),
    batch_calls=(2,) * 4 + (3,) * 3 + (4,) * 9,
    wrong_attempts=(72, 16, 8, 4),
    edits=0.15,
    failures=0.05,
    first_tokens=20_000,
    tokens_per_call=3_300,
    window=120_000,
    seconds_per_call=4,
)
simulate = partial(simulation.simulate, fit=Fit(SHORT, "made-up short tasks"))
