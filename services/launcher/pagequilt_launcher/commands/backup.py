"""`pagequilt backup FILE`: the store at one instant, while the services keep running."""

import argparse
import asyncio
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from pathlib import Path
from typing import IO

from pagequilt.errors import InputError, PagequiltError
from pagequilt.settings import Settings
from pagequilt_launcher.backup_file import Backup, write_backup
from pagequilt_launcher.options import add_data_option, settings_of
from pagequilt_launcher.wiring import open_store, require_data


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="where to write it; - for standard output")
    add_data_option(parser)


def run(arguments: argparse.Namespace) -> None:
    settings = settings_of(arguments)
    require_data(settings, unless_on=settings.mongo_url)
    try:
        with _output(arguments.file) as file:
            count = asyncio.run(_back_up(settings, file))
    except BrokenPipeError:
        raise
    except OSError as error:
        raise PagequiltError(f"Cannot write {arguments.file}: {error.strerror}.") from None
    print(
        f"Backed up {count} entries. Keep the backup private, and a copy of the key apart from it.",
        file=sys.stderr,
    )


async def _back_up(settings: Settings, file: IO[bytes]) -> int:
    async with open_store(settings) as store, aclosing(store.export()) as entries:
        return await write_backup(file, entries)


@contextmanager
def _output(name: str) -> Iterator[IO[bytes]]:
    if name == "-":
        if sys.stdout.isatty():
            raise InputError("A backup is not text. Name a file, or redirect standard output.")
        yield sys.stdout.buffer
        return
    path = Path(name).resolve()
    if path.exists() and not _may_replace(path):
        raise InputError(f"{name} exists and is not a backup. Choose another name.")
    # An earlier backup stays until the new one is whole. Only the owner can read the draft.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as folder:
        draft = Path(folder, "draft")
        draft.touch(0o600)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return not file.peek(1) or bool(Backup(file, path.name))
    except InputError:
        return False
