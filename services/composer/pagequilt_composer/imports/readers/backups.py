"""The files in a backup of changedetection.io. Its snapshots and screenshots are never opened.

In older versions everything is in url-watches.json. Later ones have changedetection.json, and a
folder for each watch and tag.
"""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from zipfile import BadZipFile, ZipFile, is_zipfile

from pagequilt.errors import InputError
from pagequilt_composer.imports.backup_names import SETTINGS_FILE
from pagequilt_composer.imports.readers.files import MEGABYTE

MAX_SETTINGS_BYTES = 128 * MEGABYTE  # unpacked; a watch has about 4 KB
_NOT_A_BACKUP = (
    "This is not a backup of changedetection.io. Make one there under Settings, Backups."
)

Json = dict[str, Any]


@dataclass
class Backup:
    settings: Json
    watches: dict[str, Json]  # by uuid, each with what the other files of its folder say
    tags: dict[str, Json]


def read_backup(path: Path) -> Backup:
    files = _settings_files(path)
    folders: dict[str, dict[str, bytes]] = {}
    for name, content in files.items():
        folders.setdefault(name.parent.name, {})[name.name] = content
    own = {name.name: name for name in sorted(files, key=lambda each: -len(each.parts))}
    # The old file stays behind in a store that has been upgraded, with watches long deleted.
    main = own.get("changedetection.json") or own.get("url-watches.json")
    top = _json(files[main], str(main)) if main else {}
    settings = _object(top, "settings")
    watches = _objects(top, "watching")
    tags = _objects(_object(settings, "application"), "tags")
    for uuid, folder in folders.items():
        if "tag.json" in folder:
            tags[uuid] = _json(folder["tag.json"], f"{uuid}/tag.json")
        elif "watch.json" in folder:
            watches[uuid] = _json(folder["watch.json"], f"{uuid}/watch.json")
        if uuid in watches:
            _complete(watches[uuid], folder, uuid)
    if not watches and "watching" not in top:
        is_settings_alone = settings and not is_zipfile(path)
        raise InputError(
            "This file has only the settings. Import the whole backup, which is a .zip."
            if is_settings_alone
            else "The backup holds no watches."
            if settings
            else _NOT_A_BACKUP
        )
    return Backup(settings, watches, tags)


def _settings_files(path: Path) -> dict[PurePosixPath, bytes]:
    too_large = InputError(f"Its settings are larger than {MAX_SETTINGS_BYTES // MEGABYTE} MB.")
    with path.open("rb") as file:
        start = file.read(100)
    if not start.startswith(b"PK"):
        if b"{" not in start:
            raise InputError(_NOT_A_BACKUP)
        if path.stat().st_size > MAX_SETTINGS_BYTES:
            raise too_large
        return {PurePosixPath("url-watches.json"): path.read_bytes()}
    try:
        with ZipFile(path) as archive:
            wanted = [each for each in archive.infolist() if SETTINGS_FILE.search(each.filename)]
            if sum(each.file_size for each in wanted) > MAX_SETTINGS_BYTES:
                raise too_large
            return {PurePosixPath(each.filename): archive.read(each) for each in wanted}
    except RuntimeError:
        raise InputError("The archive has a password, or an unknown compression.") from None
    except (BadZipFile, zlib.error, EOFError, OSError, ValueError) as error:
        raise InputError(
            f"The backup is damaged or cut short ({error}). Download it again."
        ) from None


def _complete(watch: Json, folder: dict[str, bytes], uuid: str) -> None:
    if "restock_diff.json" in folder:
        config = _json(folder["restock_diff.json"], f"{uuid}/restock_diff.json")
        watch["restock_settings"] = config.get("restock_diff")
    for line in folder.get("headers.txt", b"").decode("utf-8-sig", "replace").splitlines():
        name, colon, value = line.strip().partition(":")
        if colon and not name.startswith("#"):
            watch["headers"] = _object(watch, "headers") | {name.strip(): value.strip()}


def _json(content: bytes, name: str) -> Json:
    try:
        value = json.loads(content)
        if b"\\ud" in content:  # half of a pair, as in a title that was cut short, cannot be stored
            value = json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The backup is damaged: {name} is not valid JSON ({error}).") from None
    if not isinstance(value, dict):
        raise InputError(f"The backup is damaged: {name} holds no settings.")
    return value


def _object(parent: Json, name: str) -> Json:
    value = parent.get(name) or {}
    if not isinstance(value, dict):
        raise InputError(f"The backup is damaged: “{name}” is not as changedetection.io writes it.")
    return value


def _objects(parent: Json, name: str) -> dict[str, Json]:
    group = _object(parent, name)
    return {uuid: _object(group, uuid) for uuid in group}
