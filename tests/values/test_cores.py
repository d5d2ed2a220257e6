"""The default number of threads follows a container's CPU quota."""

import os

import pytest

from headrace import _cores, limits

V1 = "4:memory:/job\n3:cpu,cpuacct:/job\n"


def v1_files(folder, quota):
    return {f"{folder}/cpu.cfs_quota_us": quota, f"{folder}/cpu.cfs_period_us": "100000"}


@pytest.mark.parametrize(
    ("own_groups", "files", "expected"),
    [
        ("0::/\n", {"cpu.max": "250000 100000\n"}, 3),
        ("0::/\n", {"cpu.max": "5000 100000\n"}, 1),
        ("0::/\n", {"cpu.max": "max 100000\n"}, 64),
        ("0::/\n", {"cpu.max": "9900000 100000\n"}, 64),
        ("0::/pod/job\n", {"pod/cpu.max": "400000 100000", "pod/job/cpu.max": "max 100000"}, 4),
        (V1, v1_files("cpu,cpuacct/job", "800000"), 8),
        (V1, v1_files("cpu,cpuacct", "200000"), 2),
        (V1, v1_files("cpu", "200000"), 2),
        (V1, v1_files("cpu,cpuacct/job", "-1"), 64),
        ("", {}, 64),
    ],
)
def test_quota(tmp_path, monkeypatch, own_groups, files, expected):
    for name, text in {"own": own_groups, **files}.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(_cores, "_GROUPS", str(tmp_path))
    monkeypatch.setattr(_cores, "_OWN_GROUPS", str(tmp_path / "own"))
    monkeypatch.setattr(_cores, "_cpu_quota", _cores._cpu_quota.__wrapped__)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(limits, "threads", None)
    monkeypatch.delenv("HEADRACE_THREADS", raising=False)
    assert limits.thread_count() == expected
