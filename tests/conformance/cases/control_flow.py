"""Python's control flow on tensors, the functions that loop, and lists in loops."""

import numpy as np
from conformance.answers import error_names
from conformance.cases.dataset import described
from conformance.cases.idioms import rows


def mapped(dataset, function):
    """The static shapes and the values."""
    dataset = dataset.map(lambda *element: (function(*element),))
    specs = dataset.element_spec[0]
    return [described(spec) for spec in (specs if type(specs) is tuple else [specs])], list(dataset)


def case_python_values_from_branches_are_tensors(tf, tmp):
    def choose(n):
        keep, name, weight, count = False, "odd", 0.7, 0
        if n % 2 == 0:
            keep, name, weight = True, "even", 0.1
        for _ in tf.range(n + 1):
            count += 1
        return ~keep, name == b"even", weight * 3 * 3, count / 2

    return mapped(tf.data.Dataset.range(3), choose)


def case_a_constant_condition_gives_tensors_too(tf, tmp):
    def choose(n):
        keep, grid = False, tf.zeros([2, 3])
        if tf.shape(grid)[0] > 5:
            keep, grid = True, tf.zeros([4, 3])
        return ~keep, grid

    return mapped(tf.data.Dataset.range(2), choose)


def case_outer_state_is_changed_once(tf, tmp):
    settings, steps = {"shift": 5}, zip([1, 2], [10, 3], strict=True)

    def step(n):
        shift = settings.pop("shift", 0)
        n = n + shift if n % 2 == 0 else n - shift
        for add, times in steps:
            n = (n + add) * times
        return n

    return mapped(tf.data.Dataset.range(4), step)


def case_items_and_attributes_under_conditions(tf, tmp):
    class Holder:
        pass

    def step(row):
        holder, features = Holder(), {"sum": tf.constant(0, tf.int64), "row": row}
        holder.largest = tf.constant(-1, tf.int64)
        for value in row:
            if value % 2 == 1:
                features["sum"] += value
                holder.largest = value
        if len(row) > 2:
            features["row"] = row[:2]
        return features["sum"], features["row"], holder.largest

    return mapped(rows(tf), step)


def case_break_continue_and_return(tf, tmp):
    def step(row):
        if len(row) == 1:
            return -row[0]
        total = tf.constant(0, tf.int64)
        for value in row:
            if value == 8:
                continue
            if value > 20:
                break
            total += value
        return total

    return mapped(rows(tf), step)


def case_ranges(tf, tmp):
    def step(n):
        down, empty, fraction = 0, 0, 0.0
        for at in range(tf.cast(n, tf.int32), 0, -2):
            down += at
        for _ in range(3, tf.cast(n, tf.int32)):
            empty += 1
        for part in tf.range(0.0, tf.cast(n, tf.float32), 0.75):
            fraction += part
        return down, empty, fraction

    return mapped(tf.data.Dataset.range(6), step)


def case_a_variable_that_only_the_loop_assigns(tf, tmp):
    def last(row):
        for value in row:
            doubled = value * 2
        return doubled

    return list(rows(tf).skip(1).map(last)), error_names(lambda: list(rows(tf).map(last)))


def case_for_over_a_dataset(tf, tmp):
    def step(row):
        total = tf.constant(0, tf.int64)
        for value in tf.data.Dataset.from_tensor_slices(row).map(lambda x: x + 1):
            total += value
        for count in tf.data.Dataset.range(10**12):
            if count > total % 4:
                break
            total += 100
        return total

    return mapped(rows(tf), step)


def case_next_advances_an_iterator(tf, tmp):
    outer = iter(tf.data.Dataset.range(100, 200))

    def second(row):
        inner = iter(tf.data.Dataset.from_tensor_slices(row))
        next(inner)
        return next(inner)

    taken = list(tf.data.Dataset.range(3).map(lambda _: next(outer) * 1000 + outer.get_next()))
    return taken, next(outer), list(rows(tf).skip(2).map(second))


def case_while_loop(tf, tmp):
    def halvings(n):
        state = tf.while_loop(
            lambda n, state: n > 1,
            lambda n, state: (n // 2, {"k": state["k"] + 1}),
            (n, {"k": 0}),
            maximum_iterations=4,
        )
        return state[0], state[1]["k"]

    numbers = tf.data.Dataset.from_tensor_slices([1, 8, 100])
    return mapped(numbers, halvings), [halvings(n) for n in numbers]


def case_while_loop_of_one_variable(tf, tmp):
    def count(n):
        bare = tf.while_loop(lambda i: i < n, lambda i: i + 2, [tf.constant(0, tf.int64)])
        listed = tf.while_loop(lambda i: i < n, lambda i: [i + 2], [tf.constant(0, tf.int64)])
        return tf.convert_to_tensor(bare), tf.convert_to_tensor(listed)

    return mapped(tf.data.Dataset.range(3), count), count(tf.constant(3, tf.int64))


def case_while_loop_and_shapes(tf, tmp):
    def grown(n, invariants):
        def body(i, grid):
            return i + 1, tf.concat([grid, grid], 0)

        return tf.while_loop(lambda i, _: i < n, body, [0, tf.ones([1, 2])], invariants)[1]

    numbers = tf.data.Dataset.from_tensor_slices([0, 2, 1])
    loose = [tf.TensorShape([]), tf.TensorShape([None, 2])]
    refused = error_names(lambda: numbers.map(lambda n: grown(n, None)))
    return mapped(numbers, lambda n: grown(n, loose)), refused


def case_while_loop_in_a_session(tf, tmp):
    @tf.function
    def halvings(n):
        steps = 0
        while n > 1:
            n //= 2
            steps += 1
        return steps

    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        n = tf.compat.v1.placeholder(tf.int32, [])
        power = tf.while_loop(lambda i, p: i < n, lambda i, p: (i + 1, p * 2), (0, 1))[1]
        (alone,) = tf.while_loop(lambda i: i < n, lambda i: i + 2, [0])
        alone += tf.compat.v1.while_loop(lambda i: i < n, lambda i: i + 3, [0])
        return [session.run([alone, power, halvings(n)], {n: value}) for value in (0, 7)]


def case_scan_and_folds(tf, tmp):
    def mixed(total, value):
        return total * 2 - value

    def step(row):
        one = tf.constant(1, tf.int64)
        pairs = tf.scan(lambda t, x: (t[1] + x[0], t[0] * x[1]), (row, row + 1), (one, one))
        return (
            tf.scan(mixed, row),
            tf.scan(mixed, row, one, reverse=True),
            tf.foldl(mixed, row),
            tf.foldr(mixed, row, one),
            *pairs,
        )

    some = rows(tf).skip(1)
    empty = mapped(rows(tf).take(2), lambda row: tf.scan(tf.add, row, tf.zeros([2], tf.int64)))
    return mapped(some, step), [step(row) for row in some], empty


def case_vectorized_map(tf, tmp):
    def step(grid):
        parts = grid, tf.constant([[10, 20, 30]])
        return tf.vectorized_map(lambda part: (part[0] + part[1], tf.reduce_max(part[0])), parts)

    grids = np.arange(12, dtype=np.int32).reshape(2, 2, 3)
    return mapped(tf.data.Dataset.from_tensor_slices(grids), step), step(tf.constant(grids[0]))


def case_map_fn_on_ragged_tensors(tf, tmp):
    def step(row):
        spec = tf.RaggedTensorSpec([None], tf.int64, ragged_rank=0)
        ragged = tf.map_fn(lambda n: tf.range(n % 4), row, fn_output_signature=spec)
        sums = tf.map_fn(tf.reduce_sum, ragged, fn_output_signature=tf.int64)
        return tf.map_fn(lambda part: part * 2, ragged), sums

    return list(rows(tf).skip(1).map(step)), step(tf.constant([3, 0, 2], tf.int64))


def case_switch_case_with_many_branches(tf, tmp):
    branches = [lambda k=k: tf.constant(k * k) for k in range(200)]
    picks = tf.data.Dataset.from_tensor_slices([0, 77, -1, 199, 200])
    with_default = mapped(picks, lambda at: tf.switch_case(at, branches[:80], lambda: -at))
    return mapped(picks, lambda at: tf.switch_case(at, branches)), with_default


def case_tensor_array_keeps_the_shape_of_its_writes(tf, tmp):
    def boxes(count):
        kept = tf.TensorArray(tf.float32, size=0, dynamic_size=True)
        slots = tf.TensorArray(tf.int32, size=2)
        for at in tf.range(count):
            kept = kept.write(kept.size(), tf.ones([4]))
            if at == 1:
                slots = slots.write(0, [at, count])
        return kept.stack(), slots.stack(), slots.read(1)

    return list(tf.data.Dataset.from_tensor_slices([2, 0, 1]).map(boxes))


def case_a_list_in_a_loop_keeps_its_element_shape(tf, tmp):
    def pushed(count):
        items = tf.raw_ops.EmptyTensorList(
            element_shape=[2], max_num_elements=-1, element_dtype=tf.int32
        )
        for at in tf.range(count):
            items = tf.raw_ops.TensorListPushBack(input_handle=items, tensor=[at, count])
        return tf.raw_ops.TensorListStack(
            input_handle=items, element_shape=-1, element_dtype=tf.int32
        )

    return mapped(tf.data.Dataset.from_tensor_slices([2, 0, 1]), pushed)


def case_tensor_array_concat_fills_unset_elements(tf, tmp):
    return tf.TensorArray(tf.float32, size=2).write(1, [[4.0, 5.0]]).concat()


def case_several_lists(tf, tmp):
    raw, scalar = tf.raw_ops, tf.constant([], tf.int32)

    def stacked(items):
        return raw.TensorListStack(input_handle=items, element_shape=-1, element_dtype=tf.float32)

    def step(values):
        first = raw.TensorListFromTensor(tensor=values, element_shape=scalar)
        second = raw.TensorListFromTensor(tensor=values * 3, element_shape=scalar)
        unset = raw.TensorListReserve(element_shape=-1, num_elements=2, element_dtype=tf.float32)
        pushed = raw.TensorListPushBackBatch(input_handles=[first, second], tensor=-values)
        joined = raw.TensorListConcatLists(
            input_a=pushed, input_b=tf.stack([second, first]), element_dtype=tf.float32
        )
        lists = [tf.zeros_like(first), tf.add_n([first, second, unset]), pushed[1]]
        return tuple(map(stacked, [*lists, *tf.unstack(joined, 2)]))

    values = tf.data.Dataset.from_tensor_slices([[1.0, 2.0], [3.0, 5.0], [0.0, 9.0]])
    short, long = (raw.TensorListFromTensor(tensor=[1.0] * n, element_shape=scalar) for n in (1, 2))
    refused = error_names(
        lambda: tf.add_n([short, long]),
        lambda: raw.TensorListPushBackBatch(input_handles=short, tensor=[1.0]),
        lambda: raw.TensorListPushBackBatch(input_handles=[short, long], tensor=[1.0]),
    )
    return step(tf.constant([1.0, 2.0])), list(values.map(step)), refused
