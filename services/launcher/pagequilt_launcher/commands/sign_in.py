"""`pagequilt sign-in`: the way back in for whoever can reach the data."""

import asyncio
import time
from argparse import ArgumentParser, Namespace

from pagequilt.errors import InputError
from pagequilt.records.accounts import FIRST_ADMIN_ID, User
from pagequilt.settings import Settings
from pagequilt_composer.accounts.users import user_named
from pagequilt_composer.http.credentials import issue_link
from pagequilt_launcher.options import add_address_options, add_data_option, settings_of
from pagequilt_launcher.wiring import open_store, require_data


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="the user (default: the first administrator)")
    add_data_option(parser)
    add_address_options(parser)


def run(arguments: Namespace) -> None:
    print(asyncio.run(_link_for(settings_of(arguments), arguments.name)))


async def _link_for(settings: Settings, name: str | None) -> str:
    require_data(settings, unless_on=settings.mongo_url)
    async with open_store(settings) as store:
        user = await user_named(store, name) if name else await store.get(User, FIRST_ADMIN_ID)
        if user is None:
            names = ", ".join(each.name for each in await store.find(User, {"leaving": False}))
            raise InputError(
                f"There is no user named {name!r}. The users are: {names}."
                if names
                else "There are no users yet. Start pagequilt first."
            )
        return await issue_link(store, time.time(), user.id, settings.base_url)
