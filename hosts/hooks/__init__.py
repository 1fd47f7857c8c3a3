"""The way from a client's hook to the engine and back, whichever the client.

    batonpass_hook ─► resident, or oneshot ─┐
    mcp.server ─────────────────────────────┴► bridge ─► Host.read ─► conversation ─► engine ─► Host.reply

`notes`, `callers`, `clearing`, `forking` and `timers` carry what one hook must tell a later one. `moving` follows a
session to another folder. `failsafe` answers if the engine cannot.
"""
