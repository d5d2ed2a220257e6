"""Inflates strings that were each compressed by themselves."""

from __future__ import annotations

from headrace.graph import runtime
from headrace.graph.batching import PerItem
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.values import dtypes
from headrace.values.strings import Strings
from headrace.values.workers import Workers

_KINDS = ("", "ZLIB", "GZIP", "ZSTD")
_WORTH_STARTING_THREADS = 1 << 18


class DecodeCompressed(PerItem):
    """Each string's content. `compression_type` is "ZLIB", "GZIP", "ZSTD", or "" for none."""

    bytes = In(dtypes.string)
    compression_type = Attr(text, "")
    output = Out()

    def infer(self, strings: Tensor) -> Spec:
        return dtypes.string, strings.shape

    def compute(self, strings: Strings) -> Strings:
        from headrace.records import inflate_elements

        kind = self.compression_type
        if kind not in _KINDS:
            raise ValueError(f"compression_type must be one of {list(_KINDS)}, not {kind!r}")
        if not kind:
            return strings
        workers = runtime.current().workers
        if workers is None and strings.size > 1 and strings.nbytes > _WORTH_STARTING_THREADS:
            with Workers() as temporary:
                return inflate_elements(strings, kind, temporary)
        return inflate_elements(strings, kind, workers)
