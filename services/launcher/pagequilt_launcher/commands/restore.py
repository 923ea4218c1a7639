"""`pagequilt restore FILE`: fill an empty store, of either kind, from a backup."""

import argparse
import asyncio
import sys
from contextlib import ExitStack
from pathlib import Path

from pagequilt.errors import InputError
from pagequilt.settings import Settings
from pagequilt_launcher.backup_file import Backup
from pagequilt_launcher.keys import load_keys
from pagequilt_launcher.options import add_data_option, settings_of
from pagequilt_launcher.restoring import restore
from pagequilt_launcher.stored_secrets import report_of_lost
from pagequilt_launcher.wiring import open_unchecked_store, sole_use_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a backup; - for standard input")
    add_data_option(parser)


def run(arguments: argparse.Namespace) -> None:
    settings, name = settings_of(arguments), arguments.file
    with ExitStack() as stack:
        try:
            file = sys.stdin.buffer if name == "-" else stack.enter_context(Path(name).open("rb"))
        except OSError as error:
            raise InputError(f"Cannot read {name}: {error.strerror}.") from None
        backup = Backup(file, "Standard input" if name == "-" else name)
        if not settings.mongo_url:
            stack.enter_context(sole_use_of(settings.data))
        asyncio.run(_restore(settings, backup))


async def _restore(settings: Settings, backup: Backup) -> None:
    # Format 1 has its secrets in plain text. For a later one, the operator may yet bring the key.
    keys = load_keys(settings, make=backup.format == 1 and not settings.mongo_url)
    async with open_unchecked_store(settings) as store:
        count = await restore(store, backup, keys)
        print(
            f"Restored {count} entries into {'MongoDB' if settings.mongo_url else settings.data}."
        )
        if report := await report_of_lost(store, keys):
            print(report)
