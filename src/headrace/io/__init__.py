"""Parsing, decoding, files and writers, as in `tf.io`."""

from headrace.image.files import (
    decode_and_crop_jpeg as decode_and_crop_jpeg,
    decode_bmp as decode_bmp,
    decode_gif as decode_gif,
    decode_image as decode_image,
    decode_jpeg as decode_jpeg,
    decode_png as decode_png,
    decode_webp as decode_webp,
    encode_jpeg as encode_jpeg,
    encode_png as encode_png,
    extract_jpeg_shape as extract_jpeg_shape,
    is_jpeg as is_jpeg,
)
from headrace.io import gfile as gfile
from headrace.io.decoding import (
    decode_base64 as decode_base64,
    decode_compressed as decode_compressed,
    decode_csv as decode_csv,
    decode_raw as decode_raw,
    encode_base64 as encode_base64,
    matching_files as matching_files,
    read_file as read_file,
    write_file as write_file,
)
from headrace.io.features import (
    FixedLenFeature as FixedLenFeature,
    FixedLenSequenceFeature as FixedLenSequenceFeature,
    RaggedFeature as RaggedFeature,
    SparseFeature as SparseFeature,
    VarLenFeature as VarLenFeature,
)
from headrace.io.parsing import (
    parse_example as parse_example,
    parse_sequence_example as parse_sequence_example,
    parse_single_example as parse_single_example,
    parse_single_sequence_example as parse_single_sequence_example,
)
from headrace.io.protos import decode_proto as decode_proto, encode_proto as encode_proto
from headrace.io.serializing import serialize_examples as serialize_examples
from headrace.io.tensors import parse_tensor as parse_tensor, serialize_tensor as serialize_tensor
from headrace.io.writer import TFRecordOptions as TFRecordOptions, TFRecordWriter as TFRecordWriter
from headrace.values.names import offer as _offer

_offer(__name__, "gfile")
