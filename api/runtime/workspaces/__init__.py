"""The workspaces that an engine can have: a folder, or none."""
