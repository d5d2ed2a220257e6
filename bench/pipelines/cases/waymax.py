"""Waymax: Waymo Open Motion scenarios, in shards."""

import numpy as np
from kit import Bag, check, example_for, jax, package, save, stub


def write():
    spec = load().utils.get_features_description(max_num_rg_points=2000)
    for i in range(2):
        save(f"womd-0000{i}-of-00002", [example_for(spec) for _ in range(3)])


def load():
    jax().random = Bag(PRNGKey=int, fold_in=lambda key, _: np.array([key, 0], np.uint32))
    stub("tree", "waymax.datatypes", "waymax.dataloader.womd_factories")
    package("waymax")
    package("waymax.dataloader")
    from waymax import config
    from waymax.dataloader import dataloader_utils, womd_dataloader, womd_utils

    def make(**more):
        settings = config.DatasetConfig(
            path="womd@2",
            max_num_rg_points=2000,
            max_num_objects=32,
            num_shards=2,
            repeat=1,
            **more,
        )
        return dataloader_utils.get_data_generator(
            settings, lambda x: womd_dataloader.preprocess_serialized_womd_data(x, settings)
        )

    return Bag(make=make, utils=womd_utils)


@check("exact")
def evaluate(project):
    return project.make(batch_dims=(1, 2))


@check("shuffled")
def train(project):
    return project.make(batch_dims=(3,), shuffle_seed=3)
