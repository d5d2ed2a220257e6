"""`CsvDataset`, `make_csv_dataset` and `make_batched_features_dataset`."""

from conformance import make
from conformance.answers import error_names

WEATHER = b"town,rain,wet,code,note\nAsh,1.5,1,7,\nElm,NA,0,3000000000,\nOak,2e-1,1,,\n"


def everything(dataset):
    """The elements, with the name of each error in its place."""
    iterator, seen = iter(dataset), []
    while len(seen) < 20:
        try:
            seen.append(next(iterator))
        except StopIteration:
            break
        except Exception as error:
            seen.append(type(error).__name__)
    return seen


def rows(tf, tmp, text, defaults=None, **options):
    path = make.file(tmp / "rows.csv", text, options.get("compression_type", ""))
    return everything(tf.data.experimental.CsvDataset(path, defaults or [tf.string, -1], **options))


def batches(tf, paths, size=2, **options):
    options = {"num_epochs": 1, "shuffle": False, "na_value": "NA", **options}
    return tf.data.experimental.make_csv_dataset(paths, size, **options)


def case_quotes_and_line_ends(tf, tmp):
    texts = [b"a,1\rb,2\r", b"a,1\r\nb,", b'"a\r\n,""b""", 3 \n"c",""\n', b""]
    return [rows(tf, tmp, text) for text in texts]


def case_it_reads_on_after_a_bad_row(tf, tmp):
    texts = [b'a"b,1\nc,2\n', b'c,2\n"a,1\nc,2\n', b"a,1,3\nb\nc,\n", b",1\na,x\nb,1.0\nc,2"]
    return [rows(tf, tmp, text) for text in texts]


def case_options(tf, tmp):
    return [
        rows(tf, tmp, b'"a\nb",c,d\nx,1\n', header=True),
        rows(tf, tmp, b"", header=True),
        rows(tf, tmp, b'a"\t1\n"b\t2', field_delim="\t", use_quote_delim=False),
        rows(tf, tmp, b'NA,NA\n"NA",2\n', [["d"], tf.constant(0.5, tf.float64)], na_value="NA"),
        rows(tf, tmp, b"a\n\nb\n", ["z"]),
        rows(tf, tmp, b"a,1\n", compression_type="GZIP"),
        rows(tf, tmp, b"a,1\n", compression_type="ZLIB", buffer_size=1),
    ]


def case_some_columns(tf, tmp):
    text = b"a,1,2\nd,3,4,5\nf,6\n"
    return [
        rows(tf, tmp, text, select_cols=[0, 2]),
        rows(tf, tmp, text, exclude_cols=[1]),
        rows(tf, tmp, text, exclude_cols=[2]),
        rows(tf, tmp, text, exclude_cols=[1, 3]),
    ]


def case_mistakes_in_the_arguments(tf, tmp):
    settings = [
        {"field_delim": "ab"},
        {"select_cols": [1, 0]},
        {"select_cols": [0]},
        {"select_cols": [0, 1], "exclude_cols": [2]},
        {"defaults": [[1, 2]]},
    ]
    return error_names(*[lambda each=each: rows(tf, tmp, b"", **each) for each in settings])


def case_inside_interleave(tf, tmp):
    paths = [make.file(tmp / name, b"n\n%d\n%d\n" % (at, at + 5)) for at, name in enumerate("ab")]
    names = tf.data.Dataset.from_tensor_slices(paths)
    read = tf.data.experimental.CsvDataset
    return everything(names.interleave(lambda name: read(name, [tf.int64], header=True), 2))


def case_inferred_columns(tf, tmp):
    dataset = batches(tf, make.file(tmp / "a.csv", WEATHER), label_name="wet")
    features, _ = dataset.element_spec
    return everything(dataset), type(features).__name__, list(features)


def case_inferred_dtypes(tf, tmp):
    columns = ["1", "-2147483649", " 1 ", "1e39", "-inf", "inf", "nan", "0x1F", "9" * 20, "True"]
    text = "\n".join([",".join("abcdefghij"), ",".join("1" * 10), ",".join(columns)])
    path = make.file(tmp / "a.csv", text.encode())
    return [
        {name: spec.dtype.name for name, spec in each.element_spec.items()}
        for each in (batches(tf, path), batches(tf, path, num_rows_for_inference=1))
    ]


def case_given_columns(tf, tmp):
    path = make.file(tmp / "a.csv", WEATHER, "GZIP")
    options = {"compression_type": "GZIP", "size": 9}
    return [
        everything(batches(tf, path, select_columns=["wet", 0], **options)),
        everything(
            batches(tf, path, select_columns=[1, 2], column_defaults=[8.5, tf.int64], **options)
        ),
        everything(batches(tf, path, column_names=list("abcde"), header=False, **options)),
    ]


def case_several_files_and_epochs(tf, tmp):
    for at in range(3):
        make.file(tmp / f"{at}.csv", b"n\n%d\n%d\n" % (at, at + 5))
    endless = batches(tf, "*.csv", 4, num_epochs=None)
    return [
        everything(batches(tf, ["2.csv", "[01].csv"], 4, num_epochs=2)),
        everything(batches(tf, "*.csv", 9, num_parallel_reads=2)),
        [everything(endless.take(2)), str(endless.element_spec["n"].shape)],
        tf.sort(next(iter(batches(tf, "*.csv", 9, shuffle=True)))["n"]),
    ]


def case_other_encodings_and_bad_rows(tf, tmp):
    path = make.file(tmp / "a.csv", "größe,ort\n1,Köln\nx,Ulm\n3,Hof\n".encode("latin-1"))
    options = {"encoding": "latin-1", "num_rows_for_inference": 1}
    return everything(batches(tf, path, ignore_errors=True, **options))


def case_mistakes_in_the_files(tf, tmp):
    path = make.file(tmp / "a.csv", WEATHER)
    texts = {"other": b"x\n", "twice": b"a,a\n", "short": b"a,b\n1\n", "empty": b""}
    other, *faulty = [make.file(tmp / name, text) for name, text in texts.items()]
    return error_names(
        *[lambda each=each: batches(tf, each) for each in [*faulty, [path, other], "none*", []]],
        lambda: batches(tf, path, header=False),
        lambda: batches(tf, path, label_name="snow"),
        lambda: batches(tf, path, select_columns=[9]),
        lambda: batches(tf, path, select_columns=[0, "town"]),
        lambda: batches(tf, path, select_columns=[0], column_defaults=["", 1]),
    )


def case_batched_features(tf, tmp):
    for name in (0, 10):
        examples = [
            make.example({"n": [name + at], "tags": [b"x"] * at or None}) for at in range(3)
        ]
        make.tfrecord(tmp / f"{name}.gz", examples, "GZIP")
    spec = {"n": tf.io.FixedLenFeature([], tf.int64), "tags": tf.io.VarLenFeature(tf.string)}
    options = {"reader_args": ["GZIP"], "num_epochs": 1, "shuffle": False}
    read = tf.data.experimental.make_batched_features_dataset
    return [
        everything(read("*.gz", 4, spec, label_key="n", **options)),
        everything(read("*.gz", 4, spec, reader_num_threads=2, drop_final_batch=True, **options)),
    ]
