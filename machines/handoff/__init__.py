"""The handoff chain: a frozen package, and at most one baton per line to start its successor."""
