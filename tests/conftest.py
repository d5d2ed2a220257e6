import local_ray
import pytest

from headrace.kernels import _cpu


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
