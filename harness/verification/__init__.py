"""Searches every reachable state of the machines, within published bounds, on the real `decide`."""

from batonpass.harness.verification.report import Report, as_data, as_text
from batonpass.harness.verification.run import verify

__all__ = ["Report", "as_data", "as_text", "verify"]
