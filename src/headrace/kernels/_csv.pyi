from enum import IntEnum

from numpy import ndarray

class Fault(IntEnum):
    NO_FAULT = 0
    WRONG_COUNT = 1
    BARE_QUOTE = 2
    BARE_LINE_BREAK = 3
    LONE_QUOTE = 4
    OPEN_QUOTE = 5

def find_fields(
    data: ndarray,
    starts: ndarray,
    lengths: ndarray,
    delimiter: int,
    quotes: bool,
    missing: bytes,
    selected: ndarray,
    field_starts: ndarray,
    field_lengths: ndarray,
    most: int = 0,
    blank_is_field: bool = False,
) -> tuple[Fault, int, int]: ...
def undouble(data: ndarray, starts: ndarray, lengths: ndarray) -> None: ...
