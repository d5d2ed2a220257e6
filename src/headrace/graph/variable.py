"""`Variable`, which libraries name in annotations and in `isinstance`."""

from typing import Any

from headrace.values.names import unsupported


class Variable:
    """A type only. Nothing is one, and none can be made."""

    def __init__(self, *args: Any, **keywords: Any) -> None:
        advice = "Use a constant, or carry a changing value with Dataset.scan."
        raise unsupported("input pipelines", "a Variable", advice)
