"""`pagequilt restore FILE`: fill a store, of either kind, from a backup."""

import argparse
import asyncio
import shutil
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO

from pagequilt.encryption import Keyring
from pagequilt.errors import InputError
from pagequilt.monitoring.logs import printable
from pagequilt.settings import Settings
from pagequilt_launcher.backup_file import Backup
from pagequilt_launcher.keys import load_keys
from pagequilt_launcher.options import add_data_option, settings_of
from pagequilt_launcher.restoring import check_backup, restore
from pagequilt_launcher.stored_secrets import report_of_lost
from pagequilt_launcher.wiring import (
    BUS_FILE,
    open_revocations,
    open_unchecked_store,
    sole_use_of,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a backup; - for standard input")
    parser.add_argument(
        "--replace", action="store_true", help="delete what is stored; stop the services first"
    )
    add_data_option(parser)


def run(arguments: argparse.Namespace) -> None:
    settings = settings_of(arguments)
    name = "Standard input" if arguments.file == "-" else arguments.file
    with ExitStack() as stack:
        try:
            file = _opened(stack, arguments.file, is_read_twice=arguments.replace)
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        backup = Backup(file, name)
        if not settings.mongo_url:
            stack.enter_context(sole_use_of(settings.data))
        # Format 1 has secrets in plain text. For a later one, the operator may yet bring the key.
        keys = load_keys(settings, make=backup.format == 1 and not settings.mongo_url)
        if arguments.replace:
            check_backup(backup, keys)
            file.seek(0)
            backup = Backup(file, name)
        asyncio.run(_restore(settings, backup, keys, arguments.replace))


def _opened(stack: ExitStack, name: str, *, is_read_twice: bool) -> IO[bytes]:
    file = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))  # noqa: SIM115
    if file.seekable() or not is_read_twice:
        return file
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(file, copy)
    copy.seek(0)
    return copy


async def _restore(settings: Settings, backup: Backup, keys: Keyring, replace: bool) -> None:
    async with (
        open_unchecked_store(settings) as store,
        open_revocations(settings, store) as revocations,
    ):
        done = await restore(store, backup, keys, revocations=revocations, replace=replace)
        lost = await report_of_lost(store, keys)
    if not settings.mongo_url:
        for path in settings.data.glob(f"{BUS_FILE}*"):
            path.unlink()  # its messages are about the store that was replaced
    place = "MongoDB" if settings.mongo_url else settings.data
    print(f"Restored {done.entries} entries into {place}.")
    if names := printable(", ".join(done.without_password)):
        print(f"These users have changed their password since, and need a sign-in link: {names}.")
    if lost:
        print(lost)
