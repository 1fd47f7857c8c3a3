"""Tests, builds and linters: which one a command runs, what came of it, and whether it was weakened.

`spelling` and `tools` know a check by its command. `summaries` finds the `forms` in an output, `streams` follows it
through pipes and files, `sharing` divides it among the checks of one call, and `results` judges each. `weakening` and
`definitions` compare files with their old texts.
"""
