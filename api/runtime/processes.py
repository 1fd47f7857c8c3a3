"""Child processes that live apart from their starter."""

import subprocess
from typing import Any

# Options of `Popen`: the child outlives its starter and the terminal, and hears none of its keys. On Windows it gets a
# hidden console. With none at all, each program that it ran would open a window.
DETACHED: dict[str, Any] = {"start_new_session": True, "creationflags": getattr(subprocess, "CREATE_NO_WINDOW", 0)}
