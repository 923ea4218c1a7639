"""Where the keys come from: the setting, and the data folder's key file."""

import asyncio
import logging
import os
from pathlib import Path

from pagequilt.encryption import MIN_KEY_LENGTH, Keyring, new_key
from pagequilt.errors import PagequiltError
from pagequilt.records.keys import KeyChosen
from pagequilt.settings import Settings
from pagequilt.store import Store

log = logging.getLogger(__name__)

KEY_FILE = "secret.key"
_WRITING_SECONDS = 2.0  # for a service that started at the same moment to write the file


def load_keys(settings: Settings, *, make: bool = False) -> Keyring:
    """The setting's keys, then the file's. `make` needs sole use of the data folder."""
    given = [key.get_secret_value() for key in settings.secret_key]
    keys = [*given, *_read(settings.data / KEY_FILE)]
    return Keyring(keys or ([add_key(settings.data)] if make else []))


async def keys_for_service(settings: Settings, store: Store) -> Keyring:
    """Without the setting, services on one machine share a key file that the first one makes."""
    is_first = await store.put_many([KeyChosen()])
    if keys := load_keys(settings):
        return keys
    if is_first:
        try:
            add_key(settings.data)
        except PagequiltError as error:
            await store.delete(KeyChosen, KeyChosen().id)
            log.warning("%s", error)
        else:
            path = (settings.data / KEY_FILE).resolve()
            log.warning("PAGEQUILT_SECRET_KEY is not set, so a key was made in %s. Keep it.", path)
    else:
        await asyncio.sleep(_WRITING_SECONDS)
    return load_keys(settings)


def add_key(folder: Path) -> str:
    """Put a new key first in the file. The others stay, since backups may need them."""
    path, key = folder / KEY_FILE, new_key()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _replace(path, "".join(f"{each}\n" for each in (key, *_read(path))))
    except OSError as error:
        raise PagequiltError(
            f"Cannot write {path}: {error.strerror}. Choose another folder with --data, "
            "or set PAGEQUILT_SECRET_KEY."
        ) from None
    return key


def _read(path: Path) -> list[str]:
    try:
        keys = path.read_text(errors="replace").split()
    except (FileNotFoundError, NotADirectoryError):
        return []
    except OSError as error:
        raise PagequiltError(f"Cannot read {path}: {error.strerror}.") from None
    if any(len(key) < MIN_KEY_LENGTH for key in keys):
        raise PagequiltError(
            f"{path} is damaged: each line must be a key of at least {MIN_KEY_LENGTH} characters. "
            "Put back your copy, or delete it and enter the secrets again."
        )
    return keys


def _replace(path: Path, text: str) -> None:
    """The key must be on the disk, whole, before anything is encrypted with it."""
    draft = path.with_suffix(".new")
    draft.touch(0o600)
    with draft.open("w") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)
