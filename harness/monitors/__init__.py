"""Invariants 1 to 7 and 10, judged from outside: no module here imports a machine.

    monitors, before = Monitors.of(engine.policy), engine.status()
    decision, after = engine.send(event), engine.status()
    monitors = monitors.after(Seen(event, Truth(...), decision, before, after, workspace))  # Or raises Violation.

`Monitors` is a frozen, hashable value that holds no time and no baton's id, so a search can keep one in each state.
"""

from batonpass.harness.monitors.seen import Does, Says, Seen, Truth, Violation
from batonpass.harness.monitors.watch import Monitors

__all__ = ["Does", "Monitors", "Says", "Seen", "Truth", "Violation"]
