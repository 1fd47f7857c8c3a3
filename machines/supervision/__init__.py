"""Supervision: waits out a usage limit, restarts a client that failed, and notices one that has gone silent."""
