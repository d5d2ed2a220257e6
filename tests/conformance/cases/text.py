"""tf.strings, CSV, Base64, whole files and lookup tables."""

import numpy as np
from conformance import make

WORDS = [["Über the", " weir  "], ["", "水 車,a"]]
SPELLINGS = [
    *["", " ", "+1", "+-1", "- 1", "-0", "1.", ".5", ".", "1e", "1E5", "0x1A", "0x1.8p1", "0x"],
    *["inf", "-Infinity", "infin", "nan", "1e999", "1e-999", "1f", "1_0", "1\0", "\t1\n", "1 2"],
    *["0" * 40 + "1", "0." + "1" * 60, "2147483648", "-2147483648", "-2147483649", "4294967296"],
    *["18446744073709551615", "18446744073709551616", "-9223372036854775808", "010", "1,5"],
    *["16777217", "16777219", "8388608.5", "1.00000005960464477539062500001", "1e-45"],
]
ROWS = [
    *["1,a", "1,", ",", " 1 , a ", '"1","a""b"', '1,"a"b', '1,a"b', '1,"a', '1,""', '1,"a,b"'],
    *["1,a\r", '1,"a\nb"', "\n1,a", '1,"a" ', '1, "a"', "", "1,a,", '1,"', " ,a", '"",a', '1,"""'],
    *['"1",', "1,\r", "1\r,a", "1.5,a", '1,""""', "1"],
]
BROKEN = b"a\xe2\x82b\xff\xc0\x80\xed\xa0\x80\x01\xf0\x9f\xef\xbf\xbd\xef\xbf\xbf"


def tried(function, *args, **keywords):
    try:
        return function(*args, **keywords)
    except Exception as error:
        return type(error).__name__


def words(tf):
    return tf.ragged.constant([["Ab c", " d"], [], ["é,f"]])


def table(tf, keys, values, default, *dtypes):
    initializer = tf.lookup.KeyValueTensorInitializer(keys, values, *dtypes)
    return tf.lookup.StaticHashTable(initializer, default)


def case_to_number_spellings(tf, tmp):
    names = ["float32", "float64", "int32", "int64", "uint32", "uint64"]
    return {
        repr(text): [tried(tf.strings.to_number, text, getattr(tf, name)) for name in names]
        for text in SPELLINGS
    }


def case_to_number_rounds_correctly(tf, tmp):
    wholes, fractions = make.noise(1, 5000, 10**7), make.noise(2, 5000, 10**11)
    texts = [f"{a >> a % 24}.{b >> b % 37}" for a, b in zip(wholes, fractions, strict=True)]
    return [tf.strings.to_number(texts, dtype) for dtype in (tf.float32, tf.float64)]


def case_as_string_of_floats(tf, tmp):
    values = [1.5, 1e20, 1e-7, float("nan"), -float("nan"), -float("inf"), 1234567.0, -0.0]
    options = [{}, {"scientific": True}, {"shortest": True}, {"shortest": True, "precision": 3}]
    options += [{"width": 9, "precision": 0, "fill": fill} for fill in " +-0#"]
    return [tf.strings.as_string(values, **each) for each in options]


def case_as_string_of_other_types(tf, tmp):
    values = [[5, -5], np.uint8(7), np.uint64(2**64 - 1), [True, False], True, "a", np.float16(0.1)]
    return {
        fill: [tf.as_string(value, width=4, fill=fill) for value in [*values, [1 + 2j]]]
        for fill in ("", "0", "-", "+")
    }


def case_as_string_refuses_options(tf, tmp):
    options = [{"precision": 2}, {"scientific": True}, {"fill": "x"}, {"fill": "00"}]
    return [tried(tf.as_string, 1, **each) for each in options]


def case_split(tf, tmp):
    texts = ["a b  c ", " ", "", "a", "  a,,b, ", "aaa\x0bb\x1cc"]
    return {
        f"{sep}/{most}": tf.strings.split(texts, sep, most)
        for sep in (None, ",", "aa", " ")
        for most in (-1, 0, 1, 2)
    }


def case_split_at_every_rank(tf, tmp):
    inputs = ["a b", WORDS, [WORDS], words(tf), tf.constant([], tf.string)]
    results = [cut(each) for cut in (tf.strings.split, tf.strings.bytes_split) for each in inputs]
    return {str(at): [each, each.shape.as_list()] for at, each in enumerate(results)}


def case_v1_splits(tf, tmp):
    v1, texts = tf.compat.v1, ["a,b;;c d", "", ","]
    return [
        v1.string_split(texts),
        v1.string_split(texts, ",;"),
        v1.string_split(texts, delimiter=",;", skip_empty=False),
        v1.string_split(texts, "", result_type="RaggedTensor"),
        v1.strings.split("a b"),
        v1.strings.split([["a b"]]),
        v1.strings.split(source=texts, sep=",", result_type="RaggedTensor"),
    ]


def case_v1_names(tf, tmp):
    v1 = tf.compat.v1
    return [
        v1.string_to_number(string_tensor="3", out_type=tf.int32),
        v1.substr("éab", 1, 1, None, "UTF8_CHAR"),
        v1.reduce_join(WORDS, reduction_indices=0, keep_dims=True),
        v1.string_join(["a", "b"], "-"),
        v1.string_strip(" a"),
        v1.string_to_hash_bucket_fast("a", 100),
        v1.regex_replace("a", "a", "b"),
        v1.decode_csv("-,2", [1, 1], ",", True, None, "-"),
        v1.strings.lower("A"),
    ]


def case_substr_ranges(tf, tmp):
    stray = [tf.strings.substr(b"\x80\x80a\x80b", pos, 1, "UTF8_CHAR") for pos in range(-3, 4)]
    return {"stray": stray} | {
        f"{text}/{unit}/{length}": [
            tried(tf.strings.substr, text, pos, length, unit) for pos in range(-7, 8)
        ]
        for text in ("é水c", "")
        for unit in ("BYTE", "UTF8_CHAR")
        for length in (-1, 0, 2, 9)
    }


def case_substr_broadcasts(tf, tmp):
    return [
        tf.strings.substr("abc", [0, 1], [1, 2]),
        tf.strings.substr(["abc", "def"], [[0], [1]], [[1], [2]]),
        tried(tf.strings.substr, ["abc", "def"], [0, 1], 1),
    ]


def case_join(tf, tmp):
    inputs = [[], [WORDS, "x", WORDS], tf.constant(["a", "b"]), [["a"], ["b", "c"]], [[], "a"]]
    return [tried(tf.strings.join, each, "--") for each in [*inputs, [words(tf), "!", words(tf)]]]


def case_reduce_join(tf, tmp):
    results = {
        f"{axis}/{keep}": tried(tf.strings.reduce_join, WORDS, axis, keep, "|")
        for axis in (None, 0, -1, [0, 1], [1, 0], [], [0, 0])
        for keep in (False, True)
    }
    ragged = [tf.strings.reduce_join(words(tf), axis, separator="|") for axis in (None, -1)]
    nothing = tf.zeros([2, 0], tf.string)
    return [results, ragged, tf.strings.reduce_join("a"), tf.strings.reduce_join(nothing, 1)]


def case_letter_case_and_strip(tf, tmp):
    texts = ["ÀΣΑΣ İb", "ßéŉA", b"A\xff", " \v\fa\x1c\n", ""]
    changes = (tf.strings.lower, tf.strings.upper)
    changed = [change(texts, encoding) for change in changes for encoding in ("", "utf-8")]
    return [*changed, tf.strings.strip(texts), tried(tf.strings.lower, "a", "latin-1")]


def case_functions_take_ragged_input(tf, tmp):
    strings, ragged = tf.strings, words(tf)
    return [
        strings.length(ragged),
        strings.upper(strings.strip(ragged)),
        strings.substr(ragged, 1, 2),
        strings.to_number(strings.as_string(strings.to_hash_bucket_fast(ragged, 1000))),
        strings.regex_replace(ragged, " ", "_"),
        strings.regex_full_match(ragged, ".d"),
    ]


def case_hash_buckets_at_every_length(tf, tmp):
    data = make.noise(3, 300).astype(np.uint8).tobytes()
    return tf.strings.to_hash_bucket_fast([data[:size] for size in range(300)], 2**62 + 1)


def case_regular_expressions(tf, tmp):
    texts = ["abbc é", "", b"a\xffb", "a1\n"]
    edits = [("b*", "-"), ("", "-"), (".", "x"), ("(a)(z)?", r"\2\0\\"), (r"\pL+$", "<")]
    edits += [("[[:digit:]]", ""), ("(", ""), ("(?=a)", "")]
    replaced = [
        tried(tf.strings.regex_replace, texts, *edit, replace_global=everywhere)
        for edit in edits
        for everywhere in (True, False)
    ]
    return [*replaced, tf.strings.regex_full_match(texts, r"a\w+ .|")]


def case_unicode(tf, tmp):
    strings = tf.strings
    options = [("replace",), ("ignore",), ("strict",), ("replace", 63, True), ("ignore", 63, True)]
    return [
        [tried(strings.unicode_decode, [BROKEN, b""], "UTF-8", *each) for each in options],
        [strings.unicode_decode(each, "utf8") for each in ("\ufeff🌊", WORDS, words(tf))],
        [strings.unicode_split([BROKEN, b""], "UTF-8", errors) for errors in ("replace", "ignore")],
        strings.unicode_split("a水🌊", "UTF-8"),
        strings.unicode_encode([97, 0xD800, 0x110000, 0xFFFF, -1], "UTF-8"),
        strings.unicode_encode(tf.ragged.constant([[97, -1], [], [0x6C34]]), "UTF-8", "ignore"),
    ]


def case_base64(tf, tmp):
    texts = ["", "YQ", "YQ==", "YQ=", "Y", "a+b/", "a-b_", "YQ==YQ==", "YR", "YWI=", "YQ\n", "===="]
    encoded = [tf.io.encode_base64([b"a\xff\xfe", b"a", b""], pad) for pad in (False, True)]
    return [*encoded, *[tried(tf.io.decode_base64, text) for text in texts]]


def case_write_then_read_a_file(tf, tmp):
    tf.io.write_file("new/folder/data", b"a\0")
    return [tf.io.read_file("new/folder/data"), *[tried(tf.io.read_file, n) for n in ("no", ["a"])]]


def case_csv_quoting(tf, tmp):
    return {
        f"{row!r}/{quotes}": tried(tf.io.decode_csv, row, [[7], ["d"]], use_quote_delim=quotes)
        for row in ROWS
        for quotes in (True, False)
    }


def case_csv_select_cols(tf, tmp):
    return {
        f"{row}/{columns}": tried(tf.io.decode_csv, row, [9] * len(columns), select_cols=columns)
        for row in ("1,2,3,4", '1,2,a"b', 'a"b,2', "1,2,", "1,2")
        for columns in ([1], [0, 2], [1, 3], [1, 0], [-1])
    }


def case_csv_defaults_and_shapes(tf, tmp):
    required = tf.constant([], tf.int64)
    rows = [['1\tNA\t"x""y"\t', '2\t0x10\t"NA"\t1e-3']]
    return [
        tf.io.decode_csv(rows, [required, 0.5, "?", np.float64(2)], "\t", na_value="NA"),
        tf.io.decode_csv(tf.constant([], tf.string), [0, ""]),
        tried(tf.io.decode_csv, ",", [required, 0]),
        [tried(tf.io.decode_csv, "1", [default]) for default in ([0, 0], [[0]], True, [])],
        tried(tf.io.decode_csv, "1", [0], "::"),
    ]


def case_hash_tables(tf, tmp):
    by_word = table(tf, ["a", "", "a", "a long key that takes several words"], [1, 2, 1, 3], -1)
    by_number = table(tf, [5, -1, 2**40], ["x", "y", "z"], "?", tf.int64)
    return [
        by_word[tf.constant(["", "a\0", "a long key that takes several words"])],
        by_word.lookup(tf.ragged.constant([["a"], [], ["b", ""]])),
        by_word.lookup(tf.SparseTensor([[1]], ["a"], [3])),
        [by_word.size(), by_word.default_value, by_word.key_dtype.name],
        by_number.lookup(tf.constant([[2**40, 0]], tf.int64)),
        table(tf, [1], [0.5], 0.0).lookup(tf.constant(1)),
        tried(by_number.lookup, tf.constant(5)),
        tried(table, tf, ["a", "a"], [1, 2], 0),
        tried(table, tf, ["a"], [1, 2], 0),
    ]


def case_tables_from_files(tf, tmp):
    def looked_up(content, *args, **keywords):
        path = make.file(tmp / f"vocabulary{len(list(tmp.iterdir()))}", content)
        initializer = tf.lookup.TextFileInitializer(path, tf.string, *args, **keywords)
        return tf.lookup.StaticHashTable(initializer, -1)[tf.constant(["a", "b", "a\t4"])]

    lines = (tf.lookup.TextFileIndex.WHOLE_LINE, tf.int64, tf.lookup.TextFileIndex.LINE_NUMBER)
    return [
        looked_up(b"b\r\na\t4\r\na", *lines),
        looked_up(b"b\na\n", *lines, vocab_size=1, value_index_offset=5),
        looked_up(b"a 4\nb 7\n", 0, tf.float32, 1, delimiter=" "),
        tried(looked_up, b"a\n\nb\n", *lines),
        tried(looked_up, b"a\n", *lines, vocab_size=2),
        tried(looked_up, b"a\t4\nb\n", 0, tf.int64, 1),
        tried(looked_up, b"a\tx\n", 0, tf.int64, 1),
    ]


def case_vocabulary_tables(tf, tmp):
    def vocabulary(keys):
        ids = tf.constant([0, 1], tf.int64)
        return tf.lookup.StaticVocabularyTable(tf.lookup.KeyValueTensorInitializer(keys, ids), 5)

    return [
        vocabulary(["a", "b"]).lookup(tf.constant(["b", "c", "d", "e"])),
        vocabulary(["Ab c", "b"]).lookup(words(tf)),
        vocabulary(tf.constant([7, 8], tf.int64)).lookup(tf.constant([8, 9, 10], tf.int64)),
        vocabulary(["a", "b"]).size(),
    ]


def case_table_in_a_session(tf, tmp):
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        squares = table(tf, tf.range(1000), tf.range(1000) ** 2, -1)
        session.run(tf.compat.v1.tables_initializer())
        return session.run(squares.lookup(tf.constant([999, 1000])))


def case_static_shapes(tf, tmp):
    with tf.Graph().as_default():
        text = tf.compat.v1.placeholder(tf.string, [None, 3])
        results = [
            tf.strings.split(text[0, 0]),
            tf.strings.split(text[0]),
            tf.strings.split(text),
            tf.strings.join([text, "a"]),
            tf.strings.reduce_join(text, 0),
            tf.strings.substr(text, 0, 1),
            *tf.io.decode_csv(text, [0, ""]),
            tf.io.read_file(text[0, 0]),
        ]
        return [str(result.shape) for result in results]
