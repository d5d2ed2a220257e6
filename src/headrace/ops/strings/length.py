"""Measures strings."""

from __future__ import annotations

import numpy as np

from headrace.graph.batching import PerItem
from headrace.graph.op import Spec
from headrace.graph.signature import Attr, In, Out, text
from headrace.graph.tensor import Tensor
from headrace.kernels import _utf8
from headrace.values import dtypes
from headrace.values.strings import Strings

UNITS = ("BYTE", "UTF8_CHAR")


class StringLength(PerItem):
    """Each string's length in bytes, or in UTF-8 characters, which are not checked."""

    input = In(dtypes.string)
    unit = Attr(text, "BYTE", UNITS)
    output = Out()

    def infer(self, strings: Tensor) -> Spec:
        return dtypes.int32, strings.shape

    def compute(self, strings: Strings) -> np.ndarray:
        if self.unit == "BYTE":
            return strings.lengths.astype(np.int32)
        counts = np.empty(strings.size, np.int32)
        _utf8.count_chars(*strings.spans(), counts)
        return counts.reshape(strings.shape)
