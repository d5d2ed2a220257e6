"""Meta-Dataset: a file for each class, mixed into batches or few-shot episodes."""

from kit import Anything, Bag, check, example, jpeg, package, save, stub, tf


def write():
    for label in range(4):
        save(
            f"{label}.tfrecords",
            [example({"image": jpeg(90 + i, 120), "label": label}) for i in range(4)],
        )


def load():
    stub("gin", "simclr", "meta_dataset.data.sampling")
    package("meta_dataset")
    tf.compat.v1.flags = Anything("flags")  # absl's flags under another name
    from meta_dataset.data import decoder, pipeline, reader

    spec = Bag(
        path=".",
        file_pattern="{}.tfrecords",
        get_classes=lambda _: range(4),
        get_total_images_per_class=lambda *_, **__: 4,
    )

    def decoded(dataset, augment=None):
        images = decoder.ImageDecoder(data_augmentation=augment)
        return dataset.map(
            lambda records, labels: pipeline.process_batch(records, labels, 84, images)
        )

    return Bag(
        batches=reader.BatchReader(spec, None, 8, None, 0),
        episodes=reader.EpisodeReader(spec, None, 0, None, 0),
        decoded=decoded,
    )


@check("shuffled", 4)
def evaluate(project):
    return project.decoded(project.batches.create_dataset_input_pipeline(4))


@check("random", 16)
def train(project):
    augment = Bag(
        enable_gaussian_noise=True, gaussian_noise_std=0.1, enable_jitter=True, jitter_amount=8
    )
    return project.decoded(project.batches.create_dataset_input_pipeline(4), augment)


@check("exact", 4)
def episodes(project):
    sampler = Bag(
        compute_chunk_sizes=lambda: (6, 4, 2),
        episode_description_switch_frequency=1,
        sample_episode_description=lambda: [(0, 2, 1), (3, 1, 1)],
    )
    return project.episodes.create_dataset_input_pipeline(sampler)
