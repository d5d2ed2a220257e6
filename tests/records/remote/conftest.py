import local_store
import pytest

from headrace.records.remote import failures


@pytest.fixture(scope="module")
def running_store():
    with (
        local_store.Store() as store,
        local_store.pointed_at(store.address),
        pytest.MonkeyPatch.context() as patch,
    ):
        from huggingface_hub import constants

        # Another test may have imported it first, with other settings.
        patch.setattr(constants, "HF_HUB_OFFLINE", False)
        patch.setattr(constants, "ENDPOINT", store.address)
        template = store.address + "/{repo_id}/resolve/{revision}/{filename}"
        patch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        for name in ("TELEMETRY", "XET", "IMPLICIT_TOKEN"):
            patch.setattr(constants, f"HF_HUB_DISABLE_{name}", True)
        yield store


@pytest.fixture
def store(running_store, monkeypatch):
    monkeypatch.setattr(failures, "RETRY_SECONDS", (0, 0))
    running_store.reset()
    return running_store


@pytest.fixture(params=local_store.SCHEMES)
def root(request, store):
    return store.url(request.param)


@pytest.fixture(params=["s3", "gs", "hf"])
def writable(request, store):
    return store.url(request.param)
