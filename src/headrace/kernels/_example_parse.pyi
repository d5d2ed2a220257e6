from typing import Any

from numpy import ndarray

from headrace.kernels._example_requests import Requests

class Fault(Exception): ...

def parse(
    requests: Requests,
    data: ndarray,
    starts: ndarray,
    lengths: ndarray,
    defaults: list[Any],
    kindless_is_missing: bool = False,
) -> tuple[list[Any], list[Any], list[Any], ndarray]: ...
