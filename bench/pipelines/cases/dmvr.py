"""DeepMind Video Readers: clips of JPEG frames with labels."""

from kit import check, jpeg, save, sequence_example, stub


def write():
    def record(i):
        size = (120, 160) if i % 3 else (150, 112)
        return sequence_example(
            {"clip/label/index": i}, {"image/encoded": [jpeg(*size) for _ in range(6 + 3 * i)]}
        )

    save("clips", [record(i) for i in range(8)])


def load():
    stub("clip", "tensorflow_text", "sentencepiece")
    from dmvr import modalities, video_dataset

    class Factory(video_dataset.BaseVideoDatasetFactory):
        def _build(self, **more):
            modalities.add_image(
                self.parser_builder,
                self.sampler_builder,
                self.decoder_builder,
                self.preprocessor_builder,
                self.postprocessor_builder,
                num_frames=8,
                stride=2,
                min_resize=112,
                crop_size=96,
                **more,
            )
            modalities.add_label(
                self.parser_builder, self.decoder_builder, self.preprocessor_builder, num_classes=8
            )

    return lambda **more: Factory(["clips"]).configure(**more)


@check("exact")
def evaluate(factory):
    return factory(is_training=False).make_dataset(False, 1, 2)


@check("exact")
def three_clips(factory):
    return factory(is_training=False, num_test_clips=3).make_dataset(False, 1, 2, keep_key=True)


@check("random", 24)
def train(factory):
    return factory(is_training=True).make_dataset(True, None, 2)
