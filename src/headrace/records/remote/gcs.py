"""Google Cloud Storage, through gcsfs."""

from __future__ import annotations

from typing import Any

from headrace.records.remote.client import ObjectClient
from headrace.records.remote.ranges import Ranges
from headrace.records.remote.web import WebRanges, silence_timeout


class GcsClient(ObjectClient):
    """A path in a bucket."""

    def ranges(self) -> Ranges:
        return GcsRanges(self.url, self.system, self.path)

    def _listing(self, prefix: str) -> list[dict[str, Any]]:
        return self.system.ls(self.path, detail=True, prefix=prefix)


class GcsRanges(WebRanges):
    """Through gcsfs's session, with its credentials."""

    async def _get(self, headers: dict[str, str]) -> Any:
        system = self._system
        session = await system._set_session()
        # `system.requests_timeout` may be gcsfs's own default, which waits for minutes.
        chosen = system.storage_options.get("requests_timeout")
        return await session.get(
            system.url(self._path),
            params=system._get_params({}),
            headers=system._get_headers(headers),
            timeout=chosen or system.session_kwargs.get("timeout") or silence_timeout(),
        )
