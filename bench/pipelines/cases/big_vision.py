"""big_vision: preprocessing strings in the form that its configs use."""

from kit import check, jax, read_photos, save_photos, stub


def write():
    save_photos("photos")


def load():
    jax()
    stub("big_vision.utils")
    from big_vision.pp import builder, ops_general, ops_image  # noqa: F401

    common = (
        '|value_range(-1, 1)|onehot(10, key="label", key_result="labels")|keep("image", "labels")'
    )
    return lambda steps: (
        read_photos("photos").map(builder.get_preprocess_fn(steps + common)).batch(4)
    )


@check("exact")
def evaluate(make):
    return make("decode|resize_small(256)|central_crop(224)")


@check("random")
def train(make):
    return make("decode_jpeg_and_inception_crop(224)|flip_lr")
