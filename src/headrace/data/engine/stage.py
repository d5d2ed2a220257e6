"""The two halves of a stage: an unchanging description, and a cursor for one pass over it."""

from __future__ import annotations

import copy
from abc import ABC, ABCMeta, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self, TypeAlias, TypeVar

from headrace import errors, limits
from headrace.data.engine.chunk import Item, Work
from headrace.data.engine.depth import make_room
from headrace.data.engine.seeds import Seed
from headrace.data.engine.traits import Trait
from headrace.graph.conversion import convert_to_tensor, first_tensor, to_tensor
from headrace.graph.plan import Plan
from headrace.graph.randomness import mix, resolved_seed
from headrace.graph.scope import EAGER
from headrace.graph.specs import Layout
from headrace.graph.tensor import Tensor
from headrace.values import arrays, dtypes
from headrace.values.arrays import Value
from headrace.values.dtypes import DType
from headrace.values.meters import Meter
from headrace.values.workers import Workers

T = TypeVar("T")

AUTOTUNE = -1
INFINITE = -1
UNKNOWN = -2

_THREADS_FOR_EACH_BUDGET = 4
_MOST_CHUNK_BUDGETS = 8
_MOST_READ_AHEAD_BUDGETS = 4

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
    meters: dict[int, Meter]
    """By the id of a stage: what counts its time and memory."""
    batch_size: int = 1
    """The size of the batches that a later stage makes."""
    read_whole: bool = False
    """Whether the pass is likely to be read to its end, so that no work done ahead is lost."""

    @classmethod
    def of_pass(cls, workers: Workers, epoch: int = 0) -> Context:
        """The context in which a whole pipeline is opened.

        Each chunk costs some Python, which only one thread can run at a time. So the budgets of
        `limits` grow with the threads.
        """
        growth = max(workers.count / _THREADS_FOR_EACH_BUDGET, 1)
        return cls(
            workers,
            chunk_bytes=int(min(growth, _MOST_CHUNK_BUDGETS) * limits.chunk_bytes),
            lookahead=workers.count + min(workers.count - 1, 2),
            read_ahead_bytes=int(min(growth, _MOST_READ_AHEAD_BUDGETS) * limits.read_ahead_bytes),
            epoch=mix(epoch),
            branch=0,
            seeds={},
            memory={},
            bindings={},
            unrepeatable=set(),
            meters={},
        )

    def value(self, tensor: Tensor) -> Value:
        """The value of a stage's parameter."""
        return self.bindings[id(tensor)] if tensor.known is None else tensor.known

    def number(self, tensor: Tensor) -> int:
        """The value of a stage's integer parameter."""
        return int(self.value(tensor).item())

    def remembered(self, stage: object, make: Callable[[], T]) -> T:
        """The one object that `make` gives for the stage, shared by all its cursors."""
        found = self.memory.get((stage, make))
        return self.memory.setdefault((stage, make), make()) if found is None else found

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

    def held_bytes(self) -> int:
        """The memory of the elements that it keeps. Any thread may ask."""
        return 0

    def close(self) -> None:  # noqa: B027
        """Release files and threads."""


class _SealedOnceMade(ABCMeta):
    def __call__(cls, *args: Any, **keywords: Any) -> Any:
        stage = super().__call__(*args, **keywords)
        vars(stage)["_sealed"] = True
        return stage


class Stage(metaclass=_SealedOnceMade):
    """A step of a pipeline, with the steps before it. It cannot change once it is made.

    Splitting, saved states and `explain` know a stage only by what it declares here.
    """

    name = ""
    """The method or class by which users make it."""
    traits = Trait.NONE
    seed: Seed | None = None
    """Set by `draw_seed` in stages that are random."""
    plan: Plan | None = None
    """The ops of the user's function, in a stage that has one."""
    inner: Stage | None = None
    """In a stage that opens a dataset for each element: what those datasets are like."""
    guide: int | None = None
    """In a stage that mixes: which input gives no elements, but says where to draw the next."""
    tensors: Sequence[Tensor] = ()
    """In a source that gives some tensors, or their rows: those tensors."""
    skips: Tensor | None = None
    """In a stage that only drops its first inputs: how many."""
    takes: Tensor | None = None
    """In a stage that only keeps its first inputs: how many."""
    options: Any = None
    """The `Options` that it sets for the whole pipeline."""
    _sealed = False

    def __init__(self, layout: Layout, *inputs: Stage) -> None:
        self.layout = layout
        self.inputs = inputs
        self.depth: int = 1 + max([stage.depth for stage in inputs], default=0)
        """The most stages in a row that end with this one."""
        make_room(self.depth)
        self.symbolic: list[Tensor] = [tensor for stage in inputs for tensor in stage.symbolic]
        """Parameters here or upstream whose values come from an enclosing function or graph."""
        self.on_demand: bool = any(stage.on_demand for stage in inputs)
        """Whether the user's code runs here or upstream, so that nothing may be asked early."""

    def __setattr__(self, name: str, value: Any) -> None:
        if self._sealed:
            raise AttributeError(f"a stage cannot change: use changed({name}=...) for a copy")
        super().__setattr__(name, value)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(fields)
        make_room(self.depth)  # This may be a worker's new process.

    @abstractmethod
    def open(self, context: Context, state: State) -> Cursor:
        """A cursor at the given place."""

    def open_last(self, context: Context, state: State, copy_out: Work) -> Cursor:
        """`open`, for the last stage. It may run `copy_out` early, where that is cheaper."""
        return self.open(context, state)

    # What a stage may declare, beside its traits

    def cardinality(self) -> int:
        """The number of elements, INFINITE or UNKNOWN."""
        return self.inputs[0].cardinality() if Trait.ONE_TO_ONE in self.traits else UNKNOWN

    def settings(self) -> dict[str, Any]:
        """The arguments that decide what the stage gives. A saved state must agree on them."""
        return {}

    def details(self) -> list[Any]:
        """Any other values that decide what it gives. A saved state holds only their checksum."""
        return []

    def label(self) -> str:
        """What `Iterator.stats` calls it."""
        return self.name

    def explained(self, settings: list[str]) -> str:
        """Its line in `explain`, given its settings in words."""
        return f"{self.name}({', '.join(settings)})"

    def paths(self) -> list[str]:
        """The files that it reads although no input names them."""
        return []

    def group_size(self) -> int | None:
        """How many consecutive inputs make each element, if that is fixed, as in `batch`."""
        return None

    def cut_in_groups(self, rows: Stage, size: int) -> Stage | None:
        """If it only cuts its input short: the same cut of `rows`, counted in groups of `size`."""
        return None

    def check_total(self) -> None:
        """Check the number of elements at once, for a split that drops the stage's own check."""

    def with_inner(self, rewrite: Callable[[Stage], Stage]) -> Stage:
        """A copy that opens `rewrite(dataset)` for each of its inner datasets."""
        return self

    # Questions and changed copies

    def walk(self) -> Iterator[Stage]:
        """This stage and all that it opens, sources first."""
        pending, last_first = [self], []
        while pending:
            last_first.append(stage := pending.pop())
            pending += [*stage.inputs, stage.inner] if stage.inner else stage.inputs
        return reversed(last_first)

    def anywhere(self, trait: Trait) -> bool:
        """Whether this stage, or any that it opens, has the trait."""
        return any(trait in stage.traits for stage in self.walk())

    def changed(self, **fields: Any) -> Self:
        """A copy with other values for some attributes."""
        other = copy.copy(self)
        vars(other).update(fields)
        return other

    def with_inputs(self, rewrite: Callable[[Stage], Stage]) -> Self:
        """A copy that reads `rewrite(input)` in place of each input."""
        return self.changed(inputs=tuple([rewrite(stage) for stage in self.inputs]))

    # For use in a constructor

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
        self.seed = Seed(resolved_seed(None if seed is None else int(seed)), seed is not None)

    def key(self, context: Context) -> int:
        """The key of a random stage for one pass."""
        if self.seed and self.seed.given:
            return mix(self.seed.drawn, context.epoch)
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
