"""Asks a store for ranges of one object, on fsspec's event loop.

fsspec's own reads return bytes alone. These also see the answer's headers, so the first range gives
the size without a request of its own, and each later one shows that the object is still the same.
"""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncGenerator, Callable, Coroutine, Mapping
from concurrent.futures import Future
from contextlib import aclosing
from typing import Any, TypeVar
from urllib.parse import urlsplit

import numpy as np

from headrace.records.remote.failures import Attempts, StatusError, status_of
from headrace.records.sources import BrokenStreamError

T = TypeVar("T")
Chunks = AsyncGenerator[bytes, None]

_PAST_THE_END = 416
_SILENCE_SECONDS = 20
_VERSION_KEYS = ("x-goog-generation", "ETag", "etag", "Last-Modified", "last_modified", "mtime")


def started(work: Coroutine[Any, Any, T]) -> Future[T]:
    """Run a coroutine on fsspec's thread. Cancelling the future stops it."""
    from fsspec.asyn import get_loop

    return asyncio.run_coroutine_threadsafe(work, get_loop())


class Ranges:
    """The bytes of one version of an object."""

    size: int | None = None
    """Known after the first answer, unless a web server withholds it until the end."""

    in_order = False
    """Whether the server ignores Range, so that ranges must be asked for one after the other."""

    def __init__(self, url: str, system: Any, path: str) -> None:
        self.url = url
        self._system = system
        self._path = path
        self._version: object = None

    async def fetch(self, start: int, end: int, turn: asyncio.Semaphore) -> np.ndarray:
        """The bytes of a range, or fewer at the end. Each attempt goes on from the last byte."""
        async with turn:
            data, filled, attempts = np.empty(end - start, np.uint8), 0, Attempts(self.url)
            while start + filled < (end if self.size is None else min(end, self.size)):
                before = filled, self.size
                try:
                    async with aclosing(self._chunks(start + filled, end)) as chunks:
                        async for chunk in chunks:
                            data[filled : filled + len(chunk)] = np.frombuffer(chunk, np.uint8)
                            filled += len(chunk)
                    if (filled, self.size) == before:
                        raise ConnectionError(f"the answer holds nothing at byte {start + filled}")
                except Exception as error:
                    if filled > before[0]:
                        attempts.progressed()
                    await asyncio.sleep(attempts.pause_after(error))
            return data if filled == len(data) else data[:filled].copy()

    def measured(self) -> int:
        """The size, from a request for one byte: 0 if the server withholds it."""
        try:
            started(self.fetch(0, 1, asyncio.Semaphore())).result()
        finally:
            self.close()
        return self.size or 0

    def continue_from(self, other: Ranges) -> None:
        """Accept only the version that `other` has seen."""
        self.size, self.in_order, self._version = other.size, other.in_order, other._version

    def close(self) -> None:
        """Let go of any connection. Any thread may call it."""

    async def _chunks(self, start: int, end: int) -> Chunks:
        """This suits any store, at the price of asking about the object around each range."""
        if self.size is None:
            await self._look()
        if start < (end := min(end, self.size or 0)):
            data = await self._system._cat_file(self._path, start=start, end=end)
            await self._look()
            yield data

    async def _look(self) -> None:
        self._system.invalidate_cache(self._path)
        info = await self._system._info(self._path)
        if info["type"] == "directory":
            raise IsADirectoryError("this is a folder, not a file")
        self._note(info["size"], info)

    def _note(self, size: int | None, facts: Mapping[str, Any]) -> None:
        version = version_in(facts)
        if None not in (size, self.size) and size != self.size:
            raise BrokenStreamError(
                f"the file was replaced while it was read: it had {self.size} bytes, and has {size}"
            )
        if version and self._version and version != self._version:
            raise BrokenStreamError("the file was replaced while it was read")
        self.size = self.size if size is None else size
        self._version = self._version or version

    def _note_end_before(self, start: int) -> None:
        """A range starts past the end only in an empty object, or in one that has shrunk."""
        if start:
            raise BrokenStreamError("the file was replaced by a shorter one while it was read")
        self._note(0, {})


def version_in(facts: Mapping[str, Any]) -> object:
    """What changes when an object is replaced, from an answer's headers or fsspec's `info`."""
    return next((facts[key] for key in _VERSION_KEYS if facts.get(key)), None)


def _headers_for(start: int, end: int) -> dict[str, str]:
    return {"Range": f"bytes={start}-{end - 1}", "Accept-Encoding": "identity"}


def _whole_size(content_range: str | None, start: int) -> int | None:
    """The size in `bytes 0-99/1234`, if the range starts where it should."""
    span, _, size = (content_range or "").removeprefix("bytes").strip(" =").partition("/")
    if span and not span.startswith(f"{start}-"):
        raise ConnectionError(f"the server sent bytes {span}, and not those from {start} on")
    return int(size) if size.isdigit() else None


class S3Ranges(Ranges):
    """Through s3fs's client."""

    async def _chunks(self, start: int, end: int) -> Chunks:
        bucket, key, version = self._system.split_path(self._path)
        request = {"Bucket": bucket, "Key": key, "Range": f"bytes={start}-{end - 1}"}
        request |= self._system.req_kw | ({"VersionId": version} if version else {})
        try:
            answer = await self._system._call_s3("get_object", **request)
        except OSError as error:
            if status_of(error) != _PAST_THE_END:
                raise
            self._note_end_before(start)
            return
        try:
            partial = answer["ResponseMetadata"]["HTTPStatusCode"] == 206
            size = _whole_size(answer.get("ContentRange"), start)
            if partial and size is None and self.size is None:
                await self._look()
            self._note(size if partial else answer["ContentLength"], answer)
            if not partial:
                yield (await answer["Body"].read())[start:end]
            while partial and (chunk := await answer["Body"].read(end - start)):
                yield chunk
        finally:
            answer["Body"].close()


class WebRanges(Ranges):
    """Through the session of fsspec's HTTP file system, with the user's options for it."""

    _whole: Any = None
    """An answer with the whole file, from which the next range can be taken."""
    _reached = 0

    def close(self) -> None:
        if self._whole is not None:
            self._system.loop.call_soon_threadsafe(self._drop_whole)

    async def _get(self, headers: dict[str, str]) -> Any:
        import aiohttp

        system = self._system
        options = system.kwargs | {"headers": system.kwargs.get("headers", {}) | headers}
        if "timeout" not in system.client_kwargs:
            # The default is five minutes in all: too long for a stall, too short for a whole file.
            silence = aiohttp.ClientTimeout(
                sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS
            )
            options.setdefault("timeout", silence)
        session = await system.set_session()
        return await session.get(system.encode_url(self._path), **options)

    async def _chunks(self, start: int, end: int) -> Chunks:
        if self._whole is None or start < self._reached:
            self._drop_whole()
            answer = await self._get({} if self.in_order else _headers_for(start, end))
            if answer.status == 200:
                self._whole, self._reached, self.in_order = answer, 0, True
            elif answer.status == 206 and _is_encoded(answer.headers):
                answer.close()  # A part of the encoded bytes cannot be decoded.
                self.in_order = True
                self._whole, self._reached = await self._get({}), 0
            else:
                async with answer:
                    if self._has_part(answer, start):
                        async for chunk in answer.content.iter_any():
                            yield chunk
                return
        try:
            async for chunk in self._from_whole(start, end):
                yield chunk
        except BaseException:
            self._drop_whole()
            raise

    def _has_part(self, answer: Any, start: int) -> bool:
        if answer.status == _PAST_THE_END:
            if start and self.size is None:
                self._note(start, {})
            else:
                self._note_end_before(start)
            return False
        if answer.status != 206:
            raise StatusError(answer.status, answer.reason)
        self._note(_whole_size(answer.headers.get("Content-Range"), start), answer.headers)
        return True

    async def _from_whole(self, start: int, end: int) -> Chunks:
        answer = self._whole
        if answer.status != 200:
            raise StatusError(answer.status, answer.reason)
        self._note(None if _is_encoded(answer.headers) else answer.content_length, answer.headers)
        while self._reached < end:
            chunk = await answer.content.read(min(end - self._reached, 1 << 20))
            if not chunk:
                self._note(self._reached, {})
                self._drop_whole()
                return
            unwanted = max(start - self._reached, 0)
            self._reached += len(chunk)
            yield chunk[unwanted:]

    def _drop_whole(self) -> None:
        answer, self._whole = self._whole, None
        if answer is not None:
            answer.close()


def _is_encoded(headers: Mapping[str, str]) -> bool:
    return headers.get("Content-Encoding", "") not in ("", "identity")


class GcsRanges(WebRanges):
    """Through gcsfs's session, with its credentials."""

    async def _get(self, headers: dict[str, str]) -> Any:
        system = self._system
        session = await system._set_session()
        return await session.get(
            system.url(self._path),
            params=system._get_params({}),
            headers=system._get_headers(headers),
            timeout=system.requests_timeout,
        )


class HubRanges(Ranges):
    """Through huggingface_hub's session, which blocks, so each request has a thread."""

    _direct: str | None = None
    """Where the Hub has sent us. Asking there spares its limit on the rate of requests."""

    async def _chunks(self, start: int, end: int) -> Chunks:
        answer = await _on_a_thread(lambda: self._get(_headers_for(start, end)))
        if answer.status_code == _PAST_THE_END:
            self._note_end_before(start)
        elif answer.status_code == 206:
            self._note(_whole_size(answer.headers.get("Content-Range"), start), answer.headers)
            yield answer.content
        else:
            self._note(len(answer.content), answer.headers)
            yield answer.content[start:end]

    def _get(self, headers: dict[str, str]) -> Any:
        from huggingface_hub import constants, utils

        timeout = constants.HF_HUB_DOWNLOAD_TIMEOUT
        if direct := self._direct:
            answer = utils.get_session().get(direct, headers=headers, timeout=timeout)
            if answer.status_code == 206:
                return answer
        address = self._address()
        answer = utils.http_backoff(
            "GET",
            address,
            headers=utils.build_hf_headers(token=self._system.token) | headers,
            timeout=timeout,
            retry_on_exceptions=(),
            retry_on_status_codes=429,  # It knows how long the Hub wants us to wait.
        )
        if answer.status_code != _PAST_THE_END:
            utils.hf_raise_for_status(answer)
        moved = urlsplit(str(answer.url)).netloc != urlsplit(address).netloc
        self._direct = str(answer.url) if moved else None
        return answer

    def _address(self) -> str:
        """The file system's own `url` would list the folder, to see whether this is one."""
        from huggingface_hub import hf_hub_url

        place = self._system.resolve_path(self._path)
        if not hasattr(place, "repo_id"):
            return self._system.url(self._path)
        return hf_hub_url(
            place.repo_id,
            place.path_in_repo,
            repo_type=place.repo_type,
            revision=place.revision,
            endpoint=self._system.endpoint,
        )


async def _on_a_thread(work: Callable[[], T]) -> T:
    """Unlike `asyncio.to_thread`, it is not limited by the cores, and does not hold up the exit."""
    result: Future[T] = Future()

    def run() -> None:
        if result.set_running_or_notify_cancel():
            try:
                result.set_result(work())
            except Exception as error:
                result.set_exception(error)

    threading.Thread(target=run, name="headrace-request", daemon=True).start()
    return await asyncio.wrap_future(result)
