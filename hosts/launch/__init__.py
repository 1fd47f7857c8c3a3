"""Starts sessions: for the batons that are due (`worker`), or for one task from its card to its summary (`run`).

Neither decides anything. A tick claims a baton, a `Launcher` says which program to start, and `process` starts it.
"""
