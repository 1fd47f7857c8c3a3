"""Tells what a shell command would do, by parsing it.

`parser` builds a script from the text, `walk` follows it as a shell would, `programs` knows what each program does
with its arguments, and `effects` adds it all up.
"""

from batonpass.machines.shell.model import CallClass, Command, Hazard, Part, Risk
from batonpass.machines.shell.patches import FileChange, patch_changes
from batonpass.machines.shell.walk import classify

__all__ = ["CallClass", "Command", "FileChange", "Hazard", "Part", "Risk", "classify", "patch_changes"]
