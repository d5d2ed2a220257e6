import sys

import pytest

from headrace.kernels import _cpu
from headrace.records import elements, inflate


@pytest.fixture(params=["vector", "portable"])
def either_path(request):
    was_vector = _cpu.uses_vector()
    _cpu.set_portable(request.param == "portable")
    yield
    _cpu.set_portable(not was_vector)


@pytest.fixture(params=["isal", "zlib"])
def either_library(request, monkeypatch):
    if request.param == "zlib":
        monkeypatch.setitem(sys.modules, "isal", None)
    inflate.inflater_for.cache_clear()
    elements._isal.cache_clear()
    yield
    inflate.inflater_for.cache_clear()
    elements._isal.cache_clear()
