"""Checking, simulation and verification."""
