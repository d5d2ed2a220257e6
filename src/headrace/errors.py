"""TensorFlow's error classes and codes. They pickle, and can be built from a message alone."""

import typing as _typing

OK = 0
CANCELLED = 1
UNKNOWN = 2
INVALID_ARGUMENT = 3
DEADLINE_EXCEEDED = 4
NOT_FOUND = 5
ALREADY_EXISTS = 6
PERMISSION_DENIED = 7
RESOURCE_EXHAUSTED = 8
FAILED_PRECONDITION = 9
ABORTED = 10
OUT_OF_RANGE = 11
UNIMPLEMENTED = 12
INTERNAL = 13
UNAVAILABLE = 14
DATA_LOSS = 15
UNAUTHENTICATED = 16


class OpError(Exception):
    """An op failed. Takes `(message)`, or TensorFlow's `(node_def, op, message)`."""

    error_code: _typing.ClassVar[int] = UNKNOWN

    row: int | None = None
    """Which of the op's input strings was at fault, in flat order, where the op can tell."""
    row_count: int | None = None
    """How many strings that input had."""

    position: _typing.Any = None
    """For damage in a file: the `records.Position` of the record at fault."""

    skipped_bytes: int = 0
    """For damage in a file: how many uncompressed bytes the reader is known to have passed over."""

    def __init__(
        self, node_def: _typing.Any = None, op: _typing.Any = None, message: str | None = None
    ) -> None:
        if message is None:
            node_def, message = None, "" if node_def is None else str(node_def)
        super().__init__(message)
        self.node_def = node_def
        self.op = op

    @property
    def message(self) -> str:
        """What went wrong."""
        return self.args[0]

    def at_row(self, row: int) -> _typing.Self:
        """Note which input string was at fault, so that a Dataset can name its record."""
        self.row = row
        return self

    def __reduce__(self) -> tuple[_typing.Any, ...]:
        details = {key: value for key, value in vars(self).items() if key not in ("node_def", "op")}
        return type(self), self.args, details


class CancelledError(OpError):
    """The step was cancelled, or its queue was closed."""

    error_code = CANCELLED


class UnknownError(OpError):
    """The cause fits no other class."""


class InvalidArgumentError(OpError):
    """An op got a value that it cannot work on."""

    error_code = INVALID_ARGUMENT


class DeadlineExceededError(OpError):
    """The time allowed ran out."""

    error_code = DEADLINE_EXCEEDED


class NotFoundError(OpError):
    """A file or another resource does not exist."""

    error_code = NOT_FOUND


class AlreadyExistsError(OpError):
    """What was to be created exists."""

    error_code = ALREADY_EXISTS


class PermissionDeniedError(OpError):
    """The process may not do this."""

    error_code = PERMISSION_DENIED


class ResourceExhaustedError(OpError):
    """A limit was passed, or memory or disk ran out."""

    error_code = RESOURCE_EXHAUSTED


class FailedPreconditionError(OpError):
    """Something is not in the state that the op needs."""

    error_code = FAILED_PRECONDITION


class AbortedError(OpError):
    """The op was given up because of another one."""

    error_code = ABORTED


class OutOfRangeError(OpError):
    """The input has ended."""

    error_code = OUT_OF_RANGE


class UnimplementedError(OpError):
    """The op does not support this case."""

    error_code = UNIMPLEMENTED


class InternalError(OpError):
    """An invariant was broken."""

    error_code = INTERNAL


class UnavailableError(OpError):
    """A remote store cannot be reached for now."""

    error_code = UNAVAILABLE


class DataLossError(OpError):
    """Data is damaged or cut short."""

    error_code = DATA_LOSS


class UnauthenticatedError(OpError):
    """The request lacks valid credentials."""

    error_code = UNAUTHENTICATED


class OperatorNotAllowedInGraphError(TypeError):
    """Python asked for the value of a tensor that has none yet."""


class DataLossWarning(UserWarning):
    """Records were skipped, or may not have reached their file."""
