"""The workspaces that an engine can have: a folder, a remote one, or none."""
