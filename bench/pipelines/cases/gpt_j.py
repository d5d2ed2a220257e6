"""GPT-J's loader, which batches with dense_to_ragged_batch and reshapes the result."""

from pathlib import Path

from kit import check, example, ints, jax, save, stub


def write():
    save("pile", [example({"text": ints(50000, 2049)}) for _ in range(16)])
    Path("index").write_text("pile\n")


def load():
    jax()
    stub("transformers")
    import tfrecord_loader

    return tfrecord_loader


@check("exact", 6)
def train(module):
    loader = module.TFRecordNewInputs("index", (2, 4), 2049)
    while True:
        yield loader.get_samples()
