"""A pytest plugin: one MongoDB and one RabbitMQ a session, with a fresh part of each for a test.

A test may stop or kill a server. The next test that needs it starts it again.
"""

import pytest

from tests.support.servers.mongo import MongoServer
from tests.support.servers.rabbit import RabbitServer


@pytest.fixture(scope="session")
def mongo_server(tmp_path_factory):
    with MongoServer(tmp_path_factory.mktemp("mongo")) as server:
        yield server


@pytest.fixture(scope="session")
def rabbit_server(tmp_path_factory):
    with RabbitServer(tmp_path_factory.mktemp("rabbit")) as server:
        yield server


@pytest.fixture
def mongo_url(mongo_server):
    with mongo_server.database() as url:
        yield url


@pytest.fixture
def amqp_url(rabbit_server):
    with rabbit_server.virtual_host() as url:
        yield url


@pytest.fixture
def server_environment(environment, mongo_url, amqp_url):
    """`environment`, on the real servers."""
    return environment | {
        "PAGEQUILT_MONGO_URL": mongo_url,
        "PAGEQUILT_AMQP_URL": amqp_url,
        "PAGEQUILT_SECRET_KEY": "a-key-for-the-tests-0123456789abcdef",
    }
