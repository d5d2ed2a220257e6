"""TensorFlow 1's iterators that change their dataset, and its Dimensions."""

from conformance.answers import error_names


def case_one_iterator_for_several_datasets(tf, tmp):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        size = v1.placeholder(tf.int64, [])
        short, batched = v1.data.Dataset.range(2).batch(2), v1.data.Dataset.range(9).batch(size)
        iterator = v1.data.Iterator.from_structure(short.output_types, short.output_shapes)
        element = iterator.get_next()
        seen = error_names(lambda: session.run(element))
        for dataset, wanted in (batched, 3), (short, 0), (batched, 4):
            iterator.make_initializer(dataset).run({size: wanted})
            seen.append(session.run(element))
        return seen, str(element.shape), iterator.output_classes.__name__


def case_datasets_that_do_not_fit(tf, tmp):
    data = tf.compat.v1.data
    with tf.Graph().as_default():
        iterator = data.Iterator.from_structure({"n": tf.int64}, {"n": [2]})
        pairs = data.Dataset.range(4).batch(2)
        return error_names(
            lambda: iterator.make_initializer(pairs.map(lambda n: {"n": n})),
            lambda: iterator.make_initializer(pairs.map(lambda n: {"n": n[0]})),
            lambda: iterator.make_initializer(pairs.map(lambda n: {"n": n > 0})),
            lambda: iterator.make_initializer(pairs.map(lambda n: {"m": n})),
            lambda: iterator.initializer,
        )


def case_an_iterator_that_is_fed(tf, tmp):
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        train = v1.data.make_one_shot_iterator(v1.data.Dataset.range(5))
        test = v1.data.make_initializable_iterator(v1.data.Dataset.range(10, 15))
        other = v1.data.make_one_shot_iterator(v1.data.Dataset.from_tensors("text"))
        handle = v1.placeholder(tf.string, [])
        element = v1.data.Iterator.from_string_handle(handle, tf.int64, []).get_next()
        handles = session.run([each.string_handle() for each in (train, test, other)])
        session.run(test.initializer)
        seen = [session.run(element, {handle: handles[at]}) for at in (0, 1, 1, 0)]
        seen.append(session.run(train.get_next()))
        return seen, error_names(lambda: session.run(element, {handle: handles[2]}))


def case_dimensions(tf, tmp):
    v1 = tf.compat.v1
    v1.disable_v2_tensorshape()
    try:
        with tf.Graph().as_default():
            x = v1.placeholder(tf.float32, [None, 6, 4])
            batch, height, width = x.get_shape()
            flat = tf.reshape(x, [-1, height * width])
            return [
                [size.value for size in flat.shape],
                [x.shape[0].value, x.shape[-1].value, (height // 2).value, (batch * 2).value],
                [int(width), height == 6, v1.dimension_value(batch), x.shape.as_list()],
                str(tf.TensorShape([batch, width, v1.Dimension(None), v1.Dimension(2)]).as_list()),
                tf.zeros([height, width]).shape.as_list(),
            ]
    finally:
        v1.enable_v2_tensorshape()
