"""Tells URLs from local paths, and takes apart those that are chained with `::`."""

from __future__ import annotations

import os
import re
from typing import NamedTuple

LOCAL_SCHEME = "file://"

_URL = re.compile(r"(?P<wrappers>(?:[A-Za-z][\w+.-]*::)*)(?P<scheme>[A-Za-z][\w+.-]*)://")
_NEXT_LINK = re.compile(r"::(?=[A-Za-z][\w+.-]*(://|::)|[./])")


class Url(NamedTuple):
    """`simplecache::s3://bucket/key` has a wrapper, and `zip://name::s3://bucket/a.zip` a rest."""

    wrappers: str
    scheme: str
    path: str
    rest: str

    @classmethod
    def of(cls, url: str) -> Url:
        """The parts of a URL."""
        start = _URL.match(url)
        assert start is not None
        link = _NEXT_LINK.search(url, start.end())
        end = link.start() if link else len(url)
        return cls(start["wrappers"], start["scheme"], url[start.end() : end], url[end:])

    def at(self, path: str) -> str:
        """The URL of another path in the same store."""
        return f"{self.wrappers}{self.scheme}://{path}{self.rest}"


def is_url(path: str) -> bool:
    """Whether the path is one for fsspec."""
    return "://" in path and not path.startswith(LOCAL_SCHEME) and bool(_URL.match(path))


def is_http(path: str) -> bool:
    """Whether the path is one on a web server."""
    return is_url(path) and Url.of(path).scheme in ("http", "https")


def join(path: str, *names: str) -> str:
    """`os.path.join`, which keeps the rest of a chain at the end."""
    if not is_url(path):
        return os.path.join(path, *names)
    url = Url.of(path)
    return url.at(os.path.join(url.path, *names))


def split(path: str) -> tuple[str, str]:
    """`os.path.split`, which leaves the rest of a chain with the folder."""
    if not is_url(path):
        return os.path.split(path)
    url = Url.of(path)
    folder, name = os.path.split(url.path)
    return url.at(folder), name
