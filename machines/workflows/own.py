"""A policy's own rule as a protocol. It is apart from what compiles one, which most policies never need."""

from attrs import field

from batonpass.engine.machine import Protocol
from batonpass.engine.values import frozen
from batonpass.formats import workflows

Source = workflows.Gate | workflows.Workflow


@frozen(eq=False)
class OwnRule(Protocol):
    """A gate or a workflow of the policy's. It has one machine and one rule."""

    source: Source = field(kw_only=True)
