"""Ragged tensors picked, merged and built, and strings made of rows of tokens or code points."""

import numpy as np
from conformance.answers import error_names
from conformance.cases.sparse_and_ragged import NESTED, ROWS, pairs

BROKEN = [b"caf\xc3\xa9\xff!", b"", b"\xe6\xb0\xe6\xb0\xb4\x01\xef\xbf\xbd"]


def listed(*results):
    """Values and dtypes, whichever axes are ragged."""
    as_lists = (each.to_list() if hasattr(each, "to_list") else each.numpy() for each in results)
    return {
        f"{at:02}": [
            result.dtype.name,
            repr(np.asarray(rows).tolist() if not isinstance(rows, list) else rows),
        ]
        for at, (result, rows) in enumerate(zip(results, as_lists, strict=True))
    }


def case_boolean_mask(tf, tmp):
    rows, nested, mask = (
        tf.ragged.constant(ROWS),
        tf.ragged.constant(NESTED),
        tf.ragged.boolean_mask,
    )
    grid = np.arange(12).reshape(2, 3, 2)
    return listed(
        mask(rows, rows > 2),
        mask(rows, [True, False, False, True]),
        mask(nested, nested % 2 == 0),
        mask(nested, nested.row_lengths(2) > 1),
        mask(grid, grid % 3 == 0),
        mask(grid, grid[..., 0] > 2),
        mask(grid, [False, True]),
        mask(pairs(tf), tf.ragged.constant([[False, True], [], [True]])),
    )


def case_gather(tf, tmp):
    full, nested = tf.ragged.constant([[3, 1, 4], [1, 5], [9, 2]]), tf.ragged.constant(NESTED)
    picks, grid = tf.ragged.constant([[2, 0], [], [1]]), np.arange(9).reshape(3, 3)
    return listed(
        tf.gather(full, [1, 0], axis=1),
        tf.gather(full, 1, axis=-1),
        tf.gather(full, [[0], [1]], axis=1),
        tf.gather(full, picks, batch_dims=1),
        tf.gather(full, [[1], [0], [1]], batch_dims=1),
        tf.gather(full, [2, 0, 1], batch_dims=1),
        tf.gather(grid, picks, batch_dims=1),
        tf.gather(grid, picks, axis=1),
        tf.gather(pairs(tf), [1, 1, 0], axis=2),
        tf.gather(pairs(tf), [[1], [0], [0]], axis=2, batch_dims=1),
        tf.gather(nested, tf.ragged.constant([[1], [], [2, 1]]), batch_dims=1),
        tf.gather(nested, tf.ragged.constant([[[1], []], [], [[], [2, 0], [0]]]), batch_dims=-1),
    )


def case_rearranging(tf, tmp):
    rows, nested = tf.ragged.constant(ROWS), tf.ragged.constant(NESTED)
    axes = [(0, 1), (1, 2), (0, -1), (1, 1)]
    return listed(
        *[each.merge_dims(*pair) for each in (nested, pairs(tf)) for pair in axes],
        nested[..., None].merge_dims(2, 3),
        tf.reverse(nested, [0, -1]),
        tf.tile(rows, [2, 2]),
        tf.tile(pairs(tf), [1, 2, 3]),
        tf.tile(nested, [1, 2, 2]),
        tf.squeeze(rows[None, :, :, None], [0, 3]),
        tf.squeeze(tf.ragged.constant([[[1, 2]], [[3]]]), 1),
        tf.one_hot(rows, 2),
    )


def case_variance(tf, tmp):
    rows = tf.ragged.constant([[1.0, 3.0, 8.0], [5.0], [2.5, 2.0]])
    functions = tf.math.reduce_variance, tf.math.reduce_std
    return listed(
        *[tf.round(each(rows, axis) * 1000) for each in functions for axis in (None, 0, 1)]
    )


def case_reductions_over_outer_axes(tf, tmp):
    deep = tf.ragged.constant([[[1, 2], [3]], [], [[4], [], [5, 6, 7]], [[]]])
    pairs = tf.RaggedTensor.from_row_lengths(
        tf.ragged.constant([[[1.0, 2]], [], [[3.0, -4]]], ragged_rank=1), [0, 3]
    )
    deeper = tf.ragged.constant([[[[1], [2, 3]], []], [[[4, 5]]]], row_splits_dtype=tf.int32)
    numeric = tf.reduce_sum, tf.reduce_prod, tf.reduce_max, tf.reduce_min, tf.reduce_mean
    results = []
    for axis in (0, 1):
        results += [each(rows, axis) for each in numeric for rows in (deep, pairs, deeper)]
        results += [tf.reduce_all(deep > 2, axis), tf.reduce_any(deep > 4, axis)]
        results.append(tf.strings.reduce_join(tf.strings.as_string(deep), axis, separator="-"))
        results.append(tf.math.reduce_variance(tf.cast(deep, tf.float32), axis))
    return listed(*results)


def case_format_of_ragged_tensors(tf, tmp):
    numbers = tf.ragged.constant([[[1.5, 2, 3], []], [], [[4.0]]])
    words = tf.ragged.constant([["it's", "a\\b"], []])
    pairs = tf.RaggedTensor.from_row_lengths([[1, 2], [3, 4]], [0, 2])
    return [
        tf.strings.format("{} {} {} {}", (numbers, words, pairs, tf.constant(7)), summarize=most)
        for most in (-1, 1, 3)
    ]


def case_building(tf, tmp):
    ragged, rows = tf.ragged, tf.ragged.constant(ROWS)
    rebuilt = tf.RaggedTensor.from_nested_value_rowids([1, 2, 3], [[0, 2], [0, 0, 1]], [4, 2])
    return listed(
        ragged.range([3, 0, 2]),
        ragged.range([0, 5, 8], [3, 3, 12], 2),
        ragged.range(4, [1, 9], -2, tf.int64),
        ragged.range(0.5, 2, 0.5),
        ragged.stack([[1, 2], [3]]),
        ragged.stack([[1, 2], [3, 4]], 1),
        ragged.stack([np.ones((1, 2), "i4"), np.zeros((2, 3), "i4"), rows]),
        ragged.stack([rows, rows + 1], 1),
        ragged.stack([rows, rows + 1], -1),
        ragged.stack([1, 2]),
        ragged.stack_dynamic_partitions(["a", "b", "c"], [2, 0, 2], 4),
        ragged.stack_dynamic_partitions(rows, rows % 2, 2),
        ragged.stack_dynamic_partitions(rows, [1, 0, 1, 0], 2),
        ragged.row_splits_to_segment_ids([0, 2, 2, 3]),
        ragged.segment_ids_to_row_splits([0, 0, 2], 4, tf.int32),
        rebuilt,
        *rebuilt.nested_value_rowids(),
        tf.RaggedTensor.from_uniform_row_length([1, 2], 2).uniform_row_length,
    )


def case_mistakes(tf, tmp):
    rows = tf.ragged.constant(ROWS)
    return error_names(
        lambda: tf.ragged.boolean_mask(rows, True),
        lambda: tf.ragged.boolean_mask(rows, rows[::-1] > 0),
        lambda: tf.ragged.range(0, 3, 0),
        lambda: tf.ragged.stack_dynamic_partitions([1], [2], 2),
        lambda: rows.merge_dims(1, 0),
        lambda: rows.merge_dims(0, 2),
        lambda: tf.squeeze(rows, [1]),
        lambda: tf.gather(rows, [[0]] * 4, axis=0, batch_dims=1),
        lambda: tf.gather(rows, [[0], [0], [0], [1]], batch_dims=1),
    )


def case_ngrams(tf, tmp):
    words, ngrams = tf.strings.split(["a b c d", "", "e"]), tf.strings.ngrams
    return listed(
        ngrams(words, 2),
        ngrams(words, [1, 3], "|", ("<", ">")),
        ngrams(words, 3, pad_values="_", padding_width=1),
        ngrams(words, [5, 6], "", "_", 1, True),
        ngrams(words, 3, preserve_short_sequences=True),
        ngrams(words[None], 2),
        ngrams(words[0], 2),
        ngrams([["a", "b", "c"], ["d", "e", "f"]], 2),
    )


def case_unicode_offsets(tf, tmp):
    strings = tf.strings
    return listed(
        *strings.unicode_decode_with_offsets(BROKEN, "UTF-8"),
        *strings.unicode_decode_with_offsets(BROKEN[2], "UTF-8", "replace", 63, True),
        *strings.unicode_split_with_offsets([BROKEN[:2]], "UTF-8"),
        *strings.unicode_split_with_offsets("a🙂é".encode("utf-16-be"), "UTF-16-BE"),
        *strings.unicode_decode_with_offsets("a水b".encode("shift-jis"), "Shift-JIS"),
        strings.unicode_decode_with_offsets(BROKEN, "UTF-8", "ignore")[0],
    )


def case_transcoding(tf, tmp):
    transcode = tf.strings.unicode_transcode
    return [
        *[transcode(BROKEN, "UTF-8", "UTF-8", errors) for errors in ("replace", "ignore")],
        transcode([BROKEN], "UTF-8", "UTF-16-BE", "replace", 32, True),
        transcode(b"K\xf6ln", "ISO-8859-1", "UTF-8"),
        transcode("é🙂".encode("utf-16"), "UTF-16", "UTF-32-BE"),
        transcode(b"\xef\xbb\xbfa", "UTF-8", "UTF-8"),
        transcode(tf.ragged.constant([BROKEN[:1], []]), "UTF-8", "UTF-8"),
        tf.strings.unicode_encode([[97, 0x1F642]], "UTF-16-BE"),
        error_names(
            lambda: transcode(BROKEN, "UTF-8", "UTF-8", "strict"),
            lambda: transcode("a", "no such", "UTF-8"),
            lambda: transcode("a", "UTF-8", "ISO-8859-1"),
        ),
    ]


def case_format(tf, tmp):
    format = tf.strings.format
    return [
        format("{} and {}", [1, 0.1]),
        format("{}", tf.range(10)),
        format("<@>", tf.reshape(tf.range(16), [4, 4]), "@", 1),
        format("{} {}", ["text", ["a\n\"é'", "b"]]),
        format("{}, {}", (tf.constant([True]), tf.range(9.0) / 3), summarize=-1),
        format("nothing", []),
        tf.strings.unsorted_segment_join([["a", "b"], ["c", "d"], ["e", "f"]], [1, 0, 1], 3, "-"),
        error_names(lambda: format("{} {}", [1])),
    ]
