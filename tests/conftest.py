import local_ray
import pytest


@pytest.fixture(scope="session")
def ray_cluster():
    with local_ray.cluster(cpus=2, store_bytes=200 << 20):
        yield
