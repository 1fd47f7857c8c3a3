"""The program that clients run for each hook: `python -I -S batonpass_hook.py HOST`.

A script is compiled on every run, so the work is in `hooks/forward.py`, whose bytecode is kept.
"""

import sys

if __name__ == "__main__":
    sys.path.append(__file__.removesuffix("batonpass_hook.py") + "hooks")
    sys.exit(__import__("forward").main())
