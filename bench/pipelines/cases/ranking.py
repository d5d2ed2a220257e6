"""TF-Ranking: lists of documents in its three formats."""

from kit import check, example, floats, ints, package, save, sequence_example, tf


def write():
    def field(number, payload):
        return bytes([number << 3 | 2, len(payload)]) + payload  # every payload is under 128 bytes

    nested, sequences, lists = [], [], []
    for i in range(12):
        query = {"length": ints(9, 1)}
        documents = [
            {"utility": floats(1), "words": [b"w%d" % k for k in ints(99, j + 1)]}
            for j in range(i % 5 + 1)
        ]
        inner = [example(document) for document in documents]
        nested.append(example({"serialized_context": example(query), "serialized_examples": inner}))
        sequences.append(
            sequence_example(query, {k: [d[k] for d in documents] for k in documents[0]})
        )
        lists.append(b"".join(field(1, one) for one in inner) + field(2, example(query)))
    save("EIE", nested)
    save("SEQ", sequences)
    save("ELWC", lists)


def load():
    package("tensorflow_ranking")
    package("tensorflow_ranking.python")
    from tensorflow_ranking.python import data

    query = {"length": tf.io.FixedLenFeature([1], tf.int64, [0])}
    document = {
        "utility": tf.io.FixedLenFeature([1], tf.float32, [-1.0]),
        "words": tf.io.VarLenFeature(tf.string),
    }
    return lambda form, train=False: data.build_ranking_dataset(
        form,
        getattr(data, form),
        6,
        query,
        document,
        list_size=4,
        mask_feature_name="mask",
        shuffle_examples=train,
        shuffle=train,
        num_epochs=20 if train else 1,
    )


@check("exact")
def nested(make):
    return make("EIE")


@check("exact")
def sequence(make):
    return make("SEQ")


@check("exact")
def example_list(make):
    return make("ELWC")


@check("random")
def train(make):
    return make("EIE", True)
