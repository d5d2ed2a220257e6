"""Types for the annotations of code that uses headrace."""

from headrace.graph.tensor import TensorLike as TensorLike
from headrace.values.dtypes import DTypeLike as DTypeLike
from headrace.values.names import offer as _offer
from headrace.values.shapes import ShapeLike as ShapeLike

_offer(__name__)
