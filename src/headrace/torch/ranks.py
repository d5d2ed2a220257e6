"""What is known about the other ranks of `torch.distributed`."""

from __future__ import annotations

from torch import distributed


def current_rank() -> tuple[int, int] | None:
    """This process's rank and the number of ranks, if it is in a process group."""
    if distributed.is_available() and distributed.is_initialized():
        return distributed.get_rank(), distributed.get_world_size()
    return None
