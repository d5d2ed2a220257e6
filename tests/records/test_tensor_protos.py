import numpy as np
import pytest
from conformance import make
from conformance.cases.parse_example import proto

import headrace as tf
from headrace.records.examples import looks_like_tensor_proto, parse_tensors, tensor_proto_type
from headrace.values.strings import Strings


@pytest.mark.parametrize("value", [1.5, [[1, 2]], [b"a", b""], np.zeros((0, 3), np.uint8)])
def test_serialized_tensors_are_recognised(value):
    tensor = tf.convert_to_tensor(value)
    data = tf.io.serialize_tensor(tensor).numpy()
    assert tensor_proto_type(data) == (tensor.dtype, tensor.shape.sizes)


@pytest.mark.parametrize(
    "data", [b"", b"\x08\x01", bytes(16), make.example({"x": [1]}), proto(1, [2], b"\x22\x01a")]
)
def test_other_bytes_are_not(data):
    assert not looks_like_tensor_proto(data)


@pytest.mark.parametrize("shape", [[2**40], [2**32, 2**32], [0, 2**62, 2**62]])
def test_a_huge_stated_shape_is_refused(shape):
    with pytest.raises(tf.errors.ResourceExhaustedError, match="max_record_bytes"):
        tf.io.parse_tensor(proto(1, shape, b""), tf.float32)


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (proto(3, [1], make.field(7, b"\1\2")), "room for 1 values, but it holds 2"),
        (proto(3, [2], make.field(4, bytes(4))), "needs 8 bytes of int32, but it holds 4"),
        (proto(9, [], b""), "expected a tensor of int32, but the TensorProto holds int64"),
        (proto(3, [1], make.field(4, bytes(4)))[:-1], "not a TensorProto"),
        (proto(3, [1] * 33, b""), "not a TensorProto"),
    ],
)
def test_errors_name_the_row_and_the_cause(bad, message):
    records = Strings.from_bytes([tf.io.serialize_tensor(1).numpy(), bad])
    with pytest.raises(tf.errors.InvalidArgumentError, match=message) as raised:
        parse_tensors(records, tf.int32)
    assert raised.value.row == 1
