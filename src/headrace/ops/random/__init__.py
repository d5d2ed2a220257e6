"""Random ops. Each number is made from its element's key or seed, and nothing else."""

from headrace.ops.random.boxes import (
    SampleDistortedBoundingBox,
    SampleDistortedBoundingBoxV2,
    StatelessSampleDistortedBoundingBox,
)
from headrace.ops.random.philox import (
    Multinomial,
    RandomGamma,
    StatelessMultinomial,
    StatelessRandomGammaV2,
    StatelessRandomGetKeyCounter,
    StatelessRandomUniformFullInt,
    StatelessShuffle,
)
from headrace.ops.random.plain import (
    RandomShuffle,
    RandomStandardNormal,
    RandomUniform,
    RandomUniformInt,
    StatelessRandomNormal,
    StatelessRandomUniform,
    StatelessRandomUniformInt,
    StatelessTruncatedNormal,
    TruncatedNormal,
)

__all__ = [
    "Multinomial",
    "RandomGamma",
    "RandomShuffle",
    "RandomStandardNormal",
    "RandomUniform",
    "RandomUniformInt",
    "SampleDistortedBoundingBox",
    "SampleDistortedBoundingBoxV2",
    "StatelessMultinomial",
    "StatelessRandomGammaV2",
    "StatelessRandomGetKeyCounter",
    "StatelessRandomNormal",
    "StatelessRandomUniform",
    "StatelessRandomUniformFullInt",
    "StatelessRandomUniformInt",
    "StatelessSampleDistortedBoundingBox",
    "StatelessShuffle",
    "StatelessTruncatedNormal",
    "TruncatedNormal",
]
