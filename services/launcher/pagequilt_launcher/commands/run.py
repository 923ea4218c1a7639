"""`pagequilt run SERVICE`: one service, on RabbitMQ and MongoDB."""

import argparse

from pagequilt.errors import InputError
from pagequilt_launcher.options import SERVICES, add_address_options, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("service", metavar="SERVICE", choices=SERVICES, help=", ".join(SERVICES))
    add_address_options(parser)


def run(arguments: argparse.Namespace) -> None:
    from pagequilt_launcher.hosting import host

    settings = settings_of(arguments)
    if not (settings.amqp_url and settings.mongo_url):
        raise InputError(
            "Separate services need both PAGEQUILT_AMQP_URL and PAGEQUILT_MONGO_URL. "
            "To run everything in one process without them, use `pagequilt serve`."
        )
    host(settings.model_copy(update={"probe_port": settings.probe_port or 0}), [arguments.service])
