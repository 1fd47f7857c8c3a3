"""Tells what a shell command would do, by parsing it.

`parser` builds a script from the text, `walk` follows it as a shell would, `programs` knows what each program does
with its arguments, `services` what it does beyond the workspace, and `effects` adds it all up.
"""

from batonpass.analysis.paths import Place
from batonpass.analysis.shell.model import CallClass, Command, Hazard, Part, Risk
from batonpass.analysis.shell.patches import FileChange, patch_changes

__all__ = ["CallClass", "Command", "FileChange", "Hazard", "Part", "Risk", "classify", "patch_changes"]


def classify(command: str, place: Place, cwd: str = ".") -> Command:
    """What `command` would do if it ran in `cwd`. Raises `InputError` if it is too large or too deeply nested."""
    # Imported late: commands such as `status` never need the tables of programs.
    from batonpass.analysis.shell import walk

    return walk.classify(command, place, cwd)
