import pytest

from support.rig import Rig, why_unavailable
from support.rig.clients import CLIENTS


@pytest.fixture(params=CLIENTS)
def host(request):
    """Parametrize `host` in a test to choose among the clients."""
    return request.param


@pytest.fixture
def bare_rig(host, tmp_path):
    if trouble := why_unavailable() or (None if CLIENTS[host].program(host).exists() else "needs `make test-clients`"):
        pytest.fail(f"Testing {host} {trouble}", pytrace=False)
    with Rig(tmp_path, host) as rig:
        yield rig


@pytest.fixture
def rig(bare_rig):
    bare_rig.install()
    return bare_rig
