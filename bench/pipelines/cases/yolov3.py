"""YOLOv3: VOC boxes, a class table from a text file, and targets built in a loop."""

from pathlib import Path

import numpy as np
from kit import FLAGS, check, example, floats, ints, photos, save


def write():
    Path("names").write_text("cat\ndog\ntraffic light\n")

    def record(i, image):
        n = i % 4 + 1
        low, size = abs(floats(2, n)) / 2, abs(floats(2, n)) / 3 + 0.02
        box = {"xmin": low[0], "ymin": low[1], "xmax": low[0] + size[0], "ymax": low[1] + size[1]}
        names = [[b"cat", b"dog", b"traffic light", b"yak"][k] for k in ints(4, n)]
        values = {f"image/object/bbox/{key}": value for key, value in box.items()}
        return example(values | {"image/encoded": image, "image/object/class/text": names})

    save("voc", [record(i, image) for i, image in enumerate(photos())])


def load():
    FLAGS.yolo_max_boxes = 100
    from yolov3_tf2 import dataset

    return dataset


@check("exact")
def parse(dataset):
    return dataset.load_tfrecord_dataset("voc", "names", 416).batch(4)


@check("exact")
def train(dataset):
    anchors = np.geomspace([10, 13], [370, 330], 9).round().astype(np.float32) / 416
    masks = np.arange(9).reshape(3, 3)[::-1]
    return parse(dataset).map(
        lambda x, y: (
            dataset.transform_images(x, 416),
            dataset.transform_targets(y, anchors, masks, 416),
        )
    )
