"""BERT's pretraining input, in graph mode."""

from kit import check, example, fetch, floats, ints, save, stub, tensorflow_1


def write():
    sizes = {
        "input_ids": 128,
        "input_mask": 128,
        "segment_ids": 128,
        "masked_lm_positions": 20,
        "masked_lm_ids": 20,
        "next_sentence_labels": 1,
    }
    for name in "ab":
        save(
            name,
            [
                example(
                    {k: ints(30000, n) for k, n in sizes.items()}
                    | {"masked_lm_weights": floats(20)}
                )
                for _ in range(8)
            ],
        )


def load():
    tensorflow_1()
    stub("modeling", "optimization")
    import run_pretraining

    return lambda train: fetch(
        run_pretraining.input_fn_builder(["a", "b"], 128, 20, train)({"batch_size": 32})
    )


@check("exact", 3)
def evaluate(make):
    return make(False)


@check("shuffled", 12)
def train(make):
    return make(True)
