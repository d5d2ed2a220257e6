"""SimCLR: a centre crop, and two views with colour jitter."""

from kit import FLAGS, Bag, check, read_photos, save_photos, stub, tf


def write():
    save_photos("photos")


def load():
    stub("tensorflow_datasets")
    vars(FLAGS).update(
        image_size=224, train_mode="pretrain", cache_dataset=False, color_jitter_strength=1.0
    )
    import data

    def decoded(**_):
        return read_photos("photos").map(
            lambda row: (tf.io.decode_jpeg(row["image"], 3), row["label"])
        )

    builder = Bag(info=Bag(features={"label": Bag(num_classes=10)}), as_dataset=decoded)
    context = Bag(get_per_replica_batch_size=lambda size: size, num_input_pipelines=1)
    return lambda train: data.build_input_fn(builder, 4, None, train)(context)


@check("exact")
def evaluate(make):
    return make(False)


@check("random", 16)
def train(make):
    return make(True)
