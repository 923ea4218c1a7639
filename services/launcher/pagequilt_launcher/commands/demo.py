"""`pagequilt demo`: the whole product on a sample site, with nothing kept afterwards."""

import argparse
import os
import secrets
from functools import partial
from tempfile import TemporaryDirectory

from pagequilt.errors import InputError
from pagequilt_launcher.options import SERVICES, add_address_options


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_options(parser)
    parser.add_argument(
        "--seconds",
        metavar="N",
        type=float,
        default=8.0,
        help="the time between the site's updates (default: 8)",
    )


def run(arguments: argparse.Namespace) -> None:
    from pagequilt.service.probes import listening_socket
    from pagequilt.settings import read_settings
    from pagequilt_launcher.demo.set_up import running
    from pagequilt_launcher.hosting import host

    if not 1 <= arguments.seconds <= 3600:
        raise InputError("--seconds must be from 1 to 3600.")
    # The demo must never write to an installation's own servers.
    servers = ("PAGEQUILT_AMQP_URL", "PAGEQUILT_MONGO_URL", "PAGEQUILT_PUBLIC_URL")
    environment = {"PAGEQUILT_LOG_LEVEL": "warning"} | {
        name: value for name, value in os.environ.items() if name not in servers
    }
    with TemporaryDirectory(prefix="pagequilt-demo-") as folder:
        settings = read_settings(
            environment,
            data=folder,
            host=arguments.host,
            port=arguments.port,
            admin_token=environment.get("PAGEQUILT_ADMIN_TOKEN") or secrets.token_urlsafe(32),
            allow_networks=f"127.0.0.1,{environment.get('PAGEQUILT_ALLOW_NETWORKS', '')}",
            no_proxy=f"127.0.0.1,{environment.get('PAGEQUILT_NO_PROXY', '')}",
        )
        if settings.port == 0:  # the demo is a client of the API, so it must know the port first
            with listening_socket(settings.host, 0, "--port") as free:
                settings = settings.model_copy(update={"port": free.getsockname()[1]})
        host(settings, SERVICES, partial(running, seconds=arguments.seconds))
