"""Reading from s3, gs, hf and http, which are all one store on loopback."""

import gzip
import multiprocessing
import sys
import threading
from collections import Counter

import numpy as np
import pytest
from records.reading import classes, drain, outcome

import headrace as hr
from headrace import errors, limits, records
from headrace.data import Dataset, FixedLengthRecordDataset, TextLineDataset, TFRecordDataset
from headrace.io import gfile
from headrace.kernels import _framing
from headrace.records import TFRecordFormat
from headrace.records.remote import clients, web
from headrace.values.workers import Workers

RECORDS = [np.random.default_rng(seed).bytes(5000) for seed in range(100)]
FRAMED = b"".join(map(_framing.frame, RECORDS))


def listed(dataset):
    return list(dataset.as_numpy_iterator())


def failing(status, times=10**9):
    left = iter(range(times))
    return lambda request: None if next(left, None) is None else status


class Meeting:
    """Holds the chosen requests until `count` of them are under way at once."""

    def __init__(self, count, chosen):
        self.count, self.chosen, self.waiting = count, chosen, []
        self.met, self.over = False, threading.Event()

    def __call__(self, request):
        if request.action == "read" and self.chosen(request) and not self.over.is_set():
            self.waiting.append(request)
            self.met = len(self.waiting) >= self.count
            if self.met or not self.over.wait(10):
                self.over.set()


@pytest.mark.parametrize("content", [b"", FRAMED[:5016], FRAMED], ids=len)
def test_a_file_reads_whole_with_no_request_but_for_its_bytes(store, root, content):
    store.objects["a b+[é]"] = content
    assert records.read_file(f"{root}/a b+[é]").item() == content
    assert store.sent_bytes <= len(content) + 200
    assert {request.action for request in store.requests} == {"read"}


def test_one_file_has_many_requests_under_way(store, root):
    store.objects["f"] = data = np.random.default_rng(0).bytes(24 << 20)
    store.before = meeting = Meeting(8, lambda request: request.start >= 10 << 20)
    assert b"".join(listed(FixedLengthRecordDataset(f"{root}/f", 1 << 16))) == data
    assert meeting.met


READERS = {
    "in turn": TextLineDataset,
    "parallel": lambda names: TextLineDataset(names, num_parallel_reads=4),
    "flat_map": lambda names: Dataset.from_tensor_slices(names).flat_map(TextLineDataset),
    "read_file": lambda names: Dataset.from_tensor_slices(names).map(hr.io.read_file),
}


@pytest.mark.parametrize("reader", READERS)
def test_small_files_are_fetched_together_with_one_request_each(store, root, reader, monkeypatch):
    monkeypatch.setattr(limits, "threads", 1)
    store.objects.update({f"{number:02}": b"%d" % number for number in range(40)})
    first = "00" if reader == "read_file" else "24"  # The others gather pace.
    store.before = meeting = Meeting(12, lambda request: request.key >= first)
    names = [f"{root}/{key}" for key in store.objects]
    assert listed(READERS[reader](names)) == list(store.objects.values())
    assert meeting.met
    assert Counter(request.key for request in store.requests) == dict.fromkeys(store.objects, 1)


@pytest.mark.parametrize("parallel", [None, 3])
def test_reading_ahead_keeps_to_the_budget(store, monkeypatch, parallel):
    monkeypatch.setattr(limits, "read_ahead_bytes", 4 << 20)
    # The chunks in hand count too, and their number grows with the threads.
    monkeypatch.setattr(limits, "threads", 2)
    monkeypatch.setattr(limits, "chunk_bytes", 16 << 10)
    store.objects.update(dict.fromkeys("abcdef", bytes(4 << 20)))
    names = [f"{store.url('http')}/{key}" for key in store.objects]
    dataset = FixedLengthRecordDataset(names, 1 << 13, num_parallel_reads=parallel)
    for count, _ in enumerate(dataset.take(2000), 1):
        assert store.sent_bytes <= (count << 13) + limits.read_ahead_bytes


def test_a_compressed_file_leaves_half_the_budget_for_inflating(store, monkeypatch):
    monkeypatch.setattr(limits, "read_ahead_bytes", 2 << 20)
    store.objects["f"] = gzip.compress(FRAMED * 30, 0)
    with TFRecordFormat().open(f"{store.url('http')}/f") as file:
        held = [file._stored.held for _ in iter(lambda: file.read(100, 1 << 16), None)]
    assert 1 << 19 < max(held) <= 1 << 20


def test_files_of_one_folder_are_not_mixed_up(store, root):
    keys = ["a/1", "a/11", "a/x=1.gz", "b/1", "a/2", "a/with space", "a/3", "1"]
    store.objects.update({key: key.encode() for key in keys})
    lines = TextLineDataset([f"{root}/{key}" for key in keys], "")
    assert listed(lines) == [key.encode() for key in keys]


def test_files_that_are_read_side_by_side_are_fetched_side_by_side(store):
    store.objects.update({str(number): FRAMED * 4 for number in range(8)})
    store.before = meeting = Meeting(4, lambda each: each.key > "1" and each.start == 128 << 10)
    names = [f"{store.url('http')}/{key}" for key in store.objects]
    assert len(listed(TFRecordDataset(names, num_parallel_reads=8))) == 8 * 4 * len(RECORDS)
    assert meeting.met


def test_a_look_at_the_first_record_fetches_little(store):
    store.objects["f"] = FRAMED * 100
    assert outcome(TFRecordFormat(), f"{store.url('s3')}/f", 1, 1, stop=1) == RECORDS[:1]
    assert store.sent_bytes < 1 << 20


@pytest.mark.parametrize("reader", ["in turn", "parallel", "flat_map"])
def test_states_are_those_of_a_reader_that_does_not_look_ahead(store, reader):
    store.objects.update(
        {str(n): b"".join(b"%d.%d\n" % (n, k) for k in range(n % 4)) for n in range(14)}
    )
    dataset = READERS[reader]([f"{store.url('http')}/{key}" for key in store.objects]).batch(2)
    expected, iterator = [batch.tolist() for batch in listed(dataset)], dataset.as_numpy_iterator()
    for done in range(len(expected)):
        resumed = dataset.as_numpy_iterator()
        resumed.load_state_dict(iterator.state_dict())
        assert [batch.tolist() for batch in resumed] == expected[done:]
        next(iterator)


def test_the_failure_of_a_file_to_come_waits_for_its_turn(store, root):
    store.objects.update({key: key.encode() for key in "abde"})
    iterator = TextLineDataset([f"{root}/{key}" for key in "abcde"]).as_numpy_iterator()
    assert [next(iterator), next(iterator)] == [b"a", b"b"]
    with pytest.raises(errors.NotFoundError, match=f"{root}/c"):
        next(iterator)
    assert list(iterator) == [b"d", b"e"]


@pytest.mark.parametrize(
    ("status", "error", "requests"),
    [(403, errors.PermissionDeniedError, 1), (503, errors.UnavailableError, 3)],
)
def test_a_failure_at_opening_has_its_class(store, root, status, error, requests):
    store.objects["f"], store.before = FRAMED, failing(status)
    with pytest.raises(error, match=f"{root}/f"):
        listed(TFRecordDataset(f"{root}/f"))
    assert len(store.requests) == requests
    with pytest.raises(error, match=f"{root}/f"):
        gfile.GFile(f"{root}/f").read()


def test_a_passing_failure_is_tried_again(store, root):
    store.objects["f"], store.before = FRAMED, failing(503, times=2)
    assert listed(TFRecordDataset(f"{root}/f")) == RECORDS
    store.before = failing(503, times=1)
    assert gfile.stat(f"{root}/f").length == len(FRAMED)


@pytest.mark.parametrize("scheme", ["gs", "http"])
def test_a_silent_server_is_asked_again(store, scheme, monkeypatch):
    """The clients of S3 and the Hub have timeouts of their own."""
    monkeypatch.setattr(web, "_SILENCE_SECONDS", 1)
    asked_again = threading.Event()

    def stall_once(request):
        if len(store.requests) == 1:
            asked_again.wait(20)
        asked_again.set()

    store.objects["f"], store.before = b"mill", stall_once
    assert gfile.GFile(f"{store.url(scheme)}/f").read() == "mill"
    assert len(store.requests) > 1


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_dropped_connections_lose_nothing(store, root, pack):
    store.objects["f"], store.drops = pack(FRAMED), [100_000, 10]
    assert listed(TFRecordDataset(f"{root}/f")) == RECORDS
    assert not store.drops


def test_retries_are_bounded(store):
    store.objects["f"], store.drops = FRAMED, [0] * 10
    with pytest.raises(errors.UnavailableError):
        TFRecordFormat().open(f"{store.url('http')}/f")
    assert len(store.drops) == 7


@pytest.mark.parametrize("new", [b"B" * 500_000, b"B" * 600_000, b"B"], ids=len)
def test_a_replaced_object_is_never_spliced(store, root, new):
    store.before = lambda request: store.objects.update(f=new if request.start else old)
    old = b"A" * 500_000
    *good, error = outcome(records.FixedFormat(100), f"{root}/f")
    assert set(good) == {b"A" * 100}
    assert isinstance(error, errors.DataLossError) and "replaced" in error.message
    with pytest.raises(errors.DataLossError, match=f"{root}/f.*replaced"):
        gfile.GFile(f"{root}/f", "rb").read()


@pytest.mark.parametrize(("ranges", "sized"), [(True, True), (False, True), (False, False)])
def test_web_servers_of_each_kind(store, ranges, sized):
    store.objects["f"], store.takes_ranges, store.tells_size = FRAMED, ranges, sized
    url, start = f"{store.url('http')}/f?key=1", records.Position(5016 * 60, 60)
    assert outcome(TFRecordFormat(""), url, start=start) == RECORDS[60:]
    store.requests.clear()
    store.drops = [200_000, 10] if sized else []
    assert listed(TFRecordDataset(url)) == RECORDS
    assert ranges or len(store.requests) == 1 + 2 * sized


@pytest.mark.parametrize("ranges", [True, False])
def test_content_encoding_is_undone(store, ranges):
    store.objects["f"], store.content_encoding = gzip.compress(FRAMED), "gzip"
    store.takes_ranges = ranges
    assert records.read_file(f"{store.url('http')}/f").item() == FRAMED


@pytest.mark.parametrize("ranges", [True, False])
def test_many_web_files_can_be_open(store, ranges):
    store.objects.update(dict.fromkeys(map(str, range(110)), bytes(1 << 20)))
    store.takes_ranges = ranges
    names = [f"{store.url('http')}/{key}" for key in store.objects]
    assert (
        len(listed(FixedLengthRecordDataset(names, 1000, num_parallel_reads=110).take(110))) == 110
    )


def test_closing_ends_a_wait(store):
    store.objects["f"], waiting, over = FRAMED, threading.Event(), threading.Event()
    store.before = lambda request: waiting.set() or (over.wait(20) and 403)
    with Workers(2) as workers:
        job = workers.submit(lambda: TFRecordFormat().open(f"{store.url('s3')}/f", workers=workers))
        assert waiting.wait(20)
    with pytest.raises(errors.CancelledError):
        job.result()
    over.set()


def test_gfile_reads_lines_and_seeks(store, root):
    store.objects["f"] = data = b"".join(b"%d\n" % number for number in range(100_000))
    with gfile.GFile(f"{root}/f", "rb") as file:
        assert file.readlines() == data.splitlines(keepends=True)
        assert store.sent_bytes <= len(data) + 200
        file.seek(-6, 2)
        assert file.read() == b"99999\n"
        file.seek(2)
        assert (file.readline(), file.tell()) == (b"1\n", 4)


def test_a_folder_is_not_a_file(store, writable):
    store.objects["d/f"] = b""
    assert classes(outcome(TFRecordFormat(), f"{writable}/d/f")) == []
    with pytest.raises(errors.FailedPreconditionError, match="folder"):
        TFRecordFormat().open(f"{writable}/d")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "fsspec.core", None)
    with pytest.raises(ImportError, match="pip install fsspec"):
        TFRecordFormat().open("memory://f")


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_goes_on_with_an_open_url(store, root):
    store.objects["f"] = FRAMED
    with TFRecordFormat().open(f"{root}/f") as file:
        file.read(1, 1)
        child = multiprocessing.get_context("fork").Process(
            target=lambda: sys.exit(drain(file) != RECORDS[1:]), daemon=True
        )
        child.start()
        child.join(30)
        assert child.exitcode == 0
        assert drain(file) == RECORDS[1:]


def test_records_by_number_are_fetched_together(store, root):
    store.objects.update(a=FRAMED, b=FRAMED)
    indexed = hr.data.IndexedRecords([f"{root}/a", f"{root}/b"])
    numbers = [199, 3, 4, 5, *range(10, 190, 9), 3]
    store.before = meeting = Meeting(15, lambda request: request.start)
    assert indexed.__getitems__(numbers) == [RECORDS[number % 100] for number in numbers]
    assert meeting.met
    store.objects["b"] = FRAMED[:-100]
    with pytest.raises(errors.DataLossError, match="b: record 99"):
        indexed.__getitems__([0, 199])


def test_an_outage_that_is_over_when_the_bytes_are_needed_does_no_harm(store):
    store.objects["f"], url = FRAMED, f"{store.url('http')}/f"
    with Workers(1) as workers:
        store.before = failing(503)
        (upcoming := records.Upcoming(workers)).add(url)
        assert upcoming._files[0]._requests[0].answer.exception(20)
        store.before = lambda request: None
        assert outcome(TFRecordFormat(), url, workers=workers) == RECORDS


def test_other_asynchronous_stores_are_read_by_ranges_too(store, monkeypatch):
    """S3 without its own client stands for them."""
    monkeypatch.delitem(clients._BY_SCHEME, "s3")
    store.objects["f"] = FRAMED
    assert listed(TFRecordDataset("s3://bucket/f")) == RECORDS
    store.before = lambda request: store.objects.update(f=new) if request.start else None
    new = bytes(len(FRAMED))
    with pytest.raises(errors.DataLossError, match="replaced"):
        listed(TFRecordDataset("s3://bucket/f"))
