"""AlphaFold 1: features shaped by the protein's length, normalized and joined."""

import json
from pathlib import Path

from kit import check, example, floats, ints, save


def write():
    def record(n):
        return example(
            {
                "aatype": floats(n, 21),
                "sequence": b"A" * n,
                "seq_length": [n] * n,
                "hmm_profile": floats(n, 30),
                "gap_matrix": floats(n, n),
                "num_alignments": ints(99, n),
                "resolution": floats(1),
                "key": b"T%d" % n,
            }
        )

    save("casp", [record(int(n)) for n in ints(90, 12, low=30)])
    names = ["hmm_profile", "gap_matrix", "num_alignments"]
    variances = dict(zip(names, [1.7, 0, 40], strict=True))
    Path("stats").write_text(json.dumps({"mean": dict.fromkeys(names, 0.3), "var": variances}))


def load():
    import contacts_dataset

    return contacts_dataset


@check("exact")
def evaluate(module):
    names = ["hmm_profile", "gap_matrix", "num_alignments"]
    rows = module.create_tf_dataset("casp", [*names, "resolution", "key"])
    rows = rows.map(
        lambda row: module.normalize_from_stats_file(row, "stats", dict.fromkeys(names, "std"))
    )
    return rows.map(
        lambda row: module.convert_to_legacy_proteins_dataset_format(
            row, ["aatype", *names], ["resolution"], ["sequence"]
        )
    )
