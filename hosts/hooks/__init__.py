"""The way from a client's hook to the engine and back, whichever the client.

    batonpass_hook ─► resident, or oneshot ─┐
    mcp.server ─────────────────────────────┴► bridge ─► Host.read ─► conversation ─► engine ─► Host.reply

`notes`, `callers` and `clearing` carry what one hook must tell a later one. `failsafe` answers if the engine cannot.
"""
