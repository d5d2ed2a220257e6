import sys

import pytest

from headrace.records import elements, inflate


@pytest.fixture(params=["isal", "zlib"])
def either_library(request, monkeypatch):
    if request.param == "zlib":
        monkeypatch.setitem(sys.modules, "isal", None)
    inflate.inflater_for.cache_clear()
    elements._isal.cache_clear()
    yield
    inflate.inflater_for.cache_clear()
    elements._isal.cache_clear()
