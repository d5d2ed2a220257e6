"""Amazon S3 and the stores that speak its protocol, through s3fs."""

from __future__ import annotations

from functools import cached_property
from typing import Any

from headrace.records.remote.client import MOST_REQUESTS, ObjectClient, resolved
from headrace.records.remote.failures import status_of
from headrace.records.remote.ranges import PAST_THE_END, Chunks, Ranges, whole_size


class S3Client(ObjectClient):
    """A path in a bucket."""

    def ranges(self) -> Ranges:
        return S3Ranges(self.url, self._reading_system, self.path)

    @cached_property
    def _reading_system(self) -> Any:
        """botocore allows ten connections, and spends a sixth of a request on its user agent."""
        chosen = self.system.config_kwargs
        config: dict[str, Any] = {"max_pool_connections": MOST_REQUESTS}
        config["parameter_validation"] = False  # We build each request ourselves.
        if "user_agent_appid" not in chosen:
            config["user_agent"] = "headrace aiobotocore"
        return resolved(self.url, config_kwargs=config | chosen)[0]

    def _ask_about_bucket(self, bucket: str) -> None:
        """In some versions, `info` takes an empty bucket for a missing one."""
        self.system.call_s3("head_bucket", Bucket=bucket)

    def _listing(self, prefix: str) -> list[dict[str, Any]]:
        from fsspec.asyn import sync

        if not prefix or not self.path:
            return super()._listing(prefix)
        try:
            return sync(self.system.loop, self.system._lsdir, self.path, True, prefix=prefix)
        finally:
            self.system.invalidate_cache(self.path)  # Some versions keep it as the whole folder.


class S3Ranges(Ranges):
    """Through s3fs's client."""

    async def _chunks(self, start: int, end: int) -> Chunks:
        bucket, key, version = self._system.split_path(self._path)
        request = {"Bucket": bucket, "Key": key, "Range": f"bytes={start}-{end - 1}"}
        request |= self._system.req_kw | ({"VersionId": version} if version else {})
        try:
            answer = await self._system._call_s3("get_object", **request)
        except OSError as error:
            if status_of(error) != PAST_THE_END:
                raise
            self._note_end_before(start)
            return
        try:
            partial = answer["ResponseMetadata"]["HTTPStatusCode"] == 206
            size = whole_size(answer.get("ContentRange"), start)
            if partial and size is None and self.size is None:
                await self._look()
            self._note(size if partial else answer["ContentLength"], answer)
            if not partial:
                yield (await answer["Body"].read())[start:end]
            while partial and (chunk := await answer["Body"].read(end - start)):
                yield chunk
        finally:
            answer["Body"].close()
