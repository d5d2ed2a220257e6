"""Element types, with TensorFlow's names and integer codes."""

from __future__ import annotations

import builtins
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np

_NUMPY_FORMS = (np.dtype, type)
_KNOWN: dict[object, DType] = {}


class DType:
    """The type of a tensor's elements. There is one object for each type."""

    def __init__(self, name: str, code: int, kind: str, size: int) -> None:
        self.name = name
        self.as_datatype_enum = code
        self.size = size
        self.is_bool = kind == "b"
        self.is_integer = kind in "iu"
        self.is_unsigned = kind == "u"
        self.is_floating = kind == "f"
        self.is_complex = kind == "c"
        self.is_numeric = kind in "iufc"
        self.is_numpy_compatible = kind != "h"
        self.base_dtype = self
        _KNOWN[name] = _KNOWN[code] = self

    @cached_property
    def numpy(self) -> np.dtype:
        """The NumPy dtype of the arrays that users get."""
        if self is bfloat16:
            import ml_dtypes

            return np.dtype(ml_dtypes.bfloat16)
        return np.dtype(self.name if self.is_numeric or self.is_bool else object)

    @property
    def as_numpy_dtype(self) -> Any:
        """The NumPy scalar type."""
        return self.numpy.type

    @property
    def real_dtype(self) -> DType:
        """The type of the real part."""
        return {complex64: float32, complex128: float64}.get(self, self)

    @property
    def min(self) -> Any:
        """The lowest finite value."""
        return self._range().min

    @property
    def max(self) -> Any:
        """The highest finite value."""
        return self._range().max

    def _range(self) -> Any:
        if self is bfloat16:
            import ml_dtypes

            return ml_dtypes.finfo(self.numpy)
        if not (self.is_integer or self.is_floating):
            raise TypeError(f"{self.name} has no lowest or highest value")
        return np.iinfo(self.numpy) if self.is_integer else np.finfo(self.numpy)

    def is_compatible_with(self, other: DTypeLike) -> builtins.bool:
        """Whether `other` names this type."""
        return self is as_dtype(other)

    def __eq__(self, other: Any) -> builtins.bool:
        if type(other) is DType:
            return self is other
        try:
            return self is as_dtype(other)
        except TypeError:
            return False

    def __hash__(self) -> int:
        return self.as_datatype_enum

    def __reduce__(self) -> tuple[Any, ...]:
        return as_dtype, (self.name,)

    def __repr__(self) -> str:
        return f"tf.{self.name}"

    def __str__(self) -> str:
        return f"<dtype: {self.name!r}>"


float32 = DType("float32", 1, "f", 4)
float64 = double = DType("float64", 2, "f", 8)
int32 = DType("int32", 3, "i", 4)
uint8 = DType("uint8", 4, "u", 1)
int16 = DType("int16", 5, "i", 2)
int8 = DType("int8", 6, "i", 1)
string = DType("string", 7, "s", 8)
complex64 = DType("complex64", 8, "c", 8)
int64 = DType("int64", 9, "i", 8)
bool = DType("bool", 10, "b", 1)
bfloat16 = DType("bfloat16", 14, "f", 2)
uint16 = DType("uint16", 17, "u", 2)
complex128 = DType("complex128", 18, "c", 16)
float16 = half = DType("float16", 19, "f", 2)
resource = DType("resource", 20, "h", 8)
variant = DType("variant", 21, "h", 8)
uint32 = DType("uint32", 22, "u", 4)
uint64 = DType("uint64", 23, "u", 8)

_KNOWN.update({"half": half, "double": double, "float": float32, float: float32})

INDICES = (int32, int64)
SIGNED = (int8, int16, int32, int64)
INTEGERS = (*SIGNED, uint8, uint16, uint32, uint64)
FLOATS = (bfloat16, float16, float32, float64)
COMPLEX = (complex64, complex128)
REALS = (*INTEGERS, *FLOATS)
NUMBERS = (*REALS, *COMPLEX)


DTypeLike: TypeAlias = DType | np.dtype[Any] | type | str | int
"""Whatever `as_dtype` takes."""


def as_dtype(type_value: DTypeLike) -> DType:
    """The DType for a DType, a name, TensorFlow's integer code, or a NumPy or Python type."""
    if type(type_value) is DType:
        return type_value
    if isinstance(type_value, _NUMPY_FORMS) and type_value not in _KNOWN:
        numpy_type = np.dtype(type_value)
        if numpy_type.kind in "OSUT":
            return string
        if numpy_type.name in _KNOWN:
            # Reading a NumPy dtype's name is slow.
            _KNOWN[type_value] = _KNOWN[numpy_type.name]
    try:
        return _KNOWN[type_value]
    except (KeyError, TypeError):
        raise TypeError(f"cannot convert {type_value!r} to a dtype") from None


def optional_dtype(type_value: DTypeLike | None) -> DType | None:
    """`as_dtype`, for an argument that may be left out."""
    return None if type_value is None else as_dtype(type_value)
