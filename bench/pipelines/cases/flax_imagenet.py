"""Flax's ImageNet example: JPEG crops and bicubic resizing."""

from kit import Bag, check, jax, read_photos, save_photos, stub


def write():
    save_photos("photos")


def load():
    jax()
    stub("tensorflow_datasets")
    import input_pipeline

    splits = dict.fromkeys(["train", "validation"], Bag(num_examples=12))
    builder = Bag(info=Bag(splits=splits), as_dataset=lambda **_: read_photos("photos"))
    return lambda train: input_pipeline.create_split(builder, 4, train)


@check("exact", 6)
def evaluate(make):
    return make(False)


@check("random", 24)
def train(make):
    return make(True)
