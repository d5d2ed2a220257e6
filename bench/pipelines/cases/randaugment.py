"""RandAugment, as big_vision keeps EfficientNet's.

The warps of tensorflow_addons leave the image as it is.
"""

from kit import Bag, check, example, jpeg, read_photos, save, stub, tf


def write():
    save("photos", [example({"image": jpeg(96, 96), "label": i}) for i in range(12)])


def load():
    def same(image, *_):
        return image

    stub("tensorflow_addons", image=Bag(rotate=same, translate=same, transform=same))
    from big_vision.pp import autoaugment

    return autoaugment


def decoded():
    return read_photos("photos").map(lambda row: tf.io.decode_jpeg(row["image"], 3))


@check("exact")
def colours(aug):
    steps = {
        "autocontrast": (),
        "equalize": (),
        "invert": (),
        "posterize": (3,),
        "solarize": (99,),
        "solarize_add": (40,),
        "color": (1.4,),
        "contrast": (0.6,),
        "brightness": (1.3,),
        "sharpness": (1.7,),
    }
    return decoded().map(
        lambda x: {name: getattr(aug, name)(x, *args) for name, args in steps.items()}
    )


@check("random", 96)
def train(aug):
    return decoded().repeat().map(lambda x: aug.distort_image_with_randaugment(x, 2, 10))
