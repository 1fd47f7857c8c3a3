"""Searches every reachable state of the machines, within published bounds, on the real `decide`."""

from batonpass.harness.verification.report import SearchReport, as_data, as_text
from batonpass.harness.verification.run import verify

__all__ = ["SearchReport", "as_data", "as_text", "verify"]
