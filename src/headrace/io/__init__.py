"""Parsing, decoding, files and writers, as in `tf.io`."""

from headrace.io.parsing import *
from headrace.values.names import missing_names

__getattr__ = missing_names(__name__)
