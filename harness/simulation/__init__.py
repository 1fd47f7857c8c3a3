"""See what a policy does before turning it on: modelled agents and users against the real engine."""

from batonpass.harness.simulation.agents import diligent
from batonpass.harness.simulation.fitting import fit
from batonpass.harness.simulation.results import Report
from batonpass.harness.simulation.simulator import simulate
from batonpass.harness.simulation.view import View

__all__ = ["Report", "View", "diligent", "fit", "simulate"]
