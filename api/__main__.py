"""`python -m batonpass`."""

import os
import sys

# `-m` puts the current folder first on the path, where a cloned repository could stand in for any library.
if not sys.flags.safe_path and sys.path[0] == os.getcwd():
    del sys.path[0]

from batonpass.cli import main

main()
