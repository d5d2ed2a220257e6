"""Deals weighted files to consumers: whole where that balances, and else cut as little as can be.

Every consumer of a cut file may have to read all of it, so cuts fall on the lightest files that
will do. All arithmetic is in integers, so that every process comes to the same result.
"""

from __future__ import annotations

import bisect
import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Mapping

Holders = dict[int, int]
"""The consumers that read a file, each with the relative size of its part."""

_Hand = list[tuple[str, int]]
"""The files of one consumer, each with the weight that it has of it."""

_SLACK = 100
"""A consumer's load may be off the mean by one part in this many."""


def deal(weights: Mapping[str, int], consumers: int) -> dict[str, Holders]:
    """The holders of each file. Weights are positive, and their order does not matter."""
    # In these units the mean load is a whole number.
    scaled = {path: weight * consumers for path, weight in weights.items()}
    mean = sum(weights.values())
    hands = _heaviest_first(scaled, consumers, mean)
    _level([hands[consumer] for consumer in _uneven(list(map(_load, hands)), mean)], scaled)
    holders: dict[str, Holders] = defaultdict(Counter)
    for consumer, hand in enumerate(hands):
        for path, weight in hand:
            holders[path][consumer] += weight
    return dict(holders)


def _load(hand: _Hand) -> int:
    return sum(weight for _, weight in hand)


def _heaviest_first(weights: dict[str, int], consumers: int, mean: int) -> list[_Hand]:
    """Each file in turn to the lightest consumer. One that is too heavy for any is cut first."""
    pieces: _Hand = []
    for path, weight in weights.items():
        whole, rest = divmod(weight, mean) if weight > mean + mean // _SLACK else (0, weight)
        pieces += [(path, mean)] * whole + [(path, rest)] * (rest > 0)
    hands: list[_Hand] = [[] for _ in range(consumers)]
    loads = [(0, consumer) for consumer in range(consumers)]
    for path, weight in sorted(pieces, key=lambda piece: (-piece[1], piece[0])):
        load, lightest = loads[0]
        hands[lightest].append((path, weight))
        heapq.heapreplace(loads, (load + weight, lightest))
    return hands


def _uneven(loads: list[int], mean: int) -> list[int]:
    """The fewest consumers that must level their loads for all to be within the slack."""
    slack, rest = mean // _SLACK, deque(sorted(range(len(loads)), key=loads.__getitem__))
    chosen: list[int] = []
    excess = 0
    while rest:
        if loads[rest[0]] < mean - slack or excess > slack * len(chosen):
            chosen.append(rest.popleft())
        elif loads[rest[-1]] > mean + slack or excess < -slack * len(chosen):
            chosen.append(rest.pop())
        else:
            break
        excess += loads[chosen[-1]] - mean
    return chosen


def _level(hands: list[_Hand], weights: dict[str, int]) -> None:
    """Move parts of files from the heavier hands to the lighter, until all are equal."""
    if not hands:
        return

    def weight_of_file(piece: tuple[str, int]) -> int:
        return weights[piece[0]]

    level, odd = divmod(sum(map(_load, hands)), len(hands))
    offers: _Hand = []
    wants: list[tuple[int, _Hand]] = []
    for at, hand in enumerate(hands):
        surplus = _load(hand) - level - (at < odd)
        if surplus < 0:
            wants.append((-surplus, hand))
        hand.sort(key=weight_of_file, reverse=True)
        while surplus > 0:
            surplus -= _move(hand, offers, surplus)
    # The heaviest files go to those who want most, so that they get the fewest readers.
    offers.sort(key=weight_of_file)
    for want, hand in sorted(wants, key=lambda entry: -entry[0]):
        while want:
            # To take more of a heavy file, a hand gives up those that are far lighter.
            heavy = weight_of_file(offers[-1])
            while hand and want < offers[-1][1] and weight_of_file(hand[-1]) < heavy * 2 // 3:
                want += hand[-1][1]
                bisect.insort(offers, hand.pop(), key=weight_of_file)
            want -= _move(offers, hand, want)


def _move(source: _Hand, target: _Hand, most: int) -> int:
    """Move up to `most` of the source's last file, and return how much that was."""
    path, weight = source.pop()
    if weight > most:
        source.append((path, weight - most))
    target.append((path, min(weight, most)))
    return min(weight, most)
