"""Op classes used with a Scope, as in TensorFlow's C++ and Java APIs."""

import zlib

import numpy as np
import pytest
from conformance import make

import headrace as hr
from headrace import ops


@pytest.fixture
def scope():
    return hr.Scope.new_root_scope()


def run(scope, fetches):
    with hr.Session(scope) as session:
        return session.run(fetches)


def test_files_go_in_and_a_stacked_array_comes_out(scope, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    windows = np.arange(5 * 1024, dtype="<f4").reshape(5, 1024)
    for name, rows in {"a.tfrecord": windows[:3], "b.tfrecord": windows[3:]}.items():
        make.tfrecord(tmp_path / name, [zlib.compress(row.tobytes()) for row in rows])

    queue = ops.FIFOQueue(scope, [hr.string])
    reader = ops.TFRecordReader(scope)
    read = ops.ReaderReadUpTo(scope, reader, queue, 256)
    raw = ops.DecodeCompressed(
        scope.with_op_name("inflate"), read.values, ops.DecodeCompressed.CompressionType("ZLIB")
    )
    size = ops.StringLength(scope, raw, unit="BYTE")
    floats = ops.DecodeRaw(scope, raw, hr.float32)
    items = ops.TensorListFromTensor(scope, floats, [1024])
    stacked = ops.TensorListStack(scope, items, [1024], hr.float32)
    with hr.Session(scope) as session:
        session.run(ops.QueueEnqueueMany(scope, queue, [["a.tfrecord", "b.tfrecord"]]))
        session.run(ops.QueueClose(scope, queue))
        keys, sizes, batch = session.run([read.keys, size, stacked.tensor])
        np.testing.assert_array_equal(session.run(stacked), windows[3:])
        with pytest.raises(hr.errors.OutOfRangeError):
            session.run(stacked)

    assert (keys[0], sizes.tolist()) == (b"a.tfrecord:0", [4096] * 3)
    assert stacked.tensor.shape == [None, 1024]
    np.testing.assert_array_equal(batch, windows[:3])


@pytest.mark.parametrize(
    ("args", "keywords"),
    [
        ([ops.StringLength.Unit("UTF8_CHAR")], {}),
        ([ops.StringLength.Unit(b"UTF8_CHAR")], {}),
        ([ops.StringLength.Attrs(unit="UTF8_CHAR")], {}),
        ([ops.StringLength.Attrs().Unit("BYTE").Unit("UTF8_CHAR")], {}),
        ([ops.StringLength.Attrs.Unit("UTF8_CHAR")], {}),
        ([], {"attrs": ops.StringLength.Unit("UTF8_CHAR")}),
        ([], {"unit": "UTF8_CHAR"}),
    ],
)
def test_ways_to_give_an_optional_attribute(scope, args, keywords):
    assert run(scope, ops.StringLength(scope, "水車", *args, **keywords)) == 2


def test_setters_chain_and_leave_the_original_alone(scope):
    base = ops.FixedLengthRecordReader.HeaderBytes(2)
    both = ops.FixedLengthRecordReader(scope, 4, base.FooterBytes(3)).operation
    plain = ops.FixedLengthRecordReader(scope, 4, base).operation
    assert [both.get_attr("header_bytes"), both.get_attr("footer_bytes")] == [2, 3]
    assert plain.get_attr("footer_bytes") == 0


def test_num_elements_gives_the_first_size(scope):
    items = ops.TensorListReserve(scope, [2], 3, hr.int64)
    stack = ops.TensorListStack(scope, items, -1, hr.int64, ops.TensorListStack.NumElements(3))
    assert stack.tensor.shape == [3, 2]


def test_an_op_leads_to_its_node_and_outputs(scope):
    text = ops.Const(scope, ["ab"])
    size = ops.StringLength(scope, text)
    assert isinstance(size.output, hr.Output)
    assert isinstance(size.operation, hr.Operation)
    assert isinstance(size.node, hr.Node)
    assert isinstance(size.as_input(), hr.Input)
    assert size.as_output() is size.output is size.operation.output(0)
    assert size.operation.input(0) is text.output
    assert (size.operation.node, size.output.node, size.output.index) == (size.node, size.node, 0)
    assert (size.node.type, size.node.num_inputs, size.node.num_outputs) == ("StringLength", 1, 1)


def test_what_can_be_an_input(scope):
    text = ops.Const(scope, "abc")
    inputs = [text, text.output, text.as_input(), hr.Input("abc"), b"abc", np.array("abc")]
    inputs += [hr.constant("abc"), hr.Input(text)]
    assert run(scope, [ops.StringLength(scope, each) for each in inputs]) == [3] * len(inputs)


def test_an_op_with_two_outputs_is_no_input(scope):
    read = ops.ReaderReadUpTo(scope, ops.IdentityReader(scope), ops.FIFOQueue(scope, [7]), 1)
    assert read.operation.outputs == [read.keys, read.values]
    with pytest.raises(TypeError, match="keys"):
        ops.StringLength(scope, read)


def test_fetching_an_op_gives_all_its_outputs(scope):
    queue = ops.FIFOQueue(scope, [hr.string])
    after = scope.with_control_dependencies(ops.QueueEnqueue(scope, queue, ["name"]))
    read = ops.ReaderRead(after, ops.IdentityReader(scope), queue)
    assert run(scope, [read, ops.Const(scope, 3).as_input()]) == [[b"name", b"name"], 3]


def test_attrs_can_be_read_back():
    attrs = ops.FixedLengthRecordReader.HeaderBytes(2)
    assert (attrs.header_bytes, attrs.footer_bytes) == (2, None)
    assert not hasattr(attrs, "unit")


def test_from_operation_checks_the_type(scope):
    size = ops.StringLength(scope.with_op_name("size"), "ab")
    found = scope.graph.get_operation_by_name("size")
    assert ops.StringLength.from_operation(found).output is size.output
    with pytest.raises(TypeError, match="not a DecodeCompressed"):
        ops.DecodeCompressed.from_operation(found)
    many = ops.QueueEnqueueMany(scope, ops.FIFOQueue(scope, [hr.int32]), [[1]])
    with pytest.raises(TypeError, match="not a QueueEnqueueV2"):
        ops.QueueEnqueue.from_operation(many.operation)


def test_scopes_name_ops(scope):
    inner = scope.new_sub_scope("read").new_sub_scope("text")
    scopes = [scope, inner, *[inner.with_op_name("n")] * 2, scope.new_sub_scope("read")]
    names = [ops.NoOp(each).node.name for each in scopes]
    assert names == ["NoOp", "read/text/NoOp", "read/text/n", "read/text/n_1", "read_1/NoOp"]


def test_control_dependencies_run_first(scope):
    queue = ops.FIFOQueue(scope, [hr.int32])
    after = scope.with_control_dependencies([ops.QueueEnqueue(scope, queue, [1])])
    assert run(scope, ops.QueueSize(after, queue)) == 1
    assert run(scope, ops.QueueSize(after.with_no_control_dependencies(), queue)) == 0


def test_dtypes_by_code_and_by_older_names(scope):
    outs = [ops.DecodeRaw(scope, bytes(8), dtype).output for dtype in (1, 19, hr.half, hr.double)]
    assert [out.dtype for out in outs] == [hr.float32, hr.float16, hr.float16, hr.float64]


@pytest.mark.parametrize(
    ("error", "build"),
    [
        (TypeError, lambda s: ops.StringLength(s)),
        (TypeError, lambda s: ops.StringLength.from_operation("size")),
        (TypeError, lambda s: ops.StringLength(s, ops.Const(s, 1))),
        (TypeError, lambda s: ops.StringLength(s, "a", units="BYTE")),
        (TypeError, lambda s: ops.StringLength.Attrs(units="BYTE")),
        (TypeError, lambda s: ops.StringLength(s, "a", ops.DecodeCompressed.CompressionType(""))),
        (ValueError, lambda s: ops.StringLength(s, "a", unit="WORD")),
        (ValueError, lambda s: ops.StringLength(s.with_op_name("no spaces"), "a")),
        (ValueError, lambda s: ops.StringLength(s, ops.Const(hr.Scope.new_root_scope(), "a"))),
        (TypeError, lambda s: ops.StringLength("a", "b")),
        (TypeError, lambda s: ops.DecodeRaw(s, "a", 999)),
        (ValueError, lambda s: ops.QueueDequeue(s, ops.FIFOQueue(s, [hr.string]), [hr.int32])),
        (ValueError, lambda s: ops.TensorListStack(s, ops.TensorListReserve(s, [2], 1, 1), [3], 1)),
        (
            ValueError,
            lambda s: ops.ReaderReadUpTo(s, ops.IdentityReader(s), ops.FIFOQueue(s, [7]), [1]),
        ),
    ],
)
def test_mistakes_raise_at_once(scope, error, build):
    with pytest.raises(error):
        build(scope)


def test_a_session_closes_with_its_block(scope):
    with hr.Session(scope) as session:
        assert session.run(ops.Const(scope, 1)) == 1
    with pytest.raises(RuntimeError, match="closed"):
        session.run(ops.Const(scope, 1))
