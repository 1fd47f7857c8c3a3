"""The way from a client's hook to the engine and back, whichever the client.

    forward ─► resident, or oneshot ─┐
    mcp ─────────────────────────────┴► bridge ─► Host.read ─► conversation ─► engine ─► Host.reply

`exchange` gathers the answer, and `open_calls` follows each call to its end.
`notes` keeps what one hook must tell a later one. `callers` ties an action to its session, `authorship` tells a human's
words from the agent's, `predecessors` finds the session that a new one continues, and `moving` follows a session to
another folder. `failsafe` answers if the engine cannot. `startup` has one hook start the resident.
"""
