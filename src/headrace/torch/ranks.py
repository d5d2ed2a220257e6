"""What is known about the other ranks of `torch.distributed`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from typing import Any, TypeVar

import torch
from torch import distributed

T = TypeVar("T")

_ENDED: Any = object()


def current_rank() -> tuple[int, int] | None:
    """This process's rank and the number of ranks, if it is in a process group."""
    if distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return None


def launched_rank() -> tuple[int, int]:
    """The same from the variables that launchers such as `torchrun` set, or else 0 of 1."""
    if "RANK" not in os.environ or "WORLD_SIZE" not in os.environ:
        return 0, 1
    return checked_rank(int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"]))


def checked_rank(rank: int | None, world_size: int | None) -> tuple[int, int]:
    """Both numbers, if they go together."""
    if rank is None or world_size is None or not 0 <= rank < world_size:
        raise ValueError(f"there is no rank {rank} in a world of size {world_size}")
    return rank, world_size


def in_step(loader: Iterable[T], group: Any = None) -> Iterator[T]:
    """The loader's batches for as long as every rank has one. The rest are dropped.

    Every rank of the group must run it, since each batch costs one small all-reduce.
    """
    if current_rank() is None:
        yield from loader
        return
    device = "cuda" if distributed.get_backend(group) == "nccl" else "cpu"
    batches = iter(loader)
    while True:
        batch = next(batches, _ENDED)
        ended = torch.tensor(int(batch is _ENDED), device=device)
        distributed.all_reduce(ended, group=group)
        if ended.item():
            return
        yield batch
