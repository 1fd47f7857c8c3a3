"""The scenario suite: what any engine that speaks the `feed` format must decide."""

from pathlib import Path

SUITE = Path(__file__).parent
