"""Which rows of a global batch each process supplies, and how they get to its devices."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.sharding import Sharding

from headrace.feeding.elements import Convert
from headrace.graph.specs import Layout, TensorSpec, TypeSpec
from headrace.values import dtypes


class Placement(NamedTuple):
    """Processes whose devices hold the same rows are one rank."""

    rank: int
    ranks: int
    is_global: bool
    """Whether arrays span several processes, which must then agree on each step."""
    converters: list[Convert]
    """One for each leaf of an element."""


def placement_of(layout: Layout, sharding: Any) -> Placement:
    """`sharding` is None, one for all the leaves, or a prefix of the elements' structure."""
    specs = [spec for spec, _ in layout.leaves]
    shardings = _for_each_leaf(layout, sharding)
    placed = [
        (spec, each)
        for spec, each in zip(specs, shardings, strict=True)
        if each is not None and _is_numeric(spec)
    ]
    ranks = {_rank_under(*pair) for pair in placed} or {(jax.process_index(), jax.process_count())}
    if len(ranks) > 1:
        raise ValueError(
            "the shardings must all divide the first axis between processes in the same way, "
            "since each process reads whole elements"
        )
    ((rank, count),) = ranks
    is_global = any(not each.is_fully_addressable for _, each in placed)
    default = jax.config.jax_default_device  # Another thread would not see it.
    return Placement(rank, count, is_global, [partial(_put, s, count, default) for s in shardings])


def _is_numeric(spec: TypeSpec) -> bool:
    if not isinstance(spec, TensorSpec):
        raise TypeError("only dense tensors can be sharded: convert or pad sparse and ragged ones")
    return spec.dtype is not dtypes.string


def _for_each_leaf(layout: Layout, sharding: Any) -> list[Sharding | None]:
    found: dict[int, Sharding | None] = {}

    def assign(one: Any, leaves: Any) -> None:
        if not isinstance(one, Sharding | None):
            raise TypeError(f"expected a jax.sharding.Sharding, but got {one!r}")
        found.update(dict.fromkeys(jax.tree.leaves(leaves), one))

    numbered = layout.with_leaves(range(len(layout.leaves)))
    jax.tree.map(assign, sharding, numbered, is_leaf=lambda each: each is None)
    return [found[at] for at in range(len(found))]


def _rank_under(spec: TypeSpec, sharding: Sharding) -> tuple[int, int]:
    if sharding.is_fully_addressable:
        return jax.process_index(), jax.process_count()
    axes = spec.shape.rank or len(getattr(sharding, "spec", ())) or 1
    rows: dict[int, set[int]] = defaultdict(set)
    for device, index in sharding.devices_indices_map((len(sharding.device_set),) * axes).items():
        rows[device.process_index].add(index[0].start or 0)
    groups = sorted({tuple(sorted(starts)) for starts in rows.values()})
    apart = sum(map(len, groups)) == len(set().union(*groups))
    if len(rows) < jax.process_count() or not apart or len(set(map(len, groups))) > 1:
        raise ValueError(
            "every process must hold as many rows as any other, and either the same rows or none "
            f"of them, but that is not so under {sharding}"
        )
    return groups.index(tuple(sorted(rows[jax.process_index()]))), len(groups)


def _put(sharding: Sharding | None, ranks: int, default: Any, array: np.ndarray) -> Any:
    if array.dtype.kind == "O":
        return array
    array = _narrowed(array)
    if sharding is None:
        with jax.default_device(default):
            return jax.device_put(array)
    shape = array.shape
    if shape and not sharding.is_fully_addressable:
        shape = (len(array) * ranks, *shape[1:])
    try:
        sharding.shard_shape(shape)
    except (ValueError, IndexError) as error:
        raise ValueError(
            f"an array of shape {shape} cannot be divided by {sharding}. Choose a batch size that "
            "the devices divide, and batch with drop_remainder=True"
        ) from error
    if sharding.is_fully_addressable:
        return jax.device_put(array, sharding)
    return jax.make_array_from_process_local_data(sharding, array, shape)


def _narrowed(array: np.ndarray) -> np.ndarray:
    """The array in the dtype that JAX will give it. JAX itself lets integers wrap around."""
    narrow = array.astype(jax.dtypes.canonicalize_dtype(array.dtype), copy=False)
    if narrow is not array and array.dtype.kind in "iu" and (wrong := array[narrow != array]).size:
        raise ValueError(
            f"{wrong[0]} does not fit the {narrow.dtype} that JAX makes of {array.dtype}. Cast it "
            "in the pipeline, or set jax_enable_x64"
        )
    return narrow
