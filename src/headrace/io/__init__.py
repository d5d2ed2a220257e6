"""Parsing, decoding, files and writers, as in `tf.io`."""

from headrace.composites.images.files import *
from headrace.io import gfile
from headrace.io.decoding import *
from headrace.io.parsing import *
from headrace.io.writer import TFRecordOptions, TFRecordWriter
from headrace.values.names import missing_names

__getattr__ = missing_names(__name__)
