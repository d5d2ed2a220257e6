"""Exit codes, signals, messages and the progress bar."""

from __future__ import annotations

import json
import os
import re
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

from headrace import errors
from headrace.tools.scanning import Progress, unobserved
from headrace.tools.wording import counted, printable

FINE, BAD_DATA, BAD_USAGE, INTERRUPTED = 0, 1, 2, 130

# The library's advice names Python arguments.
_AS_OPTIONS = {
    r"hr\.limits\.max_record_bytes": "--max-record-bytes",
    r'encoding="([\w-]+)"': r"--encoding \1",
    r"; (leave it out|choose one) with (columns= or )?(columns|schema)=$": "",
}


def explained(error: BaseException) -> str:
    """The error as one line, with advice in the command's own terms."""
    message = str(error) or type(error).__name__
    for pattern, option in _AS_OPTIONS.items():
        message = re.sub(pattern, option, message)
    return printable(message)


def complain(error: BaseException) -> None:
    """Report an error on standard error."""
    with _without_bar():
        print(f"headrace: {explained(error)}", file=sys.stderr)


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Show each warning once, on standard error, without its place in the source."""
    shown = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if (text := str(message)) not in shown:
            shown.add(text)
            complain(Warning(f"warning: {text}"))

    with warnings.catch_warnings(action="always", category=errors.DataLossWarning):
        warnings.showwarning = show
        yield


class _Stopped(BaseException):
    """A signal has asked the process to end."""


@contextmanager
def stopping_cleanly() -> Iterator[None]:
    """Let SIGTERM and SIGHUP unwind the stack, so that outputs are deleted, before they kill."""

    def stop(number: int, frame: object) -> None:
        raise _Stopped(number)

    taken = [
        each for each in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(each) == signal.SIG_DFL
    ]
    if threading.current_thread() is not threading.main_thread():
        taken = []
    for each in taken:
        signal.signal(each, stop)
    try:
        yield
    except _Stopped as stopped:
        signal.signal(stopped.args[0], signal.SIG_DFL)
        signal.raise_signal(stopped.args[0])
    finally:
        for each in taken:
            signal.signal(each, signal.SIG_DFL)


def say(line: str) -> bool:
    """Print a line of the result, also while a progress bar is shown.

    It returns False when it finds the pipe closed. Later lines then go nowhere.
    """
    try:
        with _without_bar():
            print(line, flush=True)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return False
    return True


def as_json(data: Any, indent: int | None = None) -> str:
    """JSON with readable letters, unless it holds characters that a terminal cannot show."""
    text = json.dumps(data, indent=indent, ensure_ascii=False)
    return text if text.replace("\n", "").isprintable() else json.dumps(data, indent=indent)


@contextmanager
def progress_bar(file_count: int) -> Iterator[Progress]:
    """A Progress that draws on standard error if that is a terminal, and leaves no trace."""
    if not sys.stderr.isatty():
        yield unobserved
        return
    from tqdm import tqdm

    lock, total = threading.Lock(), 0

    def advance(share: float, records: int) -> None:
        nonlocal total
        with lock:
            total += records
            bar.set_description_str(counted(total, "record") if total else "", refresh=False)
            bar.update(min(share, file_count - bar.n))

    layout = "{percentage:3.0f}%|{bar}| {desc} [{elapsed}<{remaining}]"
    with tqdm(total=file_count, bar_format=layout, leave=False, miniters=0) as bar:
        yield advance


def _without_bar() -> Any:
    if not sys.stderr.isatty():
        return nullcontext()
    from tqdm import tqdm

    return tqdm.external_write_mode()
