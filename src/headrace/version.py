"""`tf.version`: the release of TensorFlow that headrace follows. Its own is `__version__`."""

from headrace.standin import TENSORFLOW_VERSION
from headrace.values.names import offer

__all__ = ["GIT_VERSION", "VERSION"]

VERSION = TENSORFLOW_VERSION
GIT_VERSION = f"v{VERSION}"

offer(__name__)
