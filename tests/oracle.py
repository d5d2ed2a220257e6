"""Checks batching rules against what they must equal: the same function on each element."""

import numpy as np
import pytest

import headrace as tf
from headrace.graph.plan import CHUNK_ERRORS
from headrace.graph.randomness import random_bits
from headrace.graph.runtime import Runtime
from headrace.graph.specs import Layout
from headrace.graph.tracing import trace
from headrace.values import arrays, columns, literals
from headrace.values.workers import computing


def bits(value):
    """A value as something that == compares exactly."""
    array = arrays.handed_out(value)
    content = array.tolist() if array.dtype == object else array.tobytes()
    return arrays.dtype_of(value).name, array.shape, content


def check_rules(function, *inputs, loops=()):
    """Run `function` on a chunk and on each element. Each input lists one argument's values.

    The static shapes are what an argument's values have in common. `loops` names the ops that may
    fall back to a loop. Returns each element's outputs, or None if an element fails.
    """
    values = [[literals.to_value(item) for item in items] for items in inputs]
    specs = []
    for items in values:
        shape = tf.TensorShape(items[0].shape)
        for item in items:
            shape = shape.most_specific_compatible_shape(item.shape)
        specs.append(tf.TensorSpec(shape, arrays.dtype_of(items[0])))
    traced = trace(lambda arguments: function(*arguments), Layout(tuple(specs)))
    count = len(values[0])
    run = Runtime(keys=random_bits(7, np.arange(count)))
    chunk = [columns.from_values(items).changed(arrays.frozen) for items in values]

    expected = []
    with computing():
        try:
            for at, element in enumerate(zip(*values, strict=True)):
                with run.narrowed(slice(at, at + 1)):
                    expected.append(traced.plan.run([arrays.frozen(value) for value in element]))
        except tf.errors.OpError:
            with run, pytest.raises(CHUNK_ERRORS):
                traced.plan.run_chunk(chunk, count)
            return None
        with run:
            results = traced.plan.run_chunk(chunk, count)

    for at, outputs in enumerate(expected):
        for spec, column, value in zip(traced.layout.components, results, outputs, strict=True):
            assert column.count == count
            assert bits(column.at(at)) == bits(value)
            assert spec.is_compatible_with(tf.Tensor.of(value)), (spec, value.shape)
    assert traced.plan.looped <= set(loops)
    return [[arrays.handed_out(value) for value in outputs] for outputs in expected]
