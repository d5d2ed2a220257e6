import pickle
import random

import numpy as np
import pytest
from oracle import check_rules

import headrace as tf

NOTHING = np.array([], object)
FORMS = {
    "scalars": ["Über 12", " a,b ", "水 7"],
    "vectors": [["a b", "é"], ["1,2", " X"]],
    "varying": [["a b", "Cé"], NOTHING, ["d,e f"]],
    "matrices": [[["a b", "c"]], [["d", "e,f"], ["g", " h "]]],
}
TABLE = tf.lookup.StaticVocabularyTable(
    tf.lookup.KeyValueTensorInitializer(["a b", "c"], [0, 1], value_dtype=tf.int64), 3
)
FUNCTIONS = {
    "split": lambda x: (tf.strings.split(x), tf.strings.split(x, ",", 1)),
    "bytes_split": tf.strings.bytes_split,
    "unicode": lambda x: tf.strings.unicode_split(x, "UTF-8"),
    "substr": lambda x: tf.strings.substr(x, 1, 2, "UTF8_CHAR"),
    "substr_of_own_length": lambda x: tf.strings.substr(x, *[tf.strings.length(x) // 2] * 2),
    "join": lambda x: tf.strings.join([x, "-", tf.strings.upper(x, "utf-8")], "/"),
    "reduce_join": lambda x: tf.strings.reduce_join(tf.strings.split(x), -1, separator="+"),
    "lower": lambda x: tf.strings.lower(tf.strings.strip(x)),
    "numbers": lambda x: tf.strings.to_number(tf.as_string(tf.strings.length(x) / 7)),
    "regex": lambda x: tf.strings.regex_full_match(tf.strings.regex_replace(x, " ", ""), r"\w+"),
    "base64": lambda x: tf.io.decode_base64(tf.io.encode_base64(x)),
    "csv": lambda x: tf.io.decode_csv(tf.strings.join([x, "\t\t3"]), ["", "?", 0.0], "\t"),
    "lookup": TABLE.lookup,
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("function", FUNCTIONS)
def test_rules_need_no_loop(function, form):
    assert check_rules(FUNCTIONS[function], FORMS[form])


def test_join_gives_each_element_its_own_scalar():
    joined = check_rules(lambda *parts: tf.strings.join(parts), FORMS["varying"], ["1", "2", "3"])
    assert joined[2][0].tolist() == [b"d,e f3"]


def test_join_does_not_broadcast_a_vector_of_one():
    vectors = [["a"], ["b", "c"]]
    assert check_rules(lambda *parts: tf.strings.join(parts), vectors, vectors[::-1]) is None


def test_changing_case_keeps_what_follows_a_nul():
    assert tf.strings.lower("É\0A", "utf-8").numpy().decode() == "é\0a"


@pytest.mark.parametrize("rewrite", [r"\2", r"\n", "\\"])
def test_rewrite_that_would_be_ignored_is_refused(rewrite):
    with pytest.raises(tf.errors.InvalidArgumentError, match="in the rewrite"):
        tf.strings.regex_replace("a", "(a)", rewrite)


def test_plain_patterns_match_as_in_re2():
    rng = random.Random(0)
    atoms = [
        *"aé -]^+",
        r"\s",
        r"\W",
        r"\.",
        r"\\",
        "[^a]",
        r"[^\w\s]",
        "[a-é]",
        r"[\d-a]",
        "[^]a]",
    ]
    texts = ["".join(rng.choices("aé -].\\1\n\xa0\x1c٣", k=12)) for _ in range(15)]

    def replaced(pattern):
        try:
            return tf.strings.regex_replace(texts, pattern, r"<\0\\1>").numpy().tolist()
        except tf.errors.InvalidArgumentError:
            return None

    for _ in range(200):
        pattern = "".join(rng.choices(atoms, k=rng.randint(1, 3)))
        # No pattern with a group that does not capture counts as plain.
        assert replaced(pattern) == replaced(f"(?:{pattern})"), pattern


def test_other_encodings_are_decoded_if_they_are_known():
    assert tf.strings.unicode_decode(b"\0a\0b", "UTF-16-BE").numpy().tolist() == [97, 98]
    with pytest.raises(tf.errors.InvalidArgumentError, match="unknown encoding: morse"):
        tf.strings.unicode_decode("a", "morse")


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2", "expected 3 fields, but found 2"),
        ("1,2,", "field 2 is empty, and has no default"),
        ("1;2,5;3,5", "separated by ';'.*decimal commas"),
        ("1\t2\t3", r"separated by '\\t'"),
        ("sep=;", "declares its delimiter.*field_delim=';'"),
        ("id,price,name", "field 0 is not a valid int32.*header"),
        ('1,"2,5",a', "field 1 is not a valid float32.*decimal commas"),
        ("1,#N/A,a", "na_value='#N/A'"),
        ("1.5,2,a", "give a float as the default"),
        ("1,2,a\r", "Windows line end"),
        ('1,2,"a', "field 2 has no closing quote.*next line"),
        ("\ufeff1,2,a", "byte-order mark"),
        ("1,2,a".encode("utf-16-le"), "UTF-16"),
        ("", "blank"),
    ],
)
def test_csv_error_names_row_field_and_cause(row, message):
    with pytest.raises(tf.errors.InvalidArgumentError, match=message) as caught:
        tf.io.decode_csv(["1,2,a", row], [0, 0.0, tf.constant([], tf.string)])
    assert caught.value.row == 1


def test_table_pickles():
    words = ["c", "unknown"]
    again = pickle.loads(pickle.dumps(TABLE))
    assert again[words].numpy().tolist() == TABLE[words].numpy().tolist()


def test_vocabulary_file_drops_a_mark_and_names_a_bad_line(tmp_path):
    path = tmp_path / "vocabulary"
    initializer = tf.lookup.TextFileInitializer(path, tf.string, 0, tf.int64, 1)
    path.write_text("\ufeffa\t4\n", "utf-8")
    assert tf.lookup.StaticHashTable(initializer, 0)["a"].numpy() == 4
    path.write_text("a\t4\nb\tfive\n")
    with pytest.raises(tf.errors.InvalidArgumentError, match="vocabulary, line 2: b'five'"):
        tf.lookup.StaticHashTable(initializer, 0)
