"""The rank that a launcher has given this process, for use outside a process group."""

from __future__ import annotations

import os
import warnings

# Of each launcher: the variables for the rank and for the number of ranks.
_SCHEDULERS = [
    ("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
    ("PMI_RANK", "PMI_SIZE"),
    ("SLURM_PROCID", "SLURM_STEP_NUM_TASKS"),
    ("SLURM_PROCID", "SLURM_NTASKS"),
]
_RANKS_ON_THIS_MACHINE = ["LOCAL_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"]


def checked_rank(rank: int | None, world_size: int | None) -> tuple[int, int]:
    """Both numbers, if they go together."""
    if rank is None or world_size is None or not 0 <= rank < world_size:
        raise ValueError(f"there is no rank {rank} in a world of size {world_size}")
    return rank, world_size


def launched_rank() -> tuple[int, int] | None:
    """The rank and the number of ranks, by the variables of `torchrun` and its like."""
    return _rank_in("RANK", "WORLD_SIZE")


def scheduled_rank() -> tuple[int, int] | None:
    """The same for a task of `srun` or `mpirun`. It warns, since tasks may be separate runs."""
    for names in _SCHEDULERS:
        if (found := _rank_in(*names)) is None:
            continue
        if found[1] == 1 or (names[0] == "SLURM_PROCID" and _is_lone_slurm_process()):
            return None
        warnings.warn(
            f"by {' and '.join(names)}, this is task {found[0]} of {found[1]}, so it reads only "
            "its share of the data. Pass rank and world_size to say so yourself, or rank=0 and "
            "world_size=1 if each task is a run of its own",
            stacklevel=1,
        )
        return found
    return None


def ranks_on_this_machine() -> int:
    """How many ranks share this machine's cores."""
    return next((int(os.environ[name]) for name in _RANKS_ON_THIS_MACHINE if name in os.environ), 1)


def is_on_one_machine() -> bool:
    """Whether the launcher says that all ranks are on this machine."""
    launched = launched_rank()
    return launched is not None and launched[1] == ranks_on_this_machine()


def _rank_in(rank: str, count: str) -> tuple[int, int] | None:
    if rank not in os.environ or count not in os.environ:
        return None
    return checked_rank(int(os.environ[rank]), int(os.environ[count]))


def _is_lone_slurm_process() -> bool:
    """A batch script and an interactive shell see the job's number of tasks, but run only once."""
    in_script = os.environ.get("ENVIRONMENT") == "BATCH" and "SLURM_STEP_ID" not in os.environ
    return in_script or "SLURM_PTY_PORT" in os.environ
