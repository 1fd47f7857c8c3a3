"""`python -m batonpass`."""

from batonpass.cli import main

main()
