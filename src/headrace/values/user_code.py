"""What an error in the user's own Python becomes."""

from __future__ import annotations

from typing import Any

from headrace import errors


def from_user_code(error: Exception, function_name: str) -> errors.OpError:
    """The error that TensorFlow raises in place of one from a user's callback."""
    from traceback import format_tb

    if isinstance(error, errors.OpError):
        return type(error)(error.message)
    classes: dict[Any, type[errors.OpError]] = {
        (ValueError, TypeError): errors.InvalidArgumentError,
        StopIteration: errors.OutOfRangeError,
        MemoryError: errors.ResourceExhaustedError,
        NotImplementedError: errors.UnimplementedError,
    }
    raised = next((ours for theirs, ours in classes.items() if isinstance(error, theirs)), None)
    frames = "".join(format_tb(error.__traceback__)[1:]).rstrip()
    message = f"{function_name} raised {type(error).__name__}: {error}\n{frames}"
    return (raised or errors.UnknownError)(message.rstrip())
