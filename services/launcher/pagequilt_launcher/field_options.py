"""`--like` and `--field`, by which `extract` and `crawl` are told what to take from each page."""

import argparse
import re

from pagequilt.errors import InputError

MAX_FIELDS = 50
# A name has none of the marks of a selector, so `a[rel=next]` is not taken for NAME=CSS.
_NAMED = re.compile(r"\s*(\w[\w -]{0,63}?)\s*=(.*\S.*)", re.DOTALL)


def add_field_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--like", metavar="PAGE", help="the page on which the fields are picked")
    parser.add_argument(
        "--field",
        action="append",
        default=[],
        type=_named_selector,
        metavar="NAME=CSS",
        help="an element of the --like page, to be found on every page; repeat it for more",
    )


def fields_of(arguments: argparse.Namespace) -> dict[str, str]:
    """Each field's selector by its name. It is empty if nothing is picked."""
    if arguments.field and not arguments.like:
        raise InputError("--field needs --like, the page on which it is picked.")
    if arguments.like and not arguments.field:
        raise InputError("Name a field of the --like page, such as --field price=.price.")
    if len(arguments.field) > MAX_FIELDS:
        raise InputError(f"There can be at most {MAX_FIELDS} fields.")
    selectors: dict[str, str] = {}
    for name, selector in arguments.field:
        if name in selectors:
            raise InputError(f"Two fields are named {name!r}.")
        selectors[name] = selector
    return selectors


def _named_selector(typed: str) -> tuple[str, str]:
    if not (named := _NAMED.fullmatch(typed)):
        raise argparse.ArgumentTypeError(f"{typed!r} is not NAME=CSS, such as price=.price")
    return named[1], named[2].strip()
