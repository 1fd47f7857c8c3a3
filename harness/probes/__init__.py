"""Ways to look into a running engine, or to kill it, that the simulator, the search and `check` share."""
