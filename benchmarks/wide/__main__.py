"""Time each feature on large inputs: python -m benchmarks.wide [PART...]"""

import argparse
import asyncio

from benchmarks.wide import (
    blocks,
    commands,
    crawls,
    digests,
    events,
    fields,
    formats,
    groups,
    inbox,
    load,
    moving,
    replicas,
)
from benchmarks.wide.stopwatch import Stopwatch

PARTS = {
    "commands": commands.run,
    "fields": fields.run,
    "blocks": blocks.run,
    "events": events.run,
    "inbox": inbox.run,
    "digests": digests.run,
    "formats": formats.run,
    "groups": groups.run,
    "crawls": crawls.run,
    "load": load.run,
    "moving": moving.run,
    "replicas": replicas.run,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    names = parser.parse_args().parts or list(PARTS)
    if unknown := [name for name in names if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(PARTS)}")
    watch = Stopwatch()
    for name in names:
        asyncio.run(PARTS[name](watch))
    print(watch.table())


if __name__ == "__main__":
    main()
