"""Pure readers of what agents and people write: commands, messages, failures, paths and secrets."""
