"""`from_generator`: elements from the user's Python code."""

from collections.abc import Callable, Iterable
from contextvars import copy_context
from itertools import islice
from types import GeneratorType
from typing import Any

from headrace.data.engine.chunk import Chunk, Failure, Item
from headrace.data.engine.stage import Context, Cursor, Stage, State
from headrace.data.engine.traits import Trait
from headrace.data.engine.user_function import name_of
from headrace.graph.freezing import unfrozen
from headrace.graph.graph import building
from headrace.graph.specs import Layout, TensorSpec, TypeSpec
from headrace.graph.tensor import Tensor
from headrace.values import arrays, nest
from headrace.values.user_code import from_user_code


class _Indexed:
    def __getitem__(self, index: int) -> None: ...


# A generator that has raised is finished, and iterating by index would try the same one again.
_CANNOT_GO_ON = (GeneratorType, type(iter(_Indexed())))
_MOST_ERRORS_IN_A_ROW = 100


class Generator(Stage):
    """What `generator(*args)` yields. Resuming calls it again and skips what it gave before."""

    name = "from_generator"
    traits = Trait.CALLS_BACK | Trait.OUTSIDE_SOURCE

    def __init__(self, generator: Callable[..., Iterable[Any]], args: Any, layout: Layout) -> None:
        if not callable(generator):
            raise TypeError(f"the generator must be a function, but it is {generator!r}")
        super().__init__(layout)
        self.generator = unfrozen(generator)
        self.arguments = [self.parameter(argument) for argument in args]
        self.on_demand = True

    def details(self) -> list[Any]:
        return self.arguments

    def open(self, context: Context, state: State) -> Cursor:
        arguments = [Tensor.of(context.value(tensor)).numpy() for tensor in self.arguments]
        context.unrepeatable.add(f"{name_of(self.generator)} is a generator")
        return _Cursor(self, arguments, state)


class _Cursor(Cursor):
    def __init__(self, stage: Generator, arguments: list[Any], state: State) -> None:
        self._stage = stage
        self._given: int = state or 0
        self._source = _items(stage, arguments)
        self._rest = islice(self._source, self._given, None)
        # A `with` block around a `yield` must end in the context in which it began.
        self._context = copy_context()

    def next(self, limit: int) -> Item | None:
        with building(None):
            item = self._context.run(next, self._rest, None)
        self._given += item is not None
        return item

    def state(self) -> State:
        return self._given

    def close(self) -> None:
        self._context.run(self._source.close)


def _items(stage: Generator, arguments: list[Any]) -> Any:
    try:
        elements = iter(stage.generator(*arguments))
    except Exception as error:
        yield _failure(error, stage, is_last=True)
        return
    most_in_a_row = 1 if isinstance(elements, _CANNOT_GO_ON) else _MOST_ERRORS_IN_A_ROW
    in_a_row = 0
    while in_a_row < most_in_a_row:
        try:
            element = next(elements)
        except StopIteration:
            return
        except Exception as error:
            in_a_row += 1
            yield _failure(error, stage, is_last=in_a_row == most_in_a_row)
            continue
        in_a_row = 0
        try:
            yield _chunk_of(element, stage.layout)
        except Exception as error:  # Only this element is bad, and the generator can go on.
            yield _failure(error, stage, is_last=False)


def _failure(cause: Exception, stage: Generator, is_last: bool) -> Failure:
    error = from_user_code(cause, name_of(stage.generator))
    if is_last:
        error = type(error)(
            f"{error.message}\nThat ends the generator: any later elements are lost"
        )
    error.__cause__ = cause
    return Failure(error)


def _chunk_of(element: Any, layout: Layout) -> Chunk:
    tensors = layout.flatten(element)
    for spec, tensor in zip(layout.components, tensors, strict=True):
        if not spec.is_compatible_with(tensor):
            raise TypeError(f"it yielded {tensor!r}, which does not fit {spec}")
    return Chunk.of_one([arrays.frozen(tensor.known) for tensor in tensors])


def signature_layout(signature: Any, types: Any, shapes: Any) -> Layout:
    """The layout of a generator's elements, from its specs or from its dtypes and shapes."""
    if (signature is None) == (types is None) or (signature is not None and shapes is not None):
        raise TypeError("give either output_signature, or output_types with any output_shapes")
    if signature is None:
        each_type = nest.flatten(types)
        each_shape = (
            [None] * len(each_type) if shapes is None else nest.flatten_up_to(types, shapes)
        )
        signature = nest.pack_sequence_as(types, map(TensorSpec, each_shape, each_type))
    if not all(isinstance(spec, TypeSpec) for spec in nest.flatten(signature)):
        raise TypeError(f"output_signature must hold only specs, but it is {signature!r}")
    return Layout(signature)
