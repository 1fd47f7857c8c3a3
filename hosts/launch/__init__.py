"""Starts sessions: for the batons that are due (`worker`), or for one task from its card to its summary (`run`).

    worker ─► roster, crew ─┐
    run ─► leg, progress ───┴► station ─► launchers, process

Neither decides anything. A tick claims a baton, a `Launcher` says which program to start, and `process` starts it.
"""

MAX_SESSIONS = 4  # A worker's, unless it is told otherwise. They share one machine and one account's rate limit.
