"""A policy's own gates and workflows, compiled to ordinary charts."""
