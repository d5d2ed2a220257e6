import signal

import local_ray
import pytest

from headrace.kernels import _cpu


def pytest_configure():
    """A shell's background job starts with SIGINT ignored, and so would its children."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(params=["vector", "portable"])
def either_path(request):
    was_vector = _cpu.uses_vector()
    _cpu.set_portable(request.param == "portable")
    yield
    _cpu.set_portable(not was_vector)


@pytest.fixture(scope="session")
def ray_cluster():
    with local_ray.cluster(cpus=2, store_bytes=200 << 20):
        yield
