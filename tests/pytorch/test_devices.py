"""Delivery to a device. "meta" is a real one; for CUDA, the calls to torch are recorded."""

import gc
import threading
from contextlib import contextmanager
from itertools import islice

import pytest
import torch
from resuming import failing, outcomes, plain
from torch.utils.data import DataLoader

import headrace as hr
from headrace.data import Dataset
from headrace.torch import TorchDataset, devices

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning:torch")


class Stream:
    """Holds what has been queued on it. An event is the length of that at some time."""

    def __init__(self, device):
        self.device, self.queued = device, []

    def record_event(self):
        return self, len(self.queued)

    def wait_event(self, event):
        stream, length = event
        self.queued += stream.queued[:length]


class Cuda(threading.local):
    """As in torch, each thread has its own current device and stream."""

    def __init__(self):
        self.device, self.stream = 0, None

    @contextmanager
    def on(self, stream):
        before, self.stream = self.stream, stream
        yield
        self.stream = before


@pytest.fixture
def cuda(monkeypatch):
    state = Cuda()

    def pinned(tensor):
        copy = tensor.clone()
        copy.pinned_on = state.device
        return copy

    def copied(tensor, device, non_blocking=False):
        copy = tensor.clone()
        copy.came = (tensor.pinned_on, str(device), non_blocking, threading.current_thread().name)
        copy.by = state.stream
        state.stream.queued.append(copy)
        return copy

    monkeypatch.setattr(torch.cuda, "Stream", Stream)
    monkeypatch.setattr(torch.cuda, "stream", state.on)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda device: state.stream)
    monkeypatch.setattr(torch.cuda, "current_device", lambda: state.device)
    monkeypatch.setattr(torch.cuda, "set_device", lambda to: setattr(state, "device", to.index))
    monkeypatch.setattr(torch.Tensor, "pin_memory", pinned)
    monkeypatch.setattr(torch.Tensor, "to", copied)
    monkeypatch.setattr(torch.Tensor, "record_stream", lambda t, on: setattr(t, "kept_for", on))
    state.stream = Stream(None)
    yield state
    devices._copy_stream.cache_clear()


def batches():
    return Dataset.range(40).shuffle(9).batch(4)


def test_every_part_of_an_element_arrives_but_strings():
    element = {
        "dense": hr.ones([2, 3], hr.bfloat16),
        "text": [b"a"],
        "sparse": hr.SparseTensor([[0, 2]], [5], [1, 3]),
        "ragged": hr.ragged.constant([[1], [2, 3]]),
    }
    (given,) = DataLoader(TorchDataset(Dataset.from_tensors(element), device="meta"), None)
    assert (given["text"], given["dense"].dtype) == ([b"a"], torch.bfloat16)
    assert all(part.is_meta for part in (given["dense"], *given["sparse"], *given["ragged"]))


@pytest.mark.parametrize(("device", "index"), [("cuda", 3), ("cuda:1", 1)])
def test_the_consumers_stream_waits_for_copies_from_pinned_memory(cuda, device, index):
    cuda.device = 3
    pairs = Dataset.range(5).map(lambda x: (x, [x, -x]))
    for at, pair in enumerate(TorchDataset(pairs, device=device)):
        assert plain(pair) == [at, [at, -at]]
        for tensor in pair:
            assert tensor.came == (index, f"cuda:{index}", True, "headrace-ahead")
            assert any(tensor is each for each in cuda.stream.queued)
            assert tensor.kept_for is cuda.stream
    assert (at, cuda.device) == (4, 3)


def test_all_passes_copy_on_one_stream(cuda):
    dataset = TorchDataset(batches(), device="cuda")
    assert len({batch.by for _ in range(3) for batch in dataset}) == 1


def test_a_state_leaves_out_what_was_copied_ahead(cuda):
    first, second = (iter(TorchDataset(batches(), device="cuda")) for _ in "12")
    for _ in range(4):
        second.load_state_dict(first.state_dict())
        assert plain(list(islice(second, 3))) == plain(list(islice(first, 3)))


def test_errors_come_in_their_place(cuda):
    delivered = iter(TorchDataset(failing(), device="cuda"))
    assert list(outcomes(delivered)) == list(outcomes(iter(failing())))


def test_a_dropped_iterator_leaves_no_thread():
    gc.collect()
    before = set(threading.enumerate())
    next(iter(TorchDataset(batches().repeat(), device="meta")))
    assert set(threading.enumerate()) <= before


def test_a_worker_cannot_deliver():
    loader = iter(DataLoader(TorchDataset(batches(), device="meta"), None, num_workers=1))
    with pytest.raises(ValueError, match="num_workers=0"):
        next(loader)
    loader._shutdown_workers()
