"""The files of a saved dataset, and the checks that they are whole.

Each save writes a run in a folder of its own. The metadata names the run, and is written last.
"""

from __future__ import annotations

import json
import os
import time
import warnings
from collections.abc import Callable
from typing import Any, TypeVar

from headrace import errors, records
from headrace.data.saved import messages
from headrace.records import files, urls
from headrace.values.dtypes import DType

T = TypeVar("T")

VERSION = 2
"""TensorFlow's number for shards that are TFRecord files."""
MANIFEST_VERSION = 1

_METADATA, _SPEC, _MANIFEST = "snapshot.metadata", "dataset_spec.pb", "headrace.json"
_SHARD, _PART = ".shard", ".snapshot"
_MOST_BYTES_COUNTED = 256 << 20


class NewRun:
    """A save in progress. Until `publish`, the folder gives what it gave before."""

    def __init__(self, folder: str) -> None:
        self._folder, self._id = folder, str(int.from_bytes(os.urandom(8)))
        self._run = urls.join(folder, self._id)
        self._parts: list[str] = []
        files.makedirs(self._run)

    def shard_path(self, index: int) -> str:
        """Where to write a shard."""
        shard = f"{index % 2**64:08}{_SHARD}"
        files.makedirs(urls.join(self._run, shard))
        self._parts.append(f"{shard}/{0:08}{_PART}")
        return urls.join(self._run, self._parts[-1])

    def publish(self, spec: bytes, dtypes: list[DType], count: int) -> None:
        """Make this the run that `load` reads."""
        sizes = {part: files.size(urls.join(self._run, part)) for part in sorted(self._parts)}
        manifest = json.dumps({"version": MANIFEST_VERSION, "sizes": sizes}, indent=1)
        metadata = messages.write_metadata(
            run_id=self._id,
            microseconds=time.time_ns() // 1000,
            version=VERSION,
            dtypes=[dtype.as_datatype_enum for dtype in dtypes],
            count=count,
            finalized=True,
        )
        # The run has a spec of its own, since two files cannot be replaced at one stroke.
        for folder, name, content in [
            (self._run, _MANIFEST, manifest.encode()),
            (self._run, _SPEC, spec),
            (self._folder, _SPEC, spec),
            (self._folder, _METADATA, metadata),
        ]:
            with records.replacing(urls.join(folder, name)) as file:
                file.write(content)

    def discard(self) -> None:
        """Delete what was written."""
        if files.exists(self._run):
            files.rmtree(self._run)


class SavedRun:
    """The finished run in a folder. Raises NotFoundError if there is none."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        if files.isdir(urls.join(folder, "streams")):
            raise errors.UnimplementedError(f"{folder}: cannot load what distributed_save wrote")
        if not files.exists(path := urls.join(folder, _METADATA)):
            raise errors.NotFoundError(f"{folder} holds no finished save: no {_METADATA}")
        metadata = _read(path, messages.read_metadata)
        if not metadata.finalized:
            raise errors.NotFoundError(f"{folder} holds no finished save: it runs still, or failed")
        if metadata.version != VERSION:
            raise errors.UnimplementedError(
                f"{folder} is of version {metadata.version}; only {VERSION} can be loaded"
            )
        self.count: int = metadata.count
        self._codes = list(metadata.dtypes)
        self._run = urls.join(folder, metadata.run_id)

    def element_spec(self) -> Any:
        """The spec that was saved."""
        own = urls.join(self._run, _SPEC)
        return _read(
            own if files.exists(own) else urls.join(self.folder, _SPEC), messages.read_spec
        )

    def shards(self, dtypes: list[DType]) -> list[list[str]]:
        """The files of each shard, in order, if their elements have these dtypes."""
        if self._codes != [dtype.as_datatype_enum for dtype in dtypes]:
            raise errors.InvalidArgumentError(
                f"{self.folder}: element_spec does not fit what was saved: {self.element_spec()}"
            )
        names = files.listdir(self._run) if self.count else []
        if _MANIFEST in names:
            return [[path] for path in self._checked_parts()]
        folders = [urls.join(self._run, name) for name in names if name.endswith(_SHARD)]
        return [
            [urls.join(shard, name) for name in files.listdir(shard) if name.endswith(_PART)]
            for shard in folders
        ]

    def check_total(self, paths: list[str], compression: str | None) -> None:
        """Raise DataLossError if the files hold too few elements, or warn that it is not known."""
        if not self.count or files.exists(urls.join(self._run, _MANIFEST)):
            return
        if sum(files.for_each(files.size, paths)) > _MOST_BYTES_COUNTED:
            warnings.warn(
                f"{self.folder} lists no shards, so under a split a missing one would not be "
                "noticed. For a save that does, load it and save it again with headrace",
                stacklevel=1,
            )
            return
        try:
            found = sum(records.count_records(path, compression) for path in paths)
        except errors.DataLossError:  # Reading reports it.
            return
        if found != self.count * len(self._codes):
            raise self.wrong_total(found // len(self._codes))

    def wrong_total(self, found: int) -> errors.DataLossError:
        """The error for another number of elements than was saved."""
        return errors.DataLossError(
            f"{self.folder}: {self.count} elements were saved, but {found} are there"
        )

    def _checked_parts(self) -> list[str]:
        sizes = _read(urls.join(self._run, _MANIFEST), _sizes_in)
        paths = {urls.join(self._run, part): size for part, size in sizes.items()}
        for path, size in paths.items():
            if (found := files.stat_if_there(path)) is None or found.length != size:
                now = f"has {found.length}" if found else "is missing"
                raise errors.DataLossError(f"{path} was saved with {size} bytes, but {now}")
        return list(paths)


def _sizes_in(data: bytes) -> dict[str, int]:
    match json.loads(data):
        case {"version": int(version)} if version > MANIFEST_VERSION:
            raise errors.UnimplementedError(f"a save of version {version} needs a newer headrace")
        case {"sizes": dict(sizes)}:
            return sizes
    raise ValueError("it lists no files")


def _read(path: str, parse: Callable[[bytes], T]) -> T:
    try:
        return parse(records.read_file(path).item())
    except ValueError as error:
        raise errors.DataLossError(f"{path} cannot be read: {error}") from None
