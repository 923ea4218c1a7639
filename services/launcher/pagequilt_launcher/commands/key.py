"""`pagequilt key new|check|rotate`: the key that encrypts stored secrets."""

import argparse
import asyncio
from contextlib import ExitStack

from pagequilt.encryption import NoKeyError, new_key
from pagequilt.errors import PagequiltError
from pagequilt.settings import Settings
from pagequilt_launcher.keys import KEY_FILE, add_key, load_keys
from pagequilt_launcher.options import add_data_option, settings_of
from pagequilt_launcher.stored_secrets import reencrypt_all, report_of_lost
from pagequilt_launcher.wiring import open_store, require_data, sole_use_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        choices=("new", "check", "rotate"),
        help="print a key for PAGEQUILT_SECRET_KEY, list the secrets that no key opens, "
        "or encrypt all secrets with a new key",
    )
    add_data_option(parser)


def run(arguments: argparse.Namespace) -> None:
    if arguments.action == "new":
        print(new_key())
        return
    settings = settings_of(arguments)
    require_data(settings, unless_on=settings.mongo_url)
    asyncio.run(_rotate(settings) if arguments.action == "rotate" else _check(settings))


async def _check(settings: Settings) -> None:
    async with open_store(settings) as store:
        if report := await report_of_lost(store, load_keys(settings)):
            raise PagequiltError(report)
    print("The keys open every stored secret.")


async def _rotate(settings: Settings) -> None:
    if settings.mongo_url and not load_keys(settings):
        raise NoKeyError
    async with open_store(settings) as store:
        with ExitStack() as stack:
            if settings.secret_key:
                key = "the first key of PAGEQUILT_SECRET_KEY"
            else:
                # A running server would not know the new key.
                stack.enter_context(sole_use_of(settings.data))
                add_key(settings.data)
                key = f"a new key, the first line of {settings.data / KEY_FILE}"
            count = await reencrypt_all(store, load_keys(settings))
            await store.scrub()
    print(f"Encrypted the secrets of {count} records with {key}.")
    await _check(settings)
