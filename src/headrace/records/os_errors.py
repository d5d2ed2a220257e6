"""Turns the system's errors about files into TensorFlow's."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from headrace import errors

# fsspec raises these classes without an error number.
_BY_CLASS: dict[type[OSError], type[errors.OpError]] = {
    FileNotFoundError: errors.NotFoundError,
    FileExistsError: errors.AlreadyExistsError,
    PermissionError: errors.PermissionDeniedError,
    IsADirectoryError: errors.FailedPreconditionError,
    NotADirectoryError: errors.FailedPreconditionError,
    BrokenPipeError: errors.FailedPreconditionError,
    ConnectionError: errors.UnavailableError,
    TimeoutError: errors.DeadlineExceededError,
}
_BY_NUMBER: dict[int | None, type[errors.OpError]] = {
    errno.EINVAL: errors.InvalidArgumentError,
    errno.ENAMETOOLONG: errors.InvalidArgumentError,
    errno.ENOTEMPTY: errors.FailedPreconditionError,
    errno.EROFS: errors.PermissionDeniedError,
    errno.EXDEV: errors.UnimplementedError,
    **dict.fromkeys(
        (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EMFILE, errno.ENFILE, errno.ENOMEM),
        errors.ResourceExhaustedError,
    ),
}


def translated(error: OSError, path: str) -> errors.OpError:
    """The matching `hr.errors` error, which names the file."""
    kind = next(
        (ours for theirs, ours in _BY_CLASS.items() if isinstance(error, theirs)),
        _BY_NUMBER.get(error.errno, errors.UnknownError),
    )
    cause = error.strerror or f"{type(error).__name__}: {error}"
    return kind(f"{path}: {cause}")


@contextmanager
def translating(path: str) -> Iterator[None]:
    """Raise any OSError as `translated` gives it."""
    try:
        yield
    except OSError as error:
        raise translated(error, path) from error
