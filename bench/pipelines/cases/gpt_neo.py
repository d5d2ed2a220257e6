"""GPT-Neo: token streams that resume, stitched documents, and masking."""

from kit import check, example, ints, save, stub


def write():
    for i in range(3):
        save(f"pile{i}_8.tfrecords", [example({"text": ints(50000, 257 + k)}) for k in range(8)])


def load():
    stub("data")
    stub("utils", natural_sort=sorted)
    import inputs

    return inputs


def params(kind=None):
    files = {"pile": {"path": "pile*", "eval_path": "pile*"}}
    return {
        "n_ctx": 256,
        "train_batch_size": 8,
        "eval_batch_size": 8,
        "iterations": 2,
        "dataset_configs": files,
        "eos_id": 0,
        "datasets": [["pile", 3, kind, 1.0]],
        "mlm_mask_id": 7,
        "mlm_cls_token_id": 5,
        "n_vocab": 50000,
    }


@check("shuffled", 12)
def evaluate(inputs):
    return inputs.sequential_input(params(), eval=True)


@check("exact", 12)
def resume(inputs):
    return inputs.sequential_input(params() | {"train_batch_size": 5}, global_step=2)


@check("random", 12)
def documents(inputs):
    return inputs.generic_text(params("documents_random"))


@check("random", 12)
def masked(inputs):
    settings = params("documents_random")
    return inputs.generic_text(
        settings, sample_text_fn=lambda x, **k: inputs.mlm_sample_text(settings, x, **k)
    )
