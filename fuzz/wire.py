"""Writes protobuf fields, at times in ways that are legal but rare, or wrong."""

from random import Random

from inputs import mutated, size

VARINT, FIXED64, DELIMITED, GROUP_START, GROUP_END, FIXED32 = range(6)
WIDTHS = {FIXED32: 4, FIXED64: 8}


class Writer:
    """Each kind of oddity has one chance for a whole message, so that many messages have none."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.oddity = rng.choice([0, 0, 0.02, 0.2])
        self.damage = rng.choice([0, 0, 0.005, 0.05])

    def is_odd(self) -> bool:
        return self.rng.random() < self.oddity

    def varint(self, value: int) -> bytes:
        value %= 1 << 64
        count = max(1, -(-value.bit_length() // 7))
        if self.is_odd():
            count = self.rng.randint(count, max(count, 11 if self.damage else 5))
        return bytes(value >> 7 * at & 0x7F | (at < count - 1) << 7 for at in range(count))

    def field(self, number: int, wire_type: int, value: bytes) -> bytes:
        if wire_type == DELIMITED:
            # Damage inside a length that is right gets past the checks of the outer messages.
            value = mutated(self.rng, value, self.damage)
            length = len(value)
            if self.rng.random() < self.damage:
                length += self.rng.choice([-1, 1, 8, 2**31, 2**32, 2**63, -length - 1])
            value = self.varint(length) + value
        return self.varint(number << 3 | wire_type) + value

    def message(self, number: int, fields: list[bytes]) -> bytes:
        return self.field(number, DELIMITED, self.joined(fields))

    def joined(self, fields: list[bytes]) -> bytes:
        if self.is_odd():
            fields = [*fields, self.rng.choice([self._unknown_field(), *fields])]
            self.rng.shuffle(fields)
        return b"".join(fields)

    def values(self, number: int, wire_type: int, count: int) -> list[bytes]:
        """The fields of a repeated field with `count` random values."""
        rng = self.rng
        if wire_type == VARINT:
            bits = rng.choices([1, 7, 8, 14, 15, 21, 28, 35, 56, 57, 64], k=rng.randint(1, 3))
            items = [self.varint(rng.getrandbits(rng.choice(bits))) for _ in range(count)]
        else:
            items = [rng.randbytes(WIDTHS.get(wire_type) or size(rng, 140)) for _ in range(count)]
        if wire_type == DELIMITED or self.is_odd():
            return [self.field(number, wire_type, item) for item in items]
        return [self.field(number, DELIMITED, b"".join(items))]

    def _unknown_field(self) -> bytes:
        number = self.rng.choice([1, 2, 3, 4, 15, 16, 2**29 - 1])
        wire_type = self.rng.choice([VARINT, FIXED64, DELIMITED, GROUP_START, FIXED32])
        if wire_type == GROUP_START:
            depth = 1 + size(self.rng, 200)
            start, end = (self.field(number, kind, b"") for kind in (GROUP_START, GROUP_END))
            return start * depth + end * depth
        if wire_type == VARINT:
            return self.field(number, VARINT, self.varint(self.rng.getrandbits(64)))
        return self.field(number, wire_type, self.rng.randbytes(WIDTHS.get(wire_type, 3)))
