import tomllib

import pytest


@pytest.fixture
def under(make_world):
    """A world whose policy is that TOML text."""
    return lambda text, **options: make_world(policy=tomllib.loads(text), **options)
