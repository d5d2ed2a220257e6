"""EfficientDet: COCO boxes, scale jitter and anchor matching."""

from kit import check, example, excerpt, floats, ints, photos, save


def write():
    def record(i, image):
        n = i % 5
        low, size = abs(floats(2, n)) / 2, abs(floats(2, n)) / 3 + 0.1
        box = {"xmin": low[0], "ymin": low[1], "xmax": low[0] + size[0], "ymax": low[1] + size[1]}
        values = {f"image/object/bbox/{key}": value for key, value in box.items()}
        values |= {
            "image/object/class/label": ints(90, n, low=1),
            "image/object/is_crowd": ints(5, n) // 4,
        }
        return example(values | {"image/encoded": image, "image/source_id": b"%d" % i})

    save("coco", [record(i, image) for i, image in enumerate(photos())])


def load():
    excerpt("utils", "parse_image_size", "get_feat_sizes")
    import dataloader

    params = {
        "min_level": 3,
        "max_level": 7,
        "num_scales": 3,
        "aspect_ratios": [1.0, 2.0, 0.5],
        "anchor_scale": 4.0,
        "image_size": 256,
        "num_classes": 90,
        "heads": ["object_detection"],
        "regenerate_source_id": False,
        "batch_size": 4,
        "skip_crowd_during_training": True,
        "mean_rgb": [123.7, 116.3, 103.5],
        "stddev_rgb": [58.4, 57.1, 57.4],
        "input_rand_hflip": True,
        "jitter_min": 0.8,
        "jitter_max": 1.2,
        "scale_range": False,
        "mixed_precision": False,
        "data_format": "channels_last",
        "drop_remainder": True,
    }
    return lambda train: dataloader.InputReader("coco", train)(params)


@check("close")
def evaluate(make):
    return make(False)


@check("random", 36)
def train(make):
    return make(True)
