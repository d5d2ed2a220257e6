"""The Hugging Face Hub, through huggingface_hub."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import urlsplit

from headrace import errors
from headrace.records.local import FileStatistics
from headrace.records.remote.client import ObjectClient
from headrace.records.remote.ranges import PAST_THE_END, Chunks, Ranges, headers_for, whole_size

T = TypeVar("T")


class HubClient(ObjectClient):
    """A path in a repository."""

    def ranges(self) -> Ranges:
        return HubRanges(self.url, self.system, self.path)

    def stat(self) -> FileStatistics:
        """The file system would list the whole folder for each file."""
        with suppress(errors.NotFoundError, errors.InvalidArgumentError):
            return FileStatistics(self.ranges().measured(), 0, False)
        self.entries("")
        return FileStatistics(0, 0, True)

    def makedirs(self) -> None:
        self.system.resolve_path(self.path)

    def remove_folder(self, marked: bool) -> None:
        pass


class HubRanges(Ranges):
    """Through huggingface_hub's session, which blocks, so each request has a thread."""

    _direct: str | None = None
    """Where the Hub has sent us. Asking there spares its limit on the rate of requests."""

    async def _chunks(self, start: int, end: int) -> Chunks:
        answer = await _on_a_thread(lambda: self._get(headers_for(start, end)))
        if answer.status_code == PAST_THE_END:
            self._note_end_before(start)
        elif answer.status_code == 206:
            self._note(whole_size(answer.headers.get("Content-Range"), start), answer.headers)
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
        if answer.status_code != PAST_THE_END:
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
