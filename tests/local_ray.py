"""A Ray cluster that keeps to loopback. Import this before Ray, which reads settings on import."""

import os
import site
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

os.environ.update(
    # With clusters switched off, Ray uses the loopback address and looks for no other.
    RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER="0",
    RAY_USAGE_STATS_ENABLED="0",
    RAY_enable_metrics_collection="0",
    RAY_DATA_DISABLE_PROGRESS_BARS="1",
    AWS_EC2_METADATA_DISABLED="true",
)


@contextmanager
def cluster(cpus, store_bytes):
    import ray

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        # Without this file Ray asks cloud metadata servers where it is, even with usage stats off.
        Path(home, "ray_bootstrap_config.yaml").write_text("{}")
        with mock.patch.dict(os.environ, HOME=home, PYTHONUSERBASE=site.getuserbase()):
            ray.init(
                address="local",
                num_cpus=cpus,
                num_gpus=0,
                resources={"TPU": 0},
                object_store_memory=store_bytes,
                include_dashboard=False,
                log_to_driver=False,
            )
        try:
            yield
        finally:
            ray.shutdown()
