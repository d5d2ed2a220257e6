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
    StatelessShuffle,
)
from headrace.ops.random.plain import (
    RandomShuffle,
    RandomStandardNormal,
    RandomUniform,
    RandomUniformInt,
    TruncatedNormal,
)
from headrace.ops.random.stateless import (
    StatelessRandomNormal,
    StatelessRandomUniform,
    StatelessRandomUniformFullInt,
    StatelessRandomUniformInt,
    StatelessTruncatedNormal,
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
