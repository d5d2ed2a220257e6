"""The older names of the functions on seeds, as in `tf.random.experimental`."""

from headrace.random.seeds import (
    fold_in as stateless_fold_in,  # noqa: F401
    split as stateless_split,  # noqa: F401
    stateless_shuffle as stateless_shuffle,
)
from headrace.values.names import offer as _offer

_offer(__name__)
