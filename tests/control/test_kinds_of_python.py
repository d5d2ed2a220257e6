"""Traced functions give what plain calls give, whatever Python they are written in."""

import collections
import contextlib
import functools
import heapq
import logging
import operator
import pickle
import subprocess
import sys
import traceback
import types

import numpy as np
import pytest

import headrace as tf

NUMBERS = [0, 1, 2, 3]
TRACED, EAGER = [], []


def among(group):
    return lambda function: group.append(function) or function


def mapped(function):
    return tf.data.Dataset.from_tensor_slices(NUMBERS).map(function)


def values(elements):
    leaves = [map(tf.convert_to_tensor, tf.nest.flatten(each)) for each in elements]
    return [[np.asarray(leaf).tolist() for leaf in each] for each in leaves]


@among(TRACED)
def appends_in_both_branches(x):
    parts = [x]
    if x > 1:
        parts.append(x * 2)
    else:
        parts += [-x]
    return tf.stack(parts)


@among(TRACED)
def appends_in_a_loop_of_known_length(x):
    parts = []
    for at in tf.range(3):
        parts.append(at + x)
    return tf.stack(parts)


@among(TRACED)
def updates_and_pops(x):
    row = {"weight": 1, "old": x + 7}
    if x > 1:
        row.update(weight=2, new=row.pop("old"))
    else:
        row["new"] = -row.pop("old")
    return row


@among(TRACED)
def has_helpers_that_write(x):
    count, holder = 0, types.SimpleNamespace(flag=0)

    def bump(name):
        nonlocal count
        count += 1
        setattr(holder, name, 4)

    if x > 2:
        bump("flag")
    for _ in range(x):
        bump("flag")
    return count, holder.flag


@among(TRACED)
def matches_and_assigns_in_conditions(x):
    match {"k": x}:
        case {"k": found} if found is not None:
            if (y := found * 2) > 2:
                y += 1
    with tf.name_scope("steps"):
        while (y := y - 1) > 2:
            x += 1
    return x, y, *[x * k if x > k else -x for k in range(3)]


@among(TRACED)
def uses_builtins_on_tensors(x):
    row = tf.range(x + 1)
    return tf.stack(sorted(row, key=lambda v: v % 2 * 10 + v, reverse=True)), any(row > 1)


@among(TRACED)
def uses_builtins_on_datasets(x):
    numbers, total = tf.data.Dataset.range(tf.cast(x, tf.int64)), tf.constant(0, tf.int64)
    doubled = filter(lambda n: n > 0, map(lambda n: n * 2, numbers))  # noqa: C417
    for at, (first, second) in enumerate(zip(numbers, doubled), 1):  # noqa: B905
        total += at * (first + second)
    large = numbers.map(lambda n: n > 1)
    return total, len(numbers), any(large), all(large)


class Base:
    __factor = 2

    def step(self, x):
        return x * self.__factor if x > 1 else -x


class Derived(Base):
    def step(self, x):
        return super().step(x) + 1 if x > 0 else super().step(x + 5)


def plus_one(function):
    return functools.wraps(function)(lambda *args, **keywords: function(*args, **keywords) + 1)


@plus_one
def scaled(x, *, by):
    return x * by if x > 1 else x


TRACED += [Derived().step, functools.partial(scaled, by=7)]
TRACED += [lambda x: x if x > 1 else -x, lambda x: (lambda y: y * 2 if y > 2 else y)(x + 1)]


@among(EAGER)
def appends_in_one_branch(x):
    parts = [1]
    if x > 1:
        parts.append(5)
    return sum(parts)


@among(EAGER)
def appends_in_a_loop(x):
    parts = [x]
    for at in tf.range(x):
        parts.append(at)
    return tf.stack(parts)


@among(EAGER)
def pops_in_an_expression(x):
    stack = [1, 2, 3]
    return (stack.pop() if x > 1 else 0) + stack.pop()


@among(EAGER)
def adds_to_an_array(x):
    counts = np.zeros(2, np.int32)
    if x > 1:
        counts += 1
    return counts


@among(EAGER)
def rotates_a_deque(x):
    turns = collections.deque([1, 2, 3])
    if x > 1:
        turns.rotate()
    return turns[0]


@among(EAGER)
def advances_an_iterator(x):
    steps = iter([1, 10])
    if x > 1:
        x += next(steps)
    return x + next(steps)


@among(EAGER)
def catches_an_error_from_a_branch(x):
    with contextlib.suppress(KeyError):
        if x > 2:
            return x * 10
        return {}["missing"]
    return x


@among(EAGER)
def chooses_a_container_and_changes_it(x):
    left, right = {"n": x}, {"n": -x}
    chosen = left if x > 1 else right
    chosen["n"] = x * 100
    return left["n"], right["n"]


@among(TRACED)
def asks_whether_a_flag_is_true(x):
    flag, other = False, not x > 0
    if x > 1:
        flag = True
    return x * 10 if flag is True else x, x if other is not False else -x, x is True


@among(TRACED)
def describes_a_chosen_value_in_messages(x):
    factor = 2 if x > 1 else 3
    logging.debug(f"multiplying by {factor}")
    return tf.multiply(x, factor, name=f"times_{len(str(factor))}")


@among(TRACED)
def formats_the_numbers_of_a_known_range(x):
    return x, tf.strings.join([f"camera{at}" for at in range(tf.constant(2))])


def with_a_chosen_number(use):
    return lambda x: use(1 if x > 1 else 2)


EAGER += map(
    with_a_chosen_number,
    [
        lambda n: f"camera{n + 1}",
        lambda n: "camera%s%s" % (n, n),  # noqa: UP031
        lambda n: "camera{n}".format(n=n),  # noqa: UP032
        lambda n: str(n) + "st",
        lambda n: isinstance(n, int),
        lambda n: type(n) is int,
    ],
)


@among(EAGER)
def formats_what_a_loop_has_counted(x):
    count = 0
    while x > count:
        count += 1
    return f"{count} rounds"


@among(EAGER)
def matches_a_flag(x):
    match bool(x > 1):
        case True:
            return x
    return -x


def changed_in_a_branch(first, change):
    def function(x):
        held = first.copy()
        if x > 1:
            change(held)
        return held[0]

    return function


EAGER.append(changed_in_a_branch([3, 4], heapq.heappop))
EAGER.append(changed_in_a_branch(np.int32([3]), lambda held: np.negative(held, out=held)))
EAGER.append(changed_in_a_branch(np.int32([3, 4]), lambda h: np.random.RandomState(0).shuffle(h)))
TRACED.append(changed_in_a_branch([3], lambda held: operator.setitem(held, 0, 5)))


@pytest.mark.parametrize("function", TRACED)
def test_a_traced_function_survives_pickling(function):
    dataset = mapped(function)
    assert values(pickle.loads(pickle.dumps(dataset))) == values(dataset)


@pytest.mark.parametrize("function", TRACED + EAGER)
def test_values_are_those_of_plain_calls(function):
    dataset = mapped(function)
    assert values(dataset) == values(function(tf.constant(n)) for n in NUMBERS)
    assert ("eagerly" in dataset.explain()) == (function in EAGER)


def test_not_takes_several_truths():
    assert values(mapped(lambda x: not tf.stack([x > 0, x > 2])))[1] == [[False, True]]


def test_caches_and_logs_are_written_once():
    cache, log = {}, []

    def cached(key):
        return cache.setdefault(key, key * 2)

    def step(x):
        if x > 1:
            log.append("traced")
            x += cached(3)
        return x

    dataset = mapped(step)
    assert values(dataset) == [[0], [1], [8], [9]]
    assert (cache, log) == ({3: 6}, ["traced"])
    assert dataset.explain().endswith("runs on whole chunks")


def test_a_failed_trace_takes_back_its_changes():
    settings, scale = {"shift": 5}, np.int32([20])

    def step(x):
        scale[:] //= 2
        x = x * scale[0] + settings.pop("shift", 0)
        for at in tf.range(2):
            x += [100, 200][at]
        return x

    assert values(mapped(step)) == [[305], [315], [325], [335]]


def test_an_iterator_that_a_failed_trace_used_up_is_an_error():
    shifts = iter([1, 2])

    def step(x):
        for shift in shifts:
            x += shift
        return [0, 1, 2, 3, 4, 5, 6][x]

    with pytest.raises(tf.errors.OperatorNotAllowedInGraphError, match="used up an iterator"):
        mapped(step)


SOURCE = "def step(x):\n    assert x is not None\n    if x > 1:\n        x *= 10\n    return x\n"


@pytest.mark.parametrize("now", [None, SOURCE.replace("10", "99")], ids=["gone", "edited"])
def test_a_function_without_its_source_runs_eagerly(tmp_path, now):
    path, namespace = tmp_path / "steps.py", {}
    exec(compile(SOURCE, path, "exec"), namespace)
    if now:
        path.write_text(now)
    dataset = mapped(namespace["step"])
    assert values(dataset) == [[0], [1], [20], [30]]
    assert "eagerly, because line 3 of steps.py" in dataset.explain()


def test_a_command_line_is_source():
    program = f"import headrace as tf\n{SOURCE}print(tf.data.Dataset.range(3).map(step).explain())"
    printed = subprocess.check_output([sys.executable, "-c", program, "an argument"], text=True)
    assert "map(step): runs on whole chunks" in printed


def test_a_traceback_shows_the_users_line():
    def step(x):
        if x > 1:
            x = x.no_such_name
        return x

    with pytest.raises(AttributeError) as caught:
        mapped(step)
    assert "x = x.no_such_name" in [frame.line for frame in traceback.extract_tb(caught.tb)]
