"""StyleGAN2's FFHQ reader: one iterator, started again for each resolution and batch size."""

import sys

import numpy as np
from kit import COPIES, check, example, floats, ints, save, stub, tensorflow_1


def write():
    for level in (2, 3, 4, 5, 6):
        shape = [3, 2**level, 2**level]
        save(
            f"ffhq-r{level}.tfrecords",
            [
                example({"shape": shape, "data": ints(256, *shape).astype("u1").tobytes()})
                for _ in range(12)
            ],
        )
    with open("ffhq.labels", "wb") as file:
        np.save(file, floats(12 * COPIES, 3))


def load():
    v1 = tensorflow_1()
    np.fromstring = np.frombuffer  # NumPy has since dropped the binary mode
    stub("dnnlib").tflib.create_var_with_large_initial_value = v1.constant
    sys.modules["dnnlib"].tflib.run = lambda tensors: v1.get_default_session().run(tensors)
    from training import dataset

    def make(shuffle_mb):
        with v1.Session():
            reader = dataset.TFRecordDataset(
                ".", max_label_size="full", shuffle_mb=shuffle_mb, prefetch_mb=1, buffer_mb=1
            )
            if not shuffle_mb:
                yield reader.get_minibatch_np(5, lod=2)
            while True:
                yield reader.get_minibatch_np(8)

    return make


@check("exact", 5)
def evaluate(make):
    return make(0)


@check("shuffled", 30)
def train(make):
    return make(1)
