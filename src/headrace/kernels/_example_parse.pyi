from typing import Any

from numpy import ndarray

class Fault(Exception): ...

class Parser:
    def __init__(
        self,
        requests: list[tuple[bytes, int, int, tuple[int, ...], bool]],
        sequences: bool,
        exhaustive: bool,
    ) -> None: ...
    def parse(
        self, data: ndarray, starts: ndarray, lengths: ndarray, defaults: list[Any]
    ) -> tuple[list[Any], list[Any], list[Any], ndarray]: ...
