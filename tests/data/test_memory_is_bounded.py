"""Peak memory of a whole process, on data that would take gigabytes if chunks were counted."""

import subprocess
import sys
import zlib

import pytest
from conformance import make

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")

PROGRAM = """
import sys
import headrace as tf
tf.limits.threads = 2
records = tf.data.TFRecordDataset(sys.argv[1])
inflated = records.map(lambda record: tf.io.decode_compressed(record, "ZLIB"))
numbers = tf.data.Dataset.range(22_000)
count = sum(1 for _ in ({pipeline}).prefetch(tf.data.AUTOTUNE))
print(count, open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


@pytest.mark.parametrize(
    ("pipeline", "count"),
    [
        ("inflated", 22_000),
        ("inflated.shuffle(20)", 22_000),
        ("inflated.map(lambda x: tf.strings.substr(x, 0, 2)).batch(22_000)", 1),
        ("inflated.map(lambda x: tf.strings.substr(x, 0, 2)).cache()", 22_000),
        ("numbers.map(lambda n: tf.range(n // 20_000 * 50_000))", 22_000),
        ("numbers.map(lambda n: tf.range(n % 3)).padded_batch(10, [5000])", 2200),
        ("numbers.skip(20_000).interleave(lambda n: inflated.take(1), 50)", 2000),
    ],
)
def test_small_records_that_suddenly_expand_a_thousandfold(tmp_path, pipeline, count):
    small, large = (make.framed([zlib.compress(bytes(size))]) for size in (10, 400_000))
    path = make.file(tmp_path / "f", small * 20_000 + large * 2000)
    command = [sys.executable, "-c", PROGRAM.format(pipeline=pipeline), path]
    seen, kilobytes = map(int, subprocess.check_output(command).split())
    assert seen == count
    # Uncounted, it is 800 MB. A cheap function's chunks stretch to three times the budget.
    assert kilobytes < 300_000
