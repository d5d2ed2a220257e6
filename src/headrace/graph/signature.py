"""How an op class declares its inputs, attributes and outputs."""

from __future__ import annotations

import operator
from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import numpy as np

from headrace.graph.tensor import Tensor
from headrace.values.dtypes import DType

T = TypeVar("T")

REQUIRED: Any = object()


class In:
    """An input of one dtype, of one among several, or of any.

    Inputs in the same `group` must agree in dtype. Python data takes the group's dtype, or else
    `prefer` where it suits that. With `many`, the input is a list of tensors.
    """

    def __init__(
        self,
        dtype: DType | Collection[DType] | None = None,
        *,
        group: str | None = None,
        prefer: DType | None = None,
        many: bool = False,
    ) -> None:
        self.only = dtype if isinstance(dtype, DType) else None
        self.allowed = (dtype,) if isinstance(dtype, DType) else dtype
        self.group = group
        self.prefer = prefer
        self.many = many


class Attr(Generic[T]):
    """An attribute: a Python value that is fixed when the op is made, and read as `self.name`."""

    def __init__(
        self, convert: Callable[[Any], T], default: Any = REQUIRED, choices: Collection[T] = ()
    ) -> None:
        self.convert = convert
        self.default = default
        self.choices = choices

    def converted(self, name: str, given: Any) -> T | None:
        """The attribute's value. None stands for the default."""
        if given is None:
            if self.default is REQUIRED:
                raise TypeError(f"the attribute {name} is required")
            return None if self.default is None else self.convert(self.default)
        return self.convert(given)

    def check_choice(self, name: str, value: T | None) -> None:
        """Raise unless the op supports the value."""
        if self.choices and value is not None and value not in self.choices:
            mistake = TypeError if isinstance(value, DType) else ValueError
            raise mistake(f"{name} must be one of {list(self.choices)}, not {value!r}")

    if TYPE_CHECKING:

        def __get__(self, op: object, owner: type) -> T: ...
        def __set__(self, op: object, value: T) -> None: ...


class Out:
    """An output, read as `op.name`."""

    if TYPE_CHECKING:

        def __get__(self, op: object, owner: type) -> Tensor: ...
        def __set__(self, op: object, value: Tensor) -> None: ...


class Outs:
    """A list of outputs, which takes all that the op's other outputs leave."""

    if TYPE_CHECKING:

        def __get__(self, op: object, owner: type) -> list[Tensor]: ...
        def __set__(self, op: object, value: list[Tensor]) -> None: ...


def text(value: str | bytes) -> str:
    """Converts an attribute that may be given as str or bytes."""
    if isinstance(value, bytes):
        return value.decode(errors="surrogateescape")
    if not isinstance(value, str):
        raise TypeError(f"expected a string, but got {value!r}")
    return value


def integer(value: Any) -> int:
    """Converts an integer attribute, and refuses floats."""
    return operator.index(value)


def boolean(value: Any) -> bool:
    """Converts a flag, and refuses what only counts as true or false, such as "no"."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"expected True or False, but got {value!r}")
    return bool(value)


def anything(value: Any) -> Any:
    """Keeps an attribute as it is given."""
    return value


def tuple_of(convert: Callable[[Any], T]) -> Callable[[Any], tuple[T, ...]]:
    """Converts an attribute that is a list."""
    return lambda values: tuple(map(convert, values))


class Attrs:
    """Optional attributes of an op, as keywords or through chainable CamelCase setters."""

    names: Sequence[str] = ()

    def __init__(self, **values: Any) -> None:
        if unknown := values.keys() - self.names:
            raise TypeError(f"{type(self).__qualname__} has no attribute {min(unknown)!r}")
        self.values = values

    def with_value(self, name: str, value: Any) -> Self:
        """A copy in which one more attribute is set."""
        return type(self)(**{**self.values, name: value})

    def __getattr__(self, name: str) -> Any:
        """An attribute's value as it was given, or None if it is left at its default."""
        if name not in self.names:
            raise AttributeError(f"{type(self).__qualname__} has no attribute {name!r}")
        return self.values.get(name)

    def __repr__(self) -> str:
        return f"{type(self).__qualname__}(**{self.values!r})"


class _Setter:
    """`Unit(x)`: on a class it starts a new Attrs, and on an Attrs it adds to a copy."""

    def __init__(self, attrs_class: type[Attrs], name: str) -> None:
        self._attrs_class = attrs_class
        self._name = name

    def __get__(self, owner: object, _: type) -> Callable[[Any], Attrs]:
        attrs = owner if isinstance(owner, Attrs) else self._attrs_class()
        return lambda value: attrs.with_value(self._name, value)


class Signature:
    """The declarations of one op class, its bases' first, in the order they were written."""

    def __init__(self, op_class: type) -> None:
        members: dict[str, Any] = {}
        for base in reversed(op_class.__mro__):
            members.update(vars(base))
        self.inputs = {name: each for name, each in members.items() if isinstance(each, In)}
        self.attrs = {name: each for name, each in members.items() if isinstance(each, Attr)}
        self.outputs = {
            name: each for name, each in members.items() if isinstance(each, Out | Outs)
        }
        required = [name for name, attr in self.attrs.items() if attr.default is REQUIRED]
        self.optional = [name for name in self.attrs if name not in required]
        self.positional = [*self.inputs, *required]
        self._op_name = op_class.__name__

    def add_setters(self, op_class: Any) -> None:
        """Give the op class its own `Attrs`, and both of them a setter for each attribute."""
        if not self.optional:
            return
        members = {"names": self.optional, "__qualname__": f"{self._op_name}.Attrs"}
        op_class.Attrs = attrs_class = type("Attrs", (Attrs,), members)
        for name in self.optional:
            for owner in (op_class, attrs_class):
                setattr(owner, name.title().replace("_", ""), _Setter(attrs_class, name))

    def bind(self, args: Sequence[Any], keywords: dict[str, Any]) -> dict[str, Any]:
        """The arguments by name."""
        given = dict(keywords)
        if args and isinstance(args[-1], Attrs):
            *args, given["attrs"] = args
        if (attrs := given.pop("attrs", None)) is not None:
            given = {**attrs.values, **given}
        if len(args) > len(self.positional):
            raise TypeError(f"{self._op_name} takes {self.positional} by position, and no more")
        for name in given:
            if name not in self.attrs and name not in self.inputs:
                raise TypeError(f"{self._op_name} has no argument {name!r}")
            if name in self.positional[: len(args)]:
                raise TypeError(f"{self._op_name} got {name!r} twice")
        given.update(zip(self.positional, args, strict=False))
        for name in self.positional:
            if name not in given:
                raise TypeError(f"{self._op_name} needs the argument {name!r}")
        return given

    def named_outputs(self, tensors: list[Tensor]) -> dict[str, Any]:
        """The flat outputs under their declared names."""
        named: dict[str, Any] = {}
        at, spare = 0, len(tensors) - len(self.outputs)
        for name, declared in self.outputs.items():
            if isinstance(declared, Outs):
                named[name] = tensors[at : at + spare + 1]
                at += spare
            else:
                named[name] = tensors[at]
            at += 1
        return named
