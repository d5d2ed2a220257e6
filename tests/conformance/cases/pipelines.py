"""Whole input pipelines in the style of public datasets, from files to batches, at toy sizes."""

import functools
import itertools
import math
import struct
import zlib

import numpy as np
from conformance import make


def floats(seed, *shape):
    """Float32 values between about -10 and 10 that use the whole mantissa."""
    steps = make.noise(seed, math.prod(shape), 2001) - 1000
    return (steps / 97).astype(np.float32).reshape(shape)


def octets(seed, *shape):
    return make.noise(seed, math.prod(shape)).astype(np.uint8).reshape(shape)


def png(image):
    """An 8-bit grey or RGB PNG of an array of shape (height, width, 1 or 3)."""

    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    height, width, depth = image.shape
    header = struct.pack(">IIBBBBB", width, height, 8, 0 if depth == 1 else 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in image))
    return (
        b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", rows) + chunk(b"IEND", b"")
    )


def tensor_proto(array):
    """A serialized TensorProto that holds the array as raw content."""
    code = {"float32": 1, "int32": 3, "uint8": 4, "int64": 9, "bool": 10}[array.dtype.name]
    shape = b"".join(make.field(2, b"\x08" + make.varint(size)) for size in array.shape)
    return bytes([8, code]) + make.field(2, shape) + make.field(4, array.tobytes())


def shards(tmp, pattern, sizes, record, compression=""):
    """One TFRecord file for each size; `record` is called with 0, 1, 2, ... across them all."""
    numbers = itertools.count()
    return [
        make.tfrecord(
            tmp / pattern.format(at), [record(next(numbers)) for _ in range(size)], compression
        )
        for at, size in enumerate(sizes)
    ]


def arrays(dataset):
    return list(dataset.as_numpy_iterator())


def case_genomics_zlib_float16(tf, tmp):
    """Basenji and Enformer: one-hot DNA and half-precision tracks as raw bytes in ZLIB shards."""

    def record(n):
        dna = np.eye(4, dtype=np.uint8)[make.noise(n, 8, 4)]
        return make.example(
            {"sequence": dna.tobytes(), "target": floats(n, 2, 3).astype("<f2").tobytes()}
        )

    paths = shards(tmp, "train-{}.tfr", [2, 1, 2], record, "ZLIB")

    def read(path):
        return tf.data.TFRecordDataset(path, compression_type="ZLIB")

    def decode(serialized):
        blob = tf.io.FixedLenFeature([], tf.string)
        row = tf.io.parse_single_example(serialized, features={"sequence": blob, "target": blob})
        dna = tf.reshape(tf.io.decode_raw(row["sequence"], tf.uint8), [8, 4])[2:-2, :]
        tracks = tf.reshape(tf.io.decode_raw(row["target"], tf.float16), [2, 3])
        return tf.cast(dna, tf.float32), tf.cast(tracks, tf.float32)

    auto = tf.data.experimental.AUTOTUNE
    with tf.name_scope("inputs"):
        files = tf.data.Dataset.from_tensor_slices(paths)
        valid = files.flat_map(read).map(decode).batch(2).prefetch(auto)
        train = files.repeat().interleave(map_func=read, cycle_length=2, num_parallel_calls=auto)
        train = train.map(decode).batch(3).prefetch(auto)
    return {"valid": [(x.numpy(), y.numpy()) for x, y in valid], "train": arrays(train.take(3))}


def case_mesh_trajectories(tf, tmp):
    """MeshGraphNets: a JSON-like schema names raw fields; trajectories become single frames."""
    steps = 4
    schema = {
        "cells": ("int32", [1, -1, 3]),
        "node_type": ("int32", [1, -1, 1]),
        "velocity": ("float32", [steps, -1, 2]),
    }

    def record(n):
        nodes = 3 + n
        return make.example(
            {
                "cells": make.noise(n, 3 * (n + 1), nodes).astype("<i4").tobytes(),
                "node_type": (np.arange(nodes) % 2).astype("<i4").tobytes(),
                "velocity": floats(n, steps, nodes, 2).tobytes(),
            }
        )

    def decode(serialized, schema):
        row = tf.io.parse_single_example(
            serialized, dict.fromkeys(schema, tf.io.VarLenFeature(tf.string))
        )
        fields = {}
        for name, (dtype, shape) in schema.items():
            value = tf.reshape(tf.io.decode_raw(row[name].values, getattr(tf, dtype)), shape)
            fields[name] = tf.tile(value, [steps, 1, 1]) if shape[0] == 1 else value
        return fields

    def with_next_step(fields):
        return {
            "next": fields["velocity"][2:],
            **{name: value[1:-1] for name, value in fields.items()},
        }

    def still_walls(frame):
        free = tf.equal(frame["node_type"], 0)
        frame["next"] += tf.where(free, frame["velocity"], tf.zeros_like(frame["velocity"]))
        return frame

    dataset = tf.data.TFRecordDataset(shards(tmp, "train{}.tfrecord", [2], record)[0])
    dataset = dataset.map(functools.partial(decode, schema=schema), num_parallel_calls=8).prefetch(
        1
    )
    dataset = dataset.map(with_next_step, num_parallel_calls=8)
    dataset = dataset.flat_map(tf.data.Dataset.from_tensor_slices).map(still_walls).repeat(None)
    return arrays(dataset.take(5))


def case_video_frame_features(tf, tmp):
    """YouTube-8M, frame level: quantized bytes per step, cut or padded to a fixed length."""
    limit, widths = 3, {"rgb": 3, "audio": 1}

    def record(n):
        count = [2, 5, 3, 1][n]
        lists = {
            name: [row.tobytes() for row in octets(n + width, count, width)]
            for name, width in widths.items()
        }
        return make.sequence_example({"id": b"v%d" % n, "labels": [4, n][: n % 2 + 1]}, lists)

    def fit(matrix):
        rows, columns = tf.unstack(tf.shape(matrix))
        size = tf.stack([tf.minimum(rows, limit), columns])
        filler = tf.fill(tf.stack([tf.maximum(0, limit - rows), columns]), tf.cast(0, matrix.dtype))
        fitted = tf.concat([tf.slice(matrix, tf.zeros_like(size), size), filler], 0)
        fitted.set_shape([limit, matrix.get_shape().as_list()[1]])
        return fitted

    def decode(serialized):
        context, steps = tf.io.parse_single_sequence_example(
            serialized,
            context_features={
                "id": tf.io.FixedLenFeature([], tf.string),
                "labels": tf.io.VarLenFeature(tf.int64),
            },
            sequence_features={
                name: tf.io.FixedLenSequenceFeature([], dtype=tf.string) for name in widths
            },
        )
        parts = []
        for name, width in widths.items():
            levels = tf.reshape(
                tf.cast(tf.io.decode_raw(steps[name], tf.uint8), tf.float32), [-1, width]
            )
            parts.append(fit(levels * (4 / 255) + (4 / 512 - 2)))
        frames = tf.minimum(tf.shape(steps["rgb"])[0], limit)
        return (
            context["id"],
            tf.concat(parts, 1),
            tf.sparse.to_indicator(context["labels"], 5),
            frames,
        )

    return arrays(
        tf.data.TFRecordDataset(shards(tmp, "train{}.tfrecord", [3, 1], record))
        .map(decode)
        .batch(3)
    )


def case_masked_language_model(tf, tmp):
    """BERT pre-training: fixed-length token lists narrowed to int32, files split across hosts."""
    lengths = {"input_ids": 6, "input_mask": 6, "masked_lm_positions": 2, "next_sentence_labels": 1}

    def record(n):
        return make.example(
            {
                "input_ids": make.noise(n, 6, 30522),
                "input_mask": (np.arange(6) < 3 + n % 4).astype(int),
                "masked_lm_positions": make.noise(n, 2, 6),
                "masked_lm_weights": [1.0, float(n % 2)],
                "next_sentence_labels": [n % 2],
            }
        )

    shards(tmp, "wiki.{}.tfrecord", [3, 1, 2, 4, 2], record)
    spec = {name: tf.io.FixedLenFeature([length], tf.int64) for name, length in lengths.items()}
    spec["masked_lm_weights"] = tf.io.FixedLenFeature([2], tf.float32)

    def decode(serialized):
        row = tf.io.parse_single_example(serialized, spec)
        for name in list(row):
            if row[name].dtype == tf.int64:
                row[name] = tf.cast(row[name], tf.int32)
        return row

    files = tf.data.Dataset.from_tensor_slices(
        tf.constant(sorted(tf.io.gfile.glob(str(tmp / "wiki.*"))))
    )
    records = files.shard(2, 0).repeat(2).interleave(tf.data.TFRecordDataset, cycle_length=2)
    dataset = records.map(decode, num_parallel_calls=4).batch(4, drop_remainder=True)
    return arrays(dataset), dataset.element_spec["input_ids"].shape.as_list()


def case_label_byte_then_planes(tf, tmp):
    """CIFAR-10 binary: one label byte and three colour planes in each fixed-length record."""
    size = 1 + 3 * 2 * 4
    paths = [
        make.file(tmp / f"data_batch_{n}.bin", octets(n, n + 1, size).tobytes()) for n in (1, 2)
    ]

    def decode(raw):
        values = tf.io.decode_raw(raw, tf.uint8)
        planes = tf.reshape(values[1:size], [3, 2, 4])
        image = tf.cast(tf.transpose(a=planes, perm=[1, 2, 0]), tf.float32)
        return image, tf.image.per_image_standardization(image), tf.cast(values[0], tf.int32) % 10

    dataset = tf.data.FixedLengthRecordDataset(paths, size).map(
        decode, num_parallel_calls=tf.data.AUTOTUNE
    )
    results = []
    for images, standard, labels in arrays(dataset.batch(2).prefetch(buffer_size=tf.data.AUTOTUNE)):
        each = {"axis": (1, 2, 3), "keepdims": True}
        wanted = (images - images.mean(**each)) / images.std(**each)
        results.append(
            [images, labels, standard.dtype.name, bool(np.allclose(standard, wanted, atol=1e-5))]
        )
    return results


def case_wildfire_tiles(tf, tmp):
    """Next Day Wildfire Spread: one float grid per band, clipped, normalized and centre-cropped."""
    stats = {
        "elevation": (-5.0, 7.5, 1.3, 4.1),
        "wind": (0.0, 9.0, 3.7, 1.9),
        "constant": (0.0, 0.0, 0.0, 0.0),
    }

    def record(n):
        bands = {name: floats(3 * n + at, 4, 4) for at, name in enumerate(stats)}
        return make.example({**bands, "fire": make.noise(n, 16, 10).astype(float)})

    shards(tmp, "fire_train_{:02}.tfrecord.gz", [2, 1, 2], record, "GZIP")
    spec = dict.fromkeys([*stats, "fire"], tf.io.FixedLenFeature(shape=[4, 4], dtype=tf.float32))

    def decode(serialized):
        row = tf.io.parse_single_example(serialized, spec)
        bands = [
            tf.math.divide_no_nan(tf.clip_by_value(row.get(name), low, high) - mean, spread)
            for name, (low, high, mean, spread) in stats.items()
        ]
        code = row["fire"]
        clear = tf.logical_or(tf.equal(code, 3), tf.equal(code, 5))
        unlit = tf.where(clear, tf.zeros_like(code), -1 * tf.ones_like(code))
        label = tf.where(tf.greater_equal(code, 7), tf.ones_like(code), unlit)
        pair = [tf.transpose(tf.stack(planes, axis=0), [1, 2, 0]) for planes in (bands, [label])]
        return tuple(tf.image.central_crop(image, 2 / image.shape[0]) for image in pair)

    files = tf.data.Dataset.list_files(str(tmp / "fire_train_*"), shuffle=False)
    records = files.interleave(
        lambda path: tf.data.TFRecordDataset(path, compression_type="GZIP"),
        cycle_length=3,
        num_parallel_calls=tf.data.AUTOTUNE,
    )
    return arrays(
        records.prefetch(tf.data.AUTOTUNE).map(decode, num_parallel_calls=tf.data.AUTOTUNE).batch(2)
    )


def case_object_detection(tf, tmp):
    """COCO-style detection: any number of boxes and PNG masks; optional fields behind tf.cond."""
    edges = ["ymin", "xmin", "ymax", "xmax"]

    def record(n):
        count, height = [2, 0, 1][n], 2 + n
        row = {"encoded": png(octets(n, height, 2, 3)), "source": [b"17", b"", b"abc"][n]}
        if count:
            row |= {
                edge: make.noise(n + at, count, 100) / 200 + at // 2 / 2
                for at, edge in enumerate(edges)
            }
            row |= {"label": make.noise(n, count, 80), "height": [height]}
            row["mask"] = [png(octets(k, height, 2, 1) // 128) for k in range(count)]
        return make.example(row | ({"area": [12.5]} if n == 2 else {}))

    spec = {name: tf.io.VarLenFeature(tf.float32) for name in [*edges, "area"]}
    spec |= {"label": tf.io.VarLenFeature(tf.int64), "mask": tf.io.VarLenFeature(tf.string)}
    spec |= {
        "encoded": tf.io.FixedLenFeature((), tf.string),
        "source": tf.io.FixedLenFeature((), tf.string),
    }
    spec["height"] = tf.io.FixedLenFeature((), tf.int64, -1)

    def mask(encoded):
        return tf.cast(
            tf.squeeze(tf.io.decode_png(encoded, channels=1, dtype=tf.uint8), axis=-1), tf.float32
        )

    def decode(serialized):
        row = tf.io.parse_single_example(serialized=serialized, features=spec)
        for name, value in row.items():
            if isinstance(value, tf.SparseTensor):
                row[name] = tf.sparse.to_dense(
                    value, default_value="" if value.dtype == tf.string else 0
                )
        image = tf.io.decode_image(row["encoded"], channels=3)
        image.set_shape([None, None, 3])
        height = tf.where(
            tf.equal(row["height"], -1), tf.cast(tf.shape(image), tf.int64)[0], row["height"]
        )
        return {
            "image": image,
            "labels": row["label"],
            "boxes": tf.stack([row[edge] for edge in edges], axis=-1),
            "source": tf.cond(
                tf.greater(tf.strings.length(row["source"]), 0),
                lambda: row["source"],
                lambda: tf.strings.as_string(height),
            ),
            "area": tf.cond(
                tf.shape(row["area"])[0] > 0,
                lambda: row["area"],
                lambda: (row["xmax"] - row["xmin"]) * (row["ymax"] - row["ymin"]),
            ),
            "masks": tf.cond(
                pred=tf.size(input=row["mask"]) > 0,
                true_fn=lambda: tf.map_fn(mask, row["mask"], fn_output_signature=tf.float32),
                false_fn=lambda: tf.zeros([0, height, 2], dtype=tf.float32),
            ),
        }

    dataset = tf.data.TFRecordDataset(shards(tmp, "val-{}.tfrecord", [3], record)).map(decode)
    boxes = dataset.map(lambda row: (row["boxes"], row["labels"]))
    return {
        "rows": arrays(dataset),
        "batch": arrays(boxes.padded_batch(3, ([3, 4], [3]), (-1.0, np.int64(-1)))),
    }


def case_click_log_tsv(tf, tmp):
    """Criteo: tab-separated lines with gaps, batched first and then decoded."""
    for day in range(3):
        lines = [
            f"{n % 2}\t{'' if n == 1 else n / 3:.6}\t{day}.25\t{n * 7 - 1}\t{day + n}\n"
            for n in range(5)
        ]
        make.file(tmp / f"day_{day}.tsv", "".join(lines).encode())

    @tf.function
    def decode(lines):
        defaults = [[0.0]] * 3 + [[0]] * 2
        label, *columns = tf.io.decode_csv(lines, defaults, field_delim="\t", na_value="-1")
        features = {
            "dense": tf.stack(columns[:2], axis=1),
            "sparse": dict(zip("01", columns[2:], strict=True)),
        }
        return features, tf.reshape(label, [4, 1])

    files = tf.data.Dataset.list_files(str(tmp / "day_*.tsv"), shuffle=False)

    def reader(index):
        lines = tf.data.TextLineDataset(files.shard(2, index))
        return lines.batch(4, drop_remainder=True).map(decode, num_parallel_calls=tf.data.AUTOTUNE)

    dataset = tf.data.Dataset.range(2).interleave(
        map_func=reader, cycle_length=2, num_parallel_calls=tf.data.AUTOTUNE
    )
    return arrays(dataset.prefetch(tf.data.AUTOTUNE))


def case_robot_episodes_as_tensors(tf, tmp):
    """BridgeData: each feature is a serialized tensor; episodes are windowed, then unbatched."""
    kinds = {"image": tf.uint8, "state": tf.float32, "action": tf.float32, "done": tf.bool}
    centre, spread = np.float32([0.1, -0.7]), np.float32([3.3, 0.9])

    def record(n):
        steps = [3, 1, 2][n]
        episode = {
            "image": octets(n, steps, 1, 2, 3),
            "state": floats(n, steps, 1),
            "action": floats(9 + n, steps, 2),
        }
        episode["done"] = np.arange(steps) == steps - 1
        return make.example({name: tensor_proto(value) for name, value in episode.items()})

    def decode(serialized):
        row = tf.io.parse_single_example(
            serialized, {name: tf.io.FixedLenFeature([], tf.string) for name in kinds}
        )
        row = {name: tf.io.parse_tensor(row[name], dtype) for name, dtype in kinds.items()}
        return {
            "seen": {"image": row["image"], "state": row["state"]},
            "action": row["action"],
            "done": row["done"],
        }

    def window(episode):
        steps = len(episode["action"])
        now = tf.broadcast_to(tf.range(steps)[:, None], [steps, 2])
        before = tf.maximum(now + tf.range(-1, 1), 0)
        action = (episode["action"] - centre) / spread
        return {
            "seen": tf.nest.map_structure(lambda value: tf.gather(value, before), episode["seen"]),
            "plan": tf.gather(
                tf.clip_by_value(action, -2, 2), tf.minimum(now + tf.range(2), steps - 1)
            ),
            "more": tf.logical_not(episode["done"]),
        }

    files = tf.data.Dataset.from_tensor_slices(shards(tmp, "out{}.tfrecord", [2, 1], record))
    episodes = tf.data.TFRecordDataset(files, num_parallel_reads=2).map(decode).map(window).cache()
    return arrays(
        episodes.unbatch().batch(3, num_parallel_calls=tf.data.AUTOTUNE, drop_remainder=True)
    )


def case_photo_classification_jpeg(tf, tmp):
    """ImageNet evaluation: JPEGs of many sizes, resized and cropped. Coarse colours only."""

    def record(n):
        height, width = [(16, 24), (32, 16), (20, 20)][n]
        image = np.full((height, width, 3), [32 * n + 32, 128, 224 - 64 * n], np.uint8)
        row = {"image/encoded": tf.io.encode_jpeg(image, quality=95).numpy()}
        return make.example(row | ({"image/class/label": [n + 1], "xmin": [0.25] * n} if n else {}))

    spec = {
        "image/encoded": tf.io.FixedLenFeature([], dtype=tf.string, default_value=""),
        "image/class/label": tf.io.FixedLenFeature([], dtype=tf.int64, default_value=-1),
        "xmin": tf.io.VarLenFeature(dtype=tf.float32),
    }

    def decode(serialized):
        row = tf.io.parse_single_example(serialized, spec)
        image = tf.image.decode_jpeg(row["image/encoded"], channels=3)
        sides = tf.cast(tf.shape(input=image)[:2], tf.float32)
        scaled = tf.cast(sides * (10 / tf.minimum(sides[0], sides[1])), tf.int32)
        image = tf.image.resize(image, [scaled[0], scaled[1]], method="bilinear")
        image = tf.slice(image, [(scaled[0] - 8) // 2, (scaled[1] - 8) // 2, 0], [8, 8, -1])
        image.set_shape([8, 8, 3])
        image -= tf.broadcast_to([128.0, 96.0, 96.0], tf.shape(image))
        label = tf.cast(tf.reshape(row["image/class/label"], shape=[1]), tf.int32) - 1
        return image, label, scaled, tf.shape(tf.expand_dims(row["xmin"].values, 0))

    options = tf.data.Options()
    options.threading.private_threadpool_size = 2
    files = tf.data.Dataset.from_tensor_slices(
        shards(tmp, "validation-{:05}-of-00002", [2, 1], record)
    )
    records = files.interleave(
        tf.data.TFRecordDataset, cycle_length=10, num_parallel_calls=tf.data.AUTOTUNE
    )
    return [
        [
            list(images.shape),
            images.dtype.name,
            np.rint(images.mean(axis=(1, 2)) / 32).astype(int),
            *rest,
        ]
        for images, *rest in arrays(records.with_options(options).map(decode).batch(2))
    ]
