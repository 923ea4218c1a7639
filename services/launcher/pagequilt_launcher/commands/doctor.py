"""`pagequilt doctor`: try the settings, the store, the broker and the browser."""

import argparse
import asyncio
import json
from collections.abc import AsyncIterator

from pagequilt.errors import PagequiltError
from pagequilt.monitoring.logs import configure_logging
from pagequilt_launcher.diagnostics import CHECKUPS, Finding
from pagequilt_launcher.options import add_data_option, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_option(parser)
    parser.add_argument("--json", action="store_true", help="a JSON line for each finding")


def run(arguments: argparse.Namespace) -> int:
    configure_logging("error", "text")
    return asyncio.run(_report(arguments))


async def _report(arguments: argparse.Namespace) -> int:
    status = 0
    async for subject, (verdict, detail) in _findings(arguments):
        if arguments.json:
            print(json.dumps({"check": subject, "verdict": verdict, "detail": detail}), flush=True)
        else:
            print(f"{verdict:8} {subject:9} {detail}", flush=True)
        status |= verdict == "failed"
    return status


async def _findings(arguments: argparse.Namespace) -> AsyncIterator[tuple[str, Finding]]:
    try:
        settings = settings_of(arguments)
    except PagequiltError as error:
        yield "settings", ("failed", str(error))
        return
    for subject, checkup in CHECKUPS.items():
        try:
            async for finding in checkup(settings):
                yield subject, finding
        except PagequiltError as error:
            yield subject, ("failed", str(error))
