"""Web servers, whether they take ranges or not, through aiohttp."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from headrace.records.local import FileStatistics
from headrace.records.remote.client import Client, resolved
from headrace.records.remote.failures import StatusError
from headrace.records.remote.ranges import PAST_THE_END, Chunks, Ranges, headers_for, whole_size

_SILENCE_SECONDS = 20


class WebClient(Client):
    """A file, or a folder whose page has links to its files."""

    concurrent = True

    def ranges(self) -> Ranges:
        own = "get_client" in self.system.storage_options
        system = self.system if own else resolved(self.url, get_client=_unlimited_session)[0]
        return WebRanges(self.url, system, self.path)

    def stat(self) -> FileStatistics:
        if self.path.endswith("/") and self.entries(""):
            return FileStatistics(0, 0, True)
        return FileStatistics(self.ranges().measured(), 0, False)

    def makedirs(self) -> None:
        raise NotImplementedError("files on a web server can only be read")

    def _listing(self, prefix: str) -> list[dict[str, Any]]:
        """The page's links to what is directly in the folder."""
        folder = self.path.rstrip("/") + "/"
        names = [link.removeprefix(folder) for link in self.system.ls(folder, detail=False)]
        return [
            {"name": folder + name, "type": "directory" if name.endswith("/") else "file"}
            for name in (name.removeprefix("./") for name in names)
            if name.strip("./") and name[0] not in "?#" and "/" not in name.rstrip("/")
        ]


async def _unlimited_session(**options: Any) -> Any:
    """A server that ignores Range holds a connection for each open file. aiohttp allows 100."""
    import aiohttp

    if "connector" not in options:
        options["connector"] = aiohttp.TCPConnector(limit=0)
    return aiohttp.ClientSession(**options)


def silence_timeout() -> Any:
    """aiohttp's default is five minutes in all: too long for a stall, too short for a big file."""
    import aiohttp

    return aiohttp.ClientTimeout(sock_connect=_SILENCE_SECONDS, sock_read=_SILENCE_SECONDS)


class WebRanges(Ranges):
    """Through the session of fsspec's HTTP file system, with the user's options for it."""

    _whole: Any = None
    """An answer with the whole file, from which the next range can be taken."""
    _reached = 0

    def close(self) -> None:
        if self._whole is not None:
            self._system.loop.call_soon_threadsafe(self._drop_whole)

    async def _get(self, headers: dict[str, str]) -> Any:
        system = self._system
        options = system.kwargs | {"headers": system.kwargs.get("headers", {}) | headers}
        if "timeout" not in system.client_kwargs:
            options.setdefault("timeout", silence_timeout())
        session = await system.set_session()
        return await session.get(system.encode_url(self._path), **options)

    async def _chunks(self, start: int, end: int) -> Chunks:
        if self._whole is None or start < self._reached:
            self._drop_whole()
            answer = await self._get({} if self.in_order else headers_for(start, end))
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
        if answer.status == PAST_THE_END:
            if start and self.size is None:
                self._note(start, {})
            else:
                self._note_end_before(start)
            return False
        if answer.status != 206:
            raise StatusError(answer.status, answer.reason)
        self._note(whole_size(answer.headers.get("Content-Range"), start), answer.headers)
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
