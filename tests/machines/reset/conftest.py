import pytest


@pytest.fixture
def world(folder):
    """The context reset never asks git."""
    return folder


@pytest.fixture
def original(make_world):
    return make_world("original", git=False)


@pytest.fixture
def eager(make_world):
    """Signals at the second failure, so that a count shows before E010 refuses the third call."""
    return make_world(policy={"reset": {"failures": 2}}, git=False)
