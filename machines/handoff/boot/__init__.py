"""Boot: a successor checks its package against the world before it trusts a word of it."""
