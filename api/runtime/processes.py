"""Finds programs, starts them apart from their starter, looks them up, and ends them with their children."""

import errno
import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

WINDOWS = sys.platform == "win32"
KILL: int = getattr(signal, "SIGKILL", signal.SIGTERM)
# Options of `Popen`: the child outlives its starter and the terminal, and hears none of its keys. On Windows it gets a
# hidden console. With none at all, each program that it ran would open a window.
DETACHED: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}

_ENDINGS = (".com", ".exe", ".bat", ".cmd")
# How the batch file that npm writes for a package's program ends: the interpreter and its flags, if any, and a path.
_SHIM = r'(?:(?P<interpreter>"%_prog%")(?P<flags>[^"\n]*)|\n)"%dp0%\\(?P<path>[^"%]+)" +%\*\s*$'
_SUSPENDED = 4


def find_program(name: str) -> str:
    """Its full path, or "". Never from the current folder, where Windows looks first and a clone may have put one."""
    endings = _ENDINGS if WINDOWS and not name.lower().endswith(_ENDINGS) else ("",)
    folders = [""] if os.path.dirname(name) else filter(os.path.isabs, (each.strip('"') for each in os.get_exec_path()))
    paths = (os.path.join(folder, name + ending) for folder in folders for ending in endings)
    return next((os.path.abspath(path) for path in paths if os.access(path, os.X_OK) and os.path.isfile(path)), "")


def command_for(words: Sequence[str]) -> list[str]:
    """What to give `Popen`, so that the program gets these very arguments. Raises `OSError` if that cannot be."""
    if not (program := find_program(words[0])):
        raise FileNotFoundError(errno.ENOENT, "it is not on the PATH, or cannot be run", words[0])
    if not (WINDOWS and program.lower().endswith((".bat", ".cmd"))):
        return [program, *words[1:]]
    # Windows runs a batch file through cmd.exe, which cuts an argument at a line end and obeys an `&` in it.
    if target := _behind_shim(Path(program)):
        return [*target, *words[1:]]
    if any(re.search(r'["%!^&|<>\r\n]', word) for word in (program, *words[1:])):
        raise OSError(errno.EINVAL, "a batch file would take its arguments for commands. Name the program that it runs")
    return [program, *words[1:]]


def _behind_shim(shim: Path) -> list[str]:
    text = shim.read_text("utf-8", errors="replace")
    if not (call := re.search(_SHIM, text)) or "@SET " in text:  # The program may need those variables.
        return []
    target = shim.parent / call["path"].replace("\\", "/")
    if not call["interpreter"]:
        return [str(target)] if target.suffix.lower() == ".exe" else []
    node = '"_prog=node"' in text and (find_program(str(shim.with_name("node.exe"))) or find_program("node.exe"))
    return [node, *call["flags"].split(), str(target)] if node else []


def split_command(text: str) -> list[str]:
    """The words of a command that the user typed. On Windows a backslash belongs to a path."""
    return shlex.split(text.replace("\\", "\\\\") if WINDOWS else text)


def process_field(pid: str, field: str) -> str:
    """One of the columns of `ps`. Empty where there is no `ps`, or no such process."""
    with suppress(OSError):
        told = subprocess.run(["ps", "-ww", "-o", f"{field}=", "-p", pid], capture_output=True).stdout
        return told.decode(errors="replace")
    return ""


class ProcessTree(subprocess.Popen[bytes]):
    """A detached process, and all that it starts: a process group, or on Windows a job."""

    if sys.platform == "win32":

        def __init__(self, command: str | Sequence[str], **options: Any) -> None:
            import ctypes

            self._kernel, self._pointer = ctypes.WinDLL("kernel32"), ctypes.c_void_p
            self._job = subprocess.Handle(self._kernel.CreateJobObjectW(None, None))
            # Suspended, so that it starts no child before it is in the job.
            super().__init__(command, creationflags=DETACHED["creationflags"] | _SUSPENDED, **options)
            self._kernel.AssignProcessToJobObject(self._pointer(self._job), self._pointer(self._handle))
            ctypes.WinDLL("ntdll").NtResumeProcess(self._pointer(self._handle))

        def signal_all(self, number: int) -> None:
            """Windows has no gentle way to end a program in another console."""
            self._kernel.TerminateJobObject(self._pointer(self._job), 1)
            self.terminate()

    else:

        def __init__(self, command: str | Sequence[str], **options: Any) -> None:
            super().__init__(command, **DETACHED, **options)

        def signal_all(self, number: int) -> None:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)
