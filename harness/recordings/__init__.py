"""Reads the files in which agents record their runs, as batonpass events."""

from batonpass.harness.recordings.files import NotARun, files_under, open_runs
from batonpass.harness.recordings.reader import Event
from batonpass.harness.recordings.recording import Recording

__all__ = ["Event", "NotARun", "Recording", "files_under", "open_runs"]
