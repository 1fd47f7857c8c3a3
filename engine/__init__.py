"""The generic engine. It knows no protocol."""
