import pytest


@pytest.fixture
def world(folder):
    """The context reset never asks git."""
    return folder


@pytest.fixture
def balanced(make_world):
    return make_world("balanced", git=False)
