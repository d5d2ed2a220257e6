"""TFRecord files of Examples to and from Arrow, and so pandas, Polars and DuckDB."""

from headrace.values.names import import_extra

import_extra("pyarrow", "arrow")

from headrace.arrow.reading import infer_schema, read  # noqa: E402
from headrace.arrow.writing import write  # noqa: E402

__all__ = ["infer_schema", "read", "write"]
