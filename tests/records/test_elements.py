import ctypes
import gzip
import io
import tracemalloc
import zlib

import numpy as np
import pytest
from conformance import make
from records.reading import flipped

from headrace import errors, limits
from headrace.kernels import _inflate
from headrace.records import elements, inflate_elements
from headrace.values.strings import Strings
from headrace.values.workers import Workers

TEXT = b"water over the wheel, " * 10
either_kind = pytest.mark.parametrize("kind", ["GZIP", "ZLIB"])


def inflated(items, kind, workers=None):
    return inflate_elements(Strings.from_bytes(items), kind, workers).to_bytes()


def zstd_frame(data, stated=None):
    size = (len(data) if stated is None else stated).to_bytes(4, "little")
    return b"\x28\xb5\x2f\xfd\xa0" + size + (len(data) << 3 | 1).to_bytes(3, "little") + data


@pytest.mark.usefixtures("either_library")
@either_kind
@pytest.mark.parametrize("threads", [1, 3])
def test_elements_of_all_sizes_and_ratios(monkeypatch, kind, threads):
    monkeypatch.setattr(elements, "_LARGE_BYTES", 100_000)
    rng = np.random.default_rng(0)
    items = [rng.bytes(n) * times for n, times in rng.integers(0, [600, 40], (200, 2))]
    items[50:50] = [bytes(100_000), b"", bytes(3_000_000), bytes(99_999)]
    packed = Strings.from_bytes([make.compressed(item, kind) for item in items], (2, -1))
    with Workers(threads) as workers:
        result = inflate_elements(packed, kind, workers)
    assert result.shape == packed.shape
    assert result.to_bytes() == items


@either_kind
def test_ordinary_elements_stay_in_the_kernel(monkeypatch, kind):
    pytest.importorskip("isal")
    monkeypatch.setattr(elements, "_content", lambda *_: pytest.fail("took the slow path"))
    items = [b"", b"a", TEXT, bytes(1 << 20), np.random.default_rng(0).bytes(70_000)]
    assert inflated([make.compressed(item, kind) for item in items], kind) == items


@pytest.mark.usefixtures("either_library")
def test_shapes_members_and_optional_headers():
    named = io.BytesIO()
    with gzip.GzipFile("name", "wb", fileobj=named) as out:
        out.write(b"named")
    members = b"".join(map(gzip.compress, [b"a", b"", b"b"]))
    assert inflated([named.getvalue(), b"", members], "GZIP") == [b"named", b"", b"ab"]
    assert inflated([zlib.compress(b"a") * 2], "ZLIB") == [b"aa"]
    assert inflate_elements(Strings.empty((2, 0)), "GZIP").shape == (2, 0)
    assert inflate_elements(Strings.scalar(zlib.compress(b"a")), "ZLIB").shape == ()


@pytest.mark.usefixtures("either_library")
@either_kind
def test_a_cut_or_extra_byte_is_an_error_that_names_the_element(kind):
    good = make.compressed(TEXT, kind)
    for bad in [good + b"\0", *(good[:size] for size in range(1, len(good)))]:
        with pytest.raises(errors.DataLossError, match="element 1") as caught:
            inflated([good, bad, bad], kind)
        assert caught.value.row == 1


@either_kind
def test_a_flipped_bit_never_gives_wrong_content(kind):
    good = make.compressed(TEXT, kind)
    for position in range(8 * len(good)):
        try:
            assert inflated([flipped(good, *divmod(position, 8))], kind) == [TEXT]
        except errors.DataLossError as error:
            assert error.row == 0


def test_the_wrong_kind_is_described():
    with pytest.raises(errors.DataLossError, match="looks like gzip"):
        inflated([gzip.compress(TEXT)], "ZLIB")


def test_the_limit_is_exact(monkeypatch):
    monkeypatch.setattr(limits, "max_record_bytes", 10)
    assert inflated([zlib.compress(bytes(10))], "ZLIB") == [bytes(10)]
    with pytest.raises(errors.ResourceExhaustedError, match=r"hr\.limits\.max_record_bytes"):
        inflated([zlib.compress(bytes(11))], "ZLIB")


def test_a_bomb_is_refused_before_the_memory_is_taken(monkeypatch):
    monkeypatch.setattr(limits, "max_record_bytes", 100 << 20)
    bombs = {"GZIP": gzip.compress(bytes(1 << 20)) * 2000, "ZSTD": zstd_frame(b"", 2 << 30)}
    tracemalloc.start()
    for kind, bomb in bombs.items():
        with pytest.raises(errors.ResourceExhaustedError):
            inflated([bomb], kind)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60 << 20


def test_zstd_takes_one_frame_that_states_its_size():
    frame = zstd_frame(TEXT)
    assert inflated([frame, zstd_frame(b""), frame + zstd_frame(b"")], "ZSTD") == [TEXT, b"", TEXT]
    unsized = b"\x28\xb5\x2f\xfd\x00\x58\x09\0\0a"
    for bad in (b"", frame[:-1], frame * 2, frame + b"junk", unsized, zstd_frame(TEXT, 5)):
        with pytest.raises(errors.InvalidArgumentError, match="element 1"):
            inflated([frame, bad], "ZSTD")


def test_isal_is_called_directly_only_if_its_state_has_the_known_layout():
    assert elements._isal() is not None

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.POINTER(ctypes.c_uint32))
    def with_other_layout(state):
        """It claims success, and has another count in the place of `total_out`."""
        state[3], state[8] = 1 << 30, 4
        return 0

    address = ctypes.cast(with_other_layout, ctypes.c_void_p).value
    assert not elements._has_known_layout(_inflate.Library(*[address] * 4))
