import pytest
from conformance.cases.protos import FULL, SOURCE, decoded, number
from oracle import check_rules

import headrace as tf

MESSAGES = [FULL, b"", number(3, 4), FULL + FULL]


@pytest.mark.parametrize("elements", [MESSAGES, [MESSAGES[:1], MESSAGES[1:], MESSAGES[1:3]]])
def test_rules(elements):
    assert check_rules(lambda messages: decoded(tf, messages)[1:], elements)


def test_encoding_undoes_decoding_on_chunks():
    def twice(message):
        names, sizes, values = decoded(tf, message)
        return sizes, decoded(tf, tf.io.encode_proto(sizes, values, names, "All", SOURCE))[1]

    assert all((before == after).all() for before, after in check_rules(twice, MESSAGES))


def test_every_cut_of_a_message_is_read_or_refused():
    refused = 0
    for size in range(len(FULL)):
        try:
            decoded(tf, FULL[:size])
        except tf.errors.DataLossError:
            refused += 1
    assert refused > len(FULL) // 2
