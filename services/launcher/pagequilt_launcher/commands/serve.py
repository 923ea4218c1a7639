"""`pagequilt serve`: all five services in one process."""

import argparse

from pagequilt_launcher.options import SERVICES, add_address_options, add_data_option, settings_of


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_options(parser)
    add_data_option(parser)


def run(arguments: argparse.Namespace) -> None:
    from pagequilt_launcher.hosting import host

    host(settings_of(arguments), SERVICES)
