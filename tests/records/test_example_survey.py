import pytest
from conformance import make

import headrace as tf
from headrace.records.examples import FeatureFacts, Survey
from headrace.values.strings import Strings


def survey_of(*records):
    survey = Survey()
    for record in records:
        survey.add(Strings.from_bytes([record]))
    return survey


def test_features_are_tallied_over_calls():
    rows = [{"a": [1], "b": b"x", "c": None}, {"a": [1, 2, 3], "b": [0.5]}, {"a": None}]
    survey = survey_of(*map(make.example, rows))
    assert (survey.examples, survey.sequence_examples, survey.others) == (3, 0, 0)
    assert survey.features == {
        "a": FeatureFacts((tf.int64,), 2, 1, 3, 4, 0, 0),
        "b": FeatureFacts((tf.string, tf.float32), 2, 1, 1, 2, 0, 0),
        "c": FeatureFacts((), 0, 0, 0, 0, 0, 0),
    }


def test_feature_lists_are_apart_from_the_context():
    survey = survey_of(
        make.sequence_example({"x": b"id"}, {"x": [[1], [2, 3], [4]]}),
        make.sequence_example({}, {"x": []}),
    )
    assert survey.sequence_examples == 2
    assert survey.features["x"].dtypes == (tf.string,)
    assert survey.feature_lists == {"x": FeatureFacts((tf.int64,), 2, 1, 2, 4, 0, 3)}


def test_only_the_last_entry_of_a_name_counts():
    survey = survey_of(b"".join(make.example({"x": x}) for x in (b"a", [1, 2], None)))
    assert survey.features == {"x": FeatureFacts((tf.int64,), 1, 2, 2, 2, 0, 0)}


@pytest.mark.parametrize(
    "record",
    [
        b"plain text",
        b"\x18\x01",
        make.example({"x": [1]}) + b"\xff",
        make.field(1, make.example({"x": [1]})),
        tf.io.serialize_tensor([1.0]).numpy(),
    ],
)
def test_other_records_add_no_features(record):
    survey = survey_of(record)
    assert (survey.others, survey.features, survey.feature_lists) == (1, {}, {})


def test_facts_are_gathered_once_until_more_records_come():
    survey = survey_of(make.example({"a": [1]}))
    assert survey.features is survey.features
    assert not survey.feature_lists
    survey.add(Strings.from_bytes([make.sequence_example({"b": [1]}, {"c": [[1]]})]))
    assert (list(survey.features), list(survey.feature_lists)) == (["a", "b"], ["c"])
