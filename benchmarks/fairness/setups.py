"""pagequilt with default settings but for the address guard, on each kind of bus and store."""

import asyncio
import signal
import tempfile
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import AsyncExitStack, ExitStack, asynccontextmanager, contextmanager
from pathlib import Path

from pagequilt.encryption import new_key
from pagequilt_launcher.options import SERVICES
from tests.faults.fleet import Replica
from tests.support.quilt import Quilt, client_for, environment_for
from tests.support.servers.mongo import MongoServer
from tests.support.servers.rabbit import RabbitServer
from tests.support.waiting import eventually

SETUPS = {
    "embedded": "one process",
    "rabbit": "one process on RabbitMQ",
    "services": "five services on RabbitMQ and MongoDB",
}


@contextmanager
def servers_for(setup: str) -> Iterator[Callable[[], dict[str, str]]]:
    """Gives a function that makes the settings for a fresh part of each server."""
    with ExitStack() as stack:
        enter = stack.enter_context

        def folder() -> Path:
            return Path(enter(tempfile.TemporaryDirectory(prefix="pagequilt-bench-")))

        rabbit = enter(RabbitServer(folder())) if setup != "embedded" else None
        mongo = enter(MongoServer(folder())) if setup == "services" else None

        def fresh() -> dict[str, str]:
            settings = {"amqp_url": enter(rabbit.virtual_host())} if rabbit else {}
            if mongo:
                settings |= {"mongo_url": enter(mongo.database()), "secret_key": new_key()}
            return settings

        yield fresh


@asynccontextmanager
async def running(settings: dict[str, str]) -> AsyncIterator[Quilt]:
    async with AsyncExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="pagequilt-bench-")))
        environment = environment_for(folder / "data", **settings)
        del environment["PAGEQUILT_HOST_DELAY"]
        commands = [["run", name] for name in SERVICES] if "mongo_url" in settings else [["serve"]]
        replicas = {each[-1]: Replica(each[-1], each, environment, folder) for each in commands}
        for replica in replicas.values():
            replica.start()
            stack.push_async_callback(asyncio.to_thread, replica.stop, signal.SIGTERM)
        for replica in replicas.values():
            await eventually(replica.has_started, f"{replica.name} to start")
        composer = replicas.get("composer") or replicas["serve"]
        quilt = Quilt(await stack.enter_async_context(client_for(composer.environment)))
        await quilt.until_ready()
        yield quilt
        for replica in replicas.values():
            assert not replica.errors(), replica.errors()


@asynccontextmanager
async def another_user(admin: Quilt, name: str) -> AsyncIterator[Quilt]:
    invited = await admin.post("/v1/users", {"name": name})
    async with client_for({"PAGEQUILT_PORT": admin.api.base_url.port}) as api:
        del api.headers["Authorization"]
        user = Quilt(api)
        token = invited["link"].partition("#welcome=")[2]
        session = await user.post("/v1/session/link", {"token": token})
        api.headers["X-CSRF-Token"] = session["csrf_token"]
        yield user
