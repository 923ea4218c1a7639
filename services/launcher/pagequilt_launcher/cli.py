"""The `pagequilt` command. Only the chosen command is imported, so that starting is quick."""

import argparse
import importlib
import os
import sys
from keyword import iskeyword

from pagequilt import __version__
from pagequilt.errors import PagequiltError

COMMANDS = {
    "serve": "run everything in one process",
    "demo": "try pagequilt offline, on a sample site that redesigns itself",
    "segment": "list the components of pages",
    "track": "follow chosen blocks through later pages",
    "extract": "take a product's price, or fields that you pick, from pages",
    "crawl": "record what a visitor sees on a site",
    "import": "take over the watches of another tool",
    "sign-in": "print a one-time sign-in link",
    "run": "run one service on RabbitMQ and MongoDB",
    "doctor": "check the settings, the store, the broker and the browser",
    "parked": "list or replay messages that kept failing",
    "backup": "write everything stored to one file",
    "restore": "fill a store from a backup",
    "key": "make, check or rotate the key that encrypts secrets",
}


def _parser(chosen: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="pagequilt", description="Follow blocks of web pages as the pages change."
    )
    parser.add_argument("--version", action="version", version=f"pagequilt {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if name == chosen:
            file = name.replace("-", "_") + "_" * iskeyword(name)
            module = importlib.import_module(f"{__package__}.commands.{file}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser


def main() -> None:
    if sys.platform == "win32":
        sys.exit("pagequilt: Windows is not supported. Run it under WSL, or in a container.")
    # Wherever rich is installed, httpx would load it for a command line of its own: 4 MB.
    sys.modules.setdefault("httpx._main", None)  # type: ignore[arg-type]
    arguments = _parser(next(iter(sys.argv[1:]), None)).parse_args()
    try:
        status = arguments.run(arguments)
        sys.stdout.flush()
    except PagequiltError as error:
        sys.exit(f"pagequilt: {error}")
    except KeyboardInterrupt:
        status = 130
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough; keep the final flush quiet too.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 141
    sys.exit(status)
