"""Tests, builds and linters: which one a command runs, what came of it, and whether it was weakened.

`spelling` and `tools` know a check by its command. `summaries` reads an output, `streams` follows it through pipes and
files, and `results` joins both with the exit status. `weakening` and `definitions` compare files with their old texts.
"""
