"""Adapters for agent clients and frameworks."""
