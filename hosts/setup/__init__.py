"""Puts batonpass into a client's settings, takes it out again, and checks that it works."""
