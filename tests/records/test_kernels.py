import google_crc32c
import numpy as np
import pytest
from conformance import make

from headrace.kernels import _framing, _lines

pytestmark = pytest.mark.usefixtures("either_path")


def test_crc_matches_the_reference_at_every_size_and_alignment():
    data = np.random.default_rng(0).bytes(100_000)
    for size in [*range(2000), *range(12_200, 12_600), 99_000]:
        part = data[size % 9 :][:size]
        assert _framing.crc32c(part) == google_crc32c.value(part)


def test_frame_matches_the_reference():
    for payload in (b"", b"\0", b"x" * 1000):
        assert _framing.frame(payload) == make.framed([payload])


@pytest.mark.parametrize("length", [2**64 - 1, 2**64 - 16, 2**63, 5])
def test_split_does_not_follow_a_length_out_of_the_buffer(length):
    stated = length.to_bytes(8, "little")
    data = np.frombuffer(stated + make.masked_crc(stated) + bytes(8), np.uint8)
    assert _framing.split(data, 2**64 - 1, False, np.empty(4, np.int64)) == 0


@pytest.mark.parametrize("share", [0.005, 0.1, 0.5, 1.0])
@pytest.mark.parametrize("room", [0, 1, 65, 5000])
def test_lines_match_a_plain_split_and_stay_within_their_room(share, room):
    rng = np.random.default_rng(1)
    data = np.where(rng.random(3001) < share, 10, rng.choice([13, 97, 0], 3001)).astype(np.uint8)
    lines = data.tobytes().split(b"\n")[:-1][:room]
    ends, lengths = np.full((2, room + 8), -7)
    count = _lines.split(data, 1 << 30, ends[:room], lengths[:room])
    assert lengths[:count].tolist() == [len(line.removesuffix(b"\r")) for line in lines]
    assert ends[:count].tolist() == np.cumsum([len(line) + 1 for line in lines]).tolist()
    assert (ends[room:] == -7).all()
