"""MongoDB from conda-forge."""

import secrets
from contextlib import contextmanager

from pymongo import MongoClient

from tests.support.servers.installing import conda_program
from tests.support.servers.server import Server, free_ports

VERSION = "7.0.34"  # some builds of 8 refuse to start on recent kernels


class MongoServer(Server):
    def __init__(self, folder):
        (port,) = free_ports(1)
        (folder / "data").mkdir()
        command = [
            *conda_program("mongod", "mongodb", VERSION),
            *("--dbpath", folder / "data", "--bind_ip", "127.0.0.1", "--port", port),
            *("--nounixsocket", "--quiet", "--wiredTigerCacheSizeGB", "0.25"),
            *("--setParameter", "diagnosticDataCollectionEnabled=false"),
        ]
        super().__init__(command, folder, port)

    @contextmanager
    def database(self):
        """The URL of a new, empty database."""
        self.start()
        url = f"mongodb://127.0.0.1:{self.port}/test_{secrets.token_hex(4)}"
        yield url
        if self.answers():
            with MongoClient(url) as client:
                client.drop_database(client.get_default_database())
