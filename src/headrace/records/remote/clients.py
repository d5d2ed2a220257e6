"""Chooses the client for a URL."""

from headrace.records.remote.client import Client
from headrace.records.remote.gcs import GcsClient
from headrace.records.remote.hub import HubClient
from headrace.records.remote.s3 import S3Client
from headrace.records.remote.web import WebClient
from headrace.records.urls import Url

_BY_SCHEME: dict[str, type[Client]] = {
    **dict.fromkeys(("s3", "s3a"), S3Client),
    **dict.fromkeys(("gs", "gcs"), GcsClient),
    **dict.fromkeys(("http", "https"), WebClient),
    "hf": HubClient,
}
_CACHES = ("simplecache::", "filecache::", "blockcache::", "cached::")


def client_for(url: str) -> Client:
    """Keep it for one process only: a file system that was made before a fork fails after it."""
    parts = Url.of(url)
    kind = Client if parts.wrappers or parts.rest else _BY_SCHEME.get(parts.scheme, Client)
    return kind(url)


def behind_cache(url: str) -> Client:
    """The client for all but the contents of files, which is all that fsspec's caches hold."""
    wrappers = Url.of(url).wrappers
    return client_for(url.removeprefix(wrappers) if wrappers in _CACHES else url)
