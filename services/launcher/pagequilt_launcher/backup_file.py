"""The backup format: JSON Lines under Zstandard, the same for both stores.

    {"pagequilt_backup": 1, "format": 1, "made_at": "..."}
    {"collection": "sources", "id": "...", "record": {...}}
    {"collection": "blobs", "id": "clip/...", "base64": "..."}
    {"collection": "sources", "id": "..."}      deleted while the backup ran
    {"entries": 3, "sha256": "..."}             of all the lines above

A later line about the same thing replaces an earlier one.
"""

import hashlib
import io
from collections.abc import AsyncIterator, Iterator
from datetime import UTC, datetime
from typing import IO

import msgspec
import zstandard

from pagequilt import __version__
from pagequilt.errors import InputError
from pagequilt.store.port import BLOBS, Exported
from pagequilt_launcher.upgrades.format import refuse_newer
from pagequilt_launcher.upgrades.mark import FORMAT

_LAYOUT = 1
_LONGEST_HEADER = 4096  # bytes


class _Header(msgspec.Struct):
    pagequilt_backup: int
    format: int
    made_at: str = ""
    made_by: str = ""


class _Line(msgspec.Struct, omit_defaults=True):
    collection: str = ""
    id: str | None = None
    record: msgspec.Raw = msgspec.Raw()
    base64: bytes | None = None
    entries: int | None = None
    sha256: str | None = None


async def write_backup(file: IO[bytes], entries: AsyncIterator[Exported]) -> int:
    """Returns how many entries were written."""
    checksum, count = hashlib.sha256(), 0
    with zstandard.ZstdCompressor(3).stream_writer(file, closefd=False) as packed:

        def write(value: _Header | _Line) -> None:
            line = msgspec.json.encode(value) + b"\n"
            checksum.update(line)
            packed.write(line)

        write(_Header(_LAYOUT, FORMAT, datetime.now(UTC).isoformat(), __version__))
        async for entry in entries:
            count += 1
            if entry.collection == BLOBS or entry.content is None:
                write(_Line(entry.collection, entry.id, base64=entry.content))
            else:
                write(_Line(entry.collection, entry.id, msgspec.Raw(entry.content)))
        write(_Line(entries=count, sha256=checksum.hexdigest()))
    return count


class Backup:
    """A backup being read. It is known to be whole only when `entries` has run to its end."""

    def __init__(self, file: IO[bytes], name: str) -> None:
        self._name = name
        unpacked = zstandard.ZstdDecompressor().stream_reader(file, closefd=False)
        self._lines = io.BufferedReader(unpacked, 1 << 20)
        try:
            first = self._lines.readline(_LONGEST_HEADER)
            header = msgspec.json.decode(first, type=_Header)
        except (zstandard.ZstdError, ValueError, msgspec.DecodeError):
            raise InputError(f"{name} is not a pagequilt backup.") from None
        refuse_newer(header.pagequilt_backup, name, _LAYOUT)
        self._checksum = hashlib.sha256(first)
        self.format = header.format

    def entries(self) -> Iterator[Exported]:
        try:
            for text in self._lines:
                line = msgspec.json.decode(text, type=_Line)
                if line.id is None:
                    if line.sha256 == self._checksum.hexdigest():
                        return
                    break
                self._checksum.update(text)
                yield Exported(line.collection, line.id, bytes(line.record) or line.base64)
        except (zstandard.ZstdError, ValueError, msgspec.DecodeError):
            pass
        raise InputError(f"{self._name} is damaged or incomplete.")
