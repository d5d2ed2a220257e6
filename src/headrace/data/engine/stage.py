"""The two halves of a stage: an unchanging description, and a cursor for one pass over it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from headrace import errors
from headrace.data.engine.chunk import Item
from headrace.graph.conversion import convert_to_tensor, first_tensor, to_tensor
from headrace.graph.randomness import mix, resolved_seed
from headrace.graph.scope import EAGER
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.dtypes import DType
from headrace.values.workers import Workers

AUTOTUNE = -1
INFINITE = -1
UNKNOWN = -2

State: TypeAlias = Any
"""Plain data, as JSON holds it, from which a cursor can go on. None stands for the start."""


class Context(NamedTuple):
    """What a cursor is opened with."""

    workers: Workers
    chunk_bytes: int
    lookahead: int
    """How many chunks of one feed may be in work at once."""
    read_ahead_bytes: int
    epoch: int
    """Differs for each iterator and each round of `repeat`."""
    branch: int
    """Differs for each use of one stage within an epoch. Seeded stages ignore it."""
    seeds: dict[int, int]
    """By the id of a stage: its seed, which a saved state may have replaced."""
    memory: dict[object, Any]
    """What stages keep for as long as the iterator lives."""
    bindings: dict[int, Any]
    """By id: the values of symbolic tensors, and what stages keep for just these values."""
    unrepeatable: set[str]
    """A phrase for each source in use that may not give the same elements a second time."""
    batch_size: int = 1
    """The size of the batches that a later stage makes."""

    def value(self, tensor: Tensor) -> Value:
        """The value of a stage's parameter."""
        return self.bindings[id(tensor)] if tensor.known is None else tensor.known

    def number(self, tensor: Tensor) -> int:
        """The value of a stage's integer parameter."""
        return int(self.value(tensor).item())

    def branched(self, index: int) -> Context:
        """The context for one of several inputs."""
        return self._replace(branch=mix(self.branch, index))

    def divided(self, parts: int) -> Context:
        """The context for one of `parts` inputs that are open together and share the budgets."""
        return self._replace(
            chunk_bytes=min(self.chunk_bytes, max(2 * self.chunk_bytes // parts, 128 << 10)),
            lookahead=-(-self.lookahead // parts),
            read_ahead_bytes=self.read_ahead_bytes // parts,
            batch_size=1,
        )


class Cursor(ABC):
    """One pass over a stage. Only one thread at a time uses it."""

    @abstractmethod
    def next(self, limit: int) -> Item | None:
        """What comes next, or None at the end. It should hold no more than `limit` elements."""

    @abstractmethod
    def state(self) -> State:
        """The place after all that `next` has given. This is asked for every chunk."""

    def close(self) -> None:  # noqa: B027
        """Release files and threads."""


class Stage(ABC):
    """A step of a pipeline, with the steps before it."""

    name = ""
    """The method or class by which users make it."""
    seed: int | None = None
    """Set by `draw_seed` in stages that are random."""
    seeded = False
    passes = 0
    """In a random stage: how many iterators have started on it."""

    def __init__(self, layout: Layout, *inputs: Stage) -> None:
        self.layout = layout
        self.inputs = inputs
        self.symbolic: list[Tensor] = [tensor for stage in inputs for tensor in stage.symbolic]
        """Parameters here or upstream whose values come from an enclosing function or graph."""
        self.on_demand: bool = any(stage.on_demand for stage in inputs)
        """Whether the user's code runs here or upstream, so that nothing may be asked early."""

    @abstractmethod
    def open(self, context: Context, state: State) -> Cursor:
        """A cursor at the given place."""

    def cardinality(self) -> int:
        """The number of elements, INFINITE or UNKNOWN."""
        return UNKNOWN

    def settings(self) -> dict[str, Any]:
        """The arguments that decide what the stage gives. A saved state must agree on them."""
        return {}

    def parts(self) -> Iterable[Stage]:
        """The stages that this one opens."""
        return self.inputs

    def walk(self) -> Iterator[Stage]:
        """This stage and all before it, sources first."""
        for part in self.parts():
            yield from part.walk()
        yield self

    def parameter(self, given: Any, dtype: DType | None = None) -> Tensor:
        """An argument as a tensor, which `Context.value` resolves."""
        tensor = to_tensor(given, dtype, EAGER) if _is_plain(given) else convert_to_tensor(given)
        if tensor.known is not None:
            return Tensor.of(arrays.frozen(tensor.known))
        self.symbolic.append(tensor)
        return tensor

    def integer(self, what: str, given: Any, least: int | None = None) -> Tensor:
        """An integer argument as a tensor, checked now where its value is known."""
        tensor = self.parameter(given, dtypes.int64)
        if not tensor.dtype.is_integer:
            raise TypeError(f"{what} of {self.name} must be an integer, not {tensor.dtype.name}")
        if least is not None and tensor.known is not None:
            require_at_least(what, int(tensor.known.item()), least)
        return tensor

    def draw_seed(self, seed: Any) -> None:
        """Make this a random stage."""
        self.seeded = seed is not None
        self.seed = resolved_seed(None if seed is None else int(seed))

    def key(self, context: Context) -> int:
        """The key of a random stage for one pass."""
        if self.seeded:
            return mix(self.seed or 0, context.epoch)
        # A stage made while iterating has no saved seed; the branch that it is in has one.
        return mix(context.seeds.get(id(self), 0), context.epoch, context.branch)


def require_at_least(what: str, number: int, least: int) -> int:
    """The number, unless it is too small."""
    if number < least:
        raise errors.InvalidArgumentError(f"{what} must be at least {least}, but it is {number}")
    return number


def _is_plain(given: Any) -> bool:
    tensor = first_tensor(given)
    return tensor is None or (tensor is given and tensor.is_eager)
