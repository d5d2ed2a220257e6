"""DeepCTR: Criteo columns through a one-shot iterator, in graph mode."""

from kit import check, example_for, fetch, save, tf


def spec():
    columns = {f"C{i}": tf.io.FixedLenFeature(dtype=tf.int64, shape=1) for i in range(26)}
    return columns | {
        k: tf.io.FixedLenFeature(dtype=tf.float32, shape=1)
        for k in ["label", *(f"I{i}" for i in range(13))]
    }


def write():
    save("criteo", [example_for(spec()) for _ in range(40)])


def load():
    tf.compat.v1.disable_eager_execution()
    import inputs

    return lambda shuffle: fetch(
        inputs.input_fn_tfrecord("criteo", spec(), "label", shuffle_factor=shuffle)()
    )


@check("exact")
def evaluate(make):
    return make(0)


@check("shuffled")
def train(make):
    return make(10)
