"""pandas, Polars and DuckDB at both ends."""

import duckdb
import pandas as pd
import polars as pl
import pytest
from conformance import make

from headrace import arrow

COLUMNS = {"id": [1, 2, 3], "kind": ["a", None, "a"], "scores": [[0.5, 1.0], [], None]}
AS_READ = COLUMNS | {"kind": [b"a", None, b"a"]}


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data"


def test_pandas(path):
    arrow.write(pd.DataFrame(COLUMNS).astype({"kind": "category"}), path)
    assert arrow.read(path).read_all().to_pydict() == AS_READ
    assert arrow.read(path).read_pandas()["id"].tolist() == [1, 2, 3]


@pytest.mark.parametrize("text", [pl.String, pl.Categorical, pl.Enum(["b", "a"])], ids=str)
def test_polars(path, text):
    arrow.write(pl.DataFrame(COLUMNS).cast({"kind": text}), path)
    assert pl.DataFrame(arrow.read(path)).to_dict(as_series=False) == AS_READ


def test_duckdb(path):
    arrow.write(duckdb.sql("select range as id, [range, 1] as pair from range(5000)"), path)
    sums = duckdb.from_arrow(arrow.read(path)).aggregate("sum(id), sum(pair[2])")
    assert sums.fetchall() == [(sum(range(5000)), 5000)]


@pytest.mark.parametrize("consume", [pl.DataFrame, lambda rows: duckdb.from_arrow(rows).fetchall()])
def test_an_error_reaches_the_user_of_another_library(path, consume):
    make.file(path, make.framed([make.example({"id": 1})] * 3)[:-1])
    with pytest.raises(Exception, match="record 2 at byte offset"):
        consume(arrow.read(path))
