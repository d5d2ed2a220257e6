from numpy import ndarray

class Tally:
    present: int
    extent: dict[str, int]

class Surveyor:
    examples: int
    sequence_examples: int
    others: int
    features: dict[bytes, Tally]
    feature_lists: dict[bytes, Tally]
    def add(self, data: ndarray, starts: ndarray, lengths: ndarray) -> None: ...
