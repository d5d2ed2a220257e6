class Requests:
    def __init__(
        self,
        requests: list[tuple[bytes, int, int, tuple[int, ...], bool]],
        sequences: bool,
        exhaustive: bool,
    ) -> None: ...
