"""Ops that make a queue."""

from __future__ import annotations

from headrace.graph.op import Spec
from headrace.graph.randomness import mix, resolved_seed
from headrace.graph.signature import Attr, Out, integer, tuple_of
from headrace.ops.handles import MakesResource
from headrace.ops.queues.elements import Components
from headrace.ops.queues.state import Queue, ShuffleQueue
from headrace.values.dtypes import as_dtype
from headrace.values.shapes import TensorShape, as_shape


class _MakesQueue(MakesResource, abstract=True):
    component_types = Attr(tuple_of(as_dtype))
    shapes = Attr(tuple_of(as_shape), ())
    capacity = Attr(integer, -1)
    handle = Out()

    def infer(self) -> Spec:
        if not self.component_types:
            raise ValueError("a queue needs at least one component")
        if len(self.shapes) not in (0, len(self.component_types)):
            raise ValueError(f"there are {len(self.component_types)} components, but {self.shapes}")
        for shape in self.shapes:
            self.check_shape(shape)
        self.components = Components(self.component_types, self.shapes)
        return super().infer()

    def check_shape(self, shape: TensorShape) -> None:
        """Raise unless a component may be declared with this shape."""
        shape.assert_is_fully_defined()

    def create(self) -> Queue:
        return Queue(self.components, self.capacity)


class FIFOQueue(_MakesQueue):
    """A queue that keeps its elements in order. A negative capacity means no limit."""

    op_type = "FIFOQueueV2"


class PaddingFIFOQueue(_MakesQueue):
    """A FIFO queue whose shapes may have unknown sizes, which a batch pads with zeros."""

    op_type = "PaddingFIFOQueueV2"

    def check_shape(self, shape: TensorShape) -> None:
        if shape.rank is None:
            raise ValueError("the rank of each component must be known")


class RandomShuffleQueue(_MakesQueue):
    """A queue that gives its elements in random order, which a seed makes repeatable."""

    op_type = "RandomShuffleQueueV2"
    min_after_dequeue = Attr(integer, 0)
    seed = Attr(integer, 0)
    seed2 = Attr(integer, 0)

    def create(self) -> Queue:
        seed = mix(self.seed, self.seed2) if self.seed or self.seed2 else resolved_seed(None)
        return ShuffleQueue(self.components, self.capacity, self.min_after_dequeue, seed)
