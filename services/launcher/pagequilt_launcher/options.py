"""What the commands that run or tend a server have in common."""

import argparse
import os
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pagequilt.settings import Settings

# The composer is last, so it is the last to open and the first to close.
SERVICES = ("fetcher", "segmenter", "trainer", "crawler", "composer")


def add_data_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", metavar="DIR", help="the data folder (default: pagequilt-data)")


def add_address_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", metavar="H", help="the address to listen on (default: 127.0.0.1)")
    parser.add_argument("--port", metavar="N", type=int, help="the API's port (default: 8080)")


def settings_of(arguments: argparse.Namespace) -> "Settings":
    """The environment's settings, with the options above in their place."""
    from pagequilt.settings import read_settings

    options = {name: getattr(arguments, name, None) for name in ("data", "host", "port")}
    return read_settings(os.environ, **options)


def unknown_variables(environment: Iterable[str]) -> Iterator[str]:
    """A complaint for each PAGEQUILT_* variable that is no setting, and so has no effect."""
    from pagequilt.settings import PREFIX, Settings

    known = [name.upper() for name in Settings.model_fields]
    for variable in sorted(each for each in environment if each.startswith(PREFIX)):
        if (name := variable.removeprefix(PREFIX).upper()) not in known:
            guesses = [
                f" Did you mean {PREFIX}{each}?" for each in get_close_matches(name, known, 1)
            ]
            yield "".join([f"{variable} is not a setting.", *guesses])
