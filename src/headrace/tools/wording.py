"""Numbers and names as people read them."""

from __future__ import annotations


def counted(count: int, noun: str) -> str:
    """Such as "1 record" or "2,000 records"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"


def printable(text: str) -> str:
    """The text with escapes for what a terminal would obey or could not show."""
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def span(low: float, high: float) -> str:
    """Such as "3" or "0.5 to 7"."""
    ends = [f"{end:,}" if isinstance(end, int) else f"{end:.6g}" for end in (low, high)]
    return " to ".join(dict.fromkeys(ends))
