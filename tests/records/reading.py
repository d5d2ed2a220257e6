"""Helpers that read a whole file and note what happened."""

from headrace import errors

KINDS = ["", "GZIP", "ZLIB"]


def stored(path, data):
    path.write_bytes(data)
    return str(path)


def flipped(data, position, bit=0):
    out = bytearray(data)
    out[position] ^= 1 << bit
    return bytes(out)


def drain(file, max_records=1000, max_bytes=1 << 20):
    """Each record and each error of an open file, in order."""
    items = []
    while len(items) < 1_000_000:
        try:
            block = file.read(max_records, max_bytes)
        except errors.CancelledError:
            raise
        except errors.OpError as error:
            items.append(error)
            continue
        if block is None:
            return items
        assert 1 <= len(block.records) <= max_records
        items += block.records.to_bytes()
    raise AssertionError("the file never ends")


def outcome(file_format, path, *sizes, **options):
    with file_format.open(path, **options) as file:
        return drain(file, *sizes)


def classes(items):
    """The items, with each error replaced by its class."""
    return [item if isinstance(item, bytes) else type(item) for item in items]


def intact(items):
    return [item for item in items if isinstance(item, bytes)]
