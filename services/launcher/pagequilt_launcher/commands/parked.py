"""`pagequilt parked [list|replay]`: messages that were malformed or kept failing."""

import argparse
import asyncio
import json
import sys

from pagequilt.bus import Bus
from pagequilt.messages.queues import QUEUES
from pagequilt.monitoring.logs import printable
from pagequilt.settings import Settings
from pagequilt_launcher.options import add_data_option, settings_of
from pagequilt_launcher.wiring import open_bus, require_data

_SHOWN_BYTES = 300


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "action",
        nargs="?",
        choices=("list", "replay", "discard"),
        default="list",
        help="show them (the default), put them back on their queues, or delete them",
    )
    names = [queue.name for queue in QUEUES]
    parser.add_argument("--queue", metavar="NAME", choices=names, help=f"only {', '.join(names)}")
    parser.add_argument("--limit", metavar="N", type=int, default=100, help="list at most N (100)")
    parser.add_argument("--json", action="store_true", help="list as JSON Lines")
    add_data_option(parser)


def run(arguments: argparse.Namespace) -> None:
    settings = settings_of(arguments)
    require_data(settings, unless_on=settings.amqp_url)
    asyncio.run(_tend(settings, arguments))


async def _tend(settings: Settings, arguments: argparse.Namespace) -> None:
    async with open_bus(settings) as bus:
        if arguments.action == "list":
            await _list(bus, arguments)
            return
        discards = arguments.action == "discard"
        count = await bus.release_parked(arguments.queue, discard=discards)
        done = "discarded" if discards else "replayed"
        print(json.dumps({done: count}) if arguments.json else f"Messages {done}: {count}.")


async def _list(bus: Bus, arguments: argparse.Namespace) -> None:
    total = await bus.count_parked()
    found = await bus.parked(total if arguments.queue else max(0, arguments.limit))
    shown = [each for each in found if arguments.queue in (None, each.queue)][: arguments.limit]
    for each in shown:
        body = each.body.decode(errors="replace")
        if arguments.json:
            print(json.dumps(vars(each) | {"body": body}))
        else:
            print(printable(f"{each.queue}  {each.topic}"))
            print(f"  {printable(each.error)}\n  {printable(body[:_SHOWN_BYTES])}")
    print(f"{len(shown)} of {total} parked." if total else "Nothing is parked.", file=sys.stderr)
