"""Runs a test's program as two ranks that talk over loopback, and collects what each saw."""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

_QUIET = {
    "GLOO_SOCKET_IFNAME": "lo0" if sys.platform == "darwin" else "lo",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "HF_HUB_OFFLINE": "1",
    "JAX_PLATFORMS": "cpu",
    "OMP_NUM_THREADS": "1",
}


def on_two_ranks(program, folder):
    """By key: what each rank has given to `report`. The variables are those of `torchrun`."""
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = str(probe.getsockname()[1])
    paths = [str(Path(__file__).parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    common = os.environ | _QUIET | {"PYTHONPATH": os.pathsep.join(paths)}
    common |= {
        "WORLD_SIZE": "2",
        "LOCAL_WORLD_SIZE": "2",
        "MASTER_ADDR": "127.0.0.1",
        "MASTER_PORT": port,
    }
    ranks = [
        subprocess.Popen(
            [sys.executable, program], cwd=folder, env=dict(common, RANK=rank, LOCAL_RANK=rank)
        )
        for rank in "01"
    ]
    try:
        assert all(rank.wait() == 0 for rank in ranks)
    finally:
        for rank in ranks:
            rank.kill()
    each = [json.loads(Path(folder, f"seen-{rank}").read_text()) for rank in "01"]
    return {key: [rank[key] for rank in each] for key in each[0]}


def report(seen):
    Path(f"seen-{os.environ['RANK']}").write_text(json.dumps(seen))
