"""The assertions at the top level, and `print`."""

from headrace.composites.checks import (
    Assert,
    assert_equal,
    assert_greater,
    assert_less,
    assert_rank,
    print,
)

__all__ = ["Assert", "assert_equal", "assert_greater", "assert_less", "assert_rank", "print"]
