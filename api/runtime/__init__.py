"""Joins the pure core, a store and a workspace."""
