"""DeepConsensus: PacBio subreads, with the gaps taken out of the labels."""

from kit import check, example, floats, ints, save, stub


def write():
    def record(i):
        return example(
            {
                "name": b"m%d" % i,
                "window_pos": i * 100,
                "subreads/encoded": (floats(85, 100, 1) * 400).tobytes(),
                "subreads/shape": [85, 100, 1],
                "subreads/num_passes": i,
                "ccs_base_quality_scores": ints(93, 100),
                "label/encoded": ints(5, 100).astype("f4").tobytes(),
                "label/shape": [100],
            }
        )

    save("reads.gz", [record(i) for i in range(12)], "GZIP")


def load():
    stub("ml_collections", "pysam")
    from deepconsensus.models import data_providers

    class Params(dict):
        __getattr__ = dict.get

    return data_providers, Params(
        max_passes=20,
        use_ccs_bq=False,
        PW_MAX=255,
        IP_MAX=255,
        SN_MAX=500,
        total_rows=85,
        max_length=100,
        remove_label_gaps=True,
        buffer_size=50,
        batch_size=4,
        train_path="reads.gz",
    )


@check("shuffled")
def inference(project):
    return project[0].get_dataset("reads.gz", 1, 4, project[1], inference=True)


@check("shuffled", 9)
def train(project):
    return project[0].create_input_fn(project[1], "train")()
