"""Starts sessions: for the batons that are due (`worker`), or for one task from its card to its summary (`run`).

    worker ─► pool ─────────┐
    run ─► client_session ──┴► watch ─► launchers

Neither decides anything: a tick claims a baton or a restart, and the user's configuration names the program.
"""

MAX_SESSIONS = 4  # A worker's, unless it is told otherwise. They share one machine and one account's rate limit.
