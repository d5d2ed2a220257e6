import pickle

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from oracle import bits

from headrace.data.engine.chunk import Chunk
from headrace.data.engine.element_store import ElementStore
from headrace.data.engine.origins import unknown
from headrace.kernels import _gather
from headrace.values import columns, literals
from headrace.values.workers import Workers


@st.composite
def value_lists(draw):
    """Runs of values of one dtype, whose shapes agree, differ in the first size, or differ."""
    as_text = draw(st.booleans())
    sizes = st.integers(0, 3)
    forms = [st.just(()), st.just((2, 2)), st.tuples(sizes, st.just(2)), st.tuples(sizes, sizes)]
    counter = iter(range(10**6))

    def value(shape):
        numbers = np.array([next(counter) for _ in range(int(np.prod(shape)))], int).reshape(shape)
        return literals.to_value(numbers.astype(bytes) if as_text else numbers)

    runs = st.sampled_from(forms).flatmap(lambda form: st.lists(form, min_size=1, max_size=4))
    return [list(map(value, run)) for run in draw(st.lists(runs, min_size=1, max_size=4))]


def content(values):
    return [bits(value) for value in values]


@settings(derandomize=True, deadline=None, database=None)
@given(value_lists(), st.randoms(use_true_random=False))
def test_every_form_keeps_its_values_through_each_move(runs, rng):
    flat = [value for run in runs for value in run]
    parts = [columns.from_values(run) for run in runs]
    whole = columns.concatenate(parts)
    picks = np.array(rng.sample(range(len(flat)), rng.randint(1, len(flat))))
    picked = content(flat[at] for at in picks)
    assert content(whole.values()) == content(flat)
    assert content(whole.take(picks).detached().values()) == picked
    assert content(whole.cut(picks[0], len(flat)).values()) == content(flat[picks[0] :])

    store = ElementStore(Workers(1), expected=rng.choice([0, 5, 2**62]))
    for part in parts:
        store.add(Chunk([part], unknown(part.count)))
    (chunk,) = store.remove(store.keep(picks))[0].run()
    assert content(chunk.columns[0].values()) == picked


def test_a_pickled_string_leaves_the_rest_of_its_buffer_behind():
    strings = literals.to_value([b"a\0", bytes(100_000)])[:1]
    assert len(pickle.dumps(strings)) < 1000
    assert pickle.loads(pickle.dumps(strings)).to_bytes() == [b"a\0"]


@pytest.mark.parametrize(("start", "length"), [(-1, 1), (0, -1), (3, 2), (2**62, 2**62)])
def test_kernels_refuse_spans_outside_their_buffer(start, length):
    with pytest.raises(ValueError, match="outside"):
        _gather.to_bytes(np.zeros(4, np.uint8), np.array([start]), np.array([length]))
