"""Datasets of the records in files. A name may be a path, or a URL that fsspec can open."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import partial
from typing import Any

from headrace import ops, records
from headrace.data.dataset import Dataset
from headrace.data.stages.files import Files
from headrace.graph.conversion import to_preferred
from headrace.graph.tensor import Tensor
from headrace.records.patterns import spelled_out
from headrace.typing import TensorLike
from headrace.values import dtypes
from headrace.values.strings import Strings


class FileDataset(Dataset):
    """The records of files in one format."""

    def __init__(
        self,
        filenames: TensorLike | os.PathLike[str] | Dataset,
        num_parallel_reads: TensorLike | None,
        make_format: Callable[..., records.Format],
        **options: Any,
    ) -> None:
        def read(names: Dataset) -> Dataset:
            return Dataset(Files(type(self).__name__, names.stage, make_format, **options))

        if not isinstance(filenames, Dataset):
            tensor = _with_shards_spelled_out(to_preferred(filenames, dtypes.string))
            filenames = Dataset.from_tensor_slices(ops.Reshape.apply(tensor, [-1]))
        if num_parallel_reads is None:
            whole = read(filenames)
        else:
            whole = filenames.interleave(
                lambda name: read(Dataset.from_tensors(name)), num_parallel_reads, 1, 1
            )
        super().__init__(whole.stage)


def _with_shards_spelled_out(names: Tensor) -> Tensor:
    if not (names.is_eager and isinstance(names.known, Strings)):
        return names
    given = names.known.to_bytes()
    if not any(b"@" in name for name in given):
        return names
    return to_preferred(spelled_out(list(map(os.fsdecode, given))), dtypes.string)


class TFRecordDataset(FileDataset):
    """The records of TFRecord files, with both checksums checked.

    Without a `compression_type`, gzip and zlib are recognised. `num_parallel_reads` takes records
    in turn from that many files. `buffer_size` is only a hint.
    """

    def __init__(
        self,
        filenames: TensorLike | os.PathLike[str] | Dataset,
        compression_type: TensorLike | None = None,
        buffer_size: TensorLike | None = None,
        num_parallel_reads: TensorLike | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            filenames, num_parallel_reads, records.TFRecordFormat, compression=compression_type
        )


class TextLineDataset(FileDataset):
    """The lines of text files, without their line ends.

    Without a `compression_type`, gzip is recognised. With an `encoding`, Python decodes the text,
    CR also ends a line, and the lines come as UTF-8.
    """

    def __init__(
        self,
        filenames: TensorLike | os.PathLike[str] | Dataset,
        compression_type: TensorLike | None = None,
        buffer_size: TensorLike | None = None,
        num_parallel_reads: TensorLike | None = None,
        name: str | None = None,
        *,
        encoding: str | None = None,
    ) -> None:
        text_format = partial(records.TextFormat, encoding=encoding)
        super().__init__(filenames, num_parallel_reads, text_format, compression=compression_type)


class FixedLengthRecordDataset(FileDataset):
    """Records of `record_bytes` each, between a header and a footer in each file."""

    def __init__(
        self,
        filenames: TensorLike | os.PathLike[str] | Dataset,
        record_bytes: TensorLike,
        header_bytes: TensorLike | None = None,
        footer_bytes: TensorLike | None = None,
        buffer_size: TensorLike | None = None,
        compression_type: TensorLike | None = None,
        num_parallel_reads: TensorLike | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(
            filenames,
            num_parallel_reads,
            records.FixedFormat,
            record_bytes=record_bytes,
            header_bytes=header_bytes,
            footer_bytes=footer_bytes,
            compression=compression_type,
        )
