import json

import pytest

import headrace
from conformance.answers import CASE_FILES, cases_in, outcome


def recorded_cases():
    for path in CASE_FILES:
        answers = path.with_suffix(".json")
        recorded = json.loads(answers.read_text()) if answers.exists() else {}
        for name, case in cases_in(path).items():
            yield pytest.param(case, recorded.get(name), id=f"{path.stem}.{name}")


@pytest.mark.timeout(30)
@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore::headrace.errors.DataLossWarning")
@pytest.mark.parametrize(("case", "expected"), list(recorded_cases()))
def test_same_answer_as_tensorflow(case, expected):
    answer, error = outcome(case, headrace)
    if error is not None and answer != expected:
        raise error
    assert answer == expected
