"""From settings to a Runtime: the one place that chooses adapters."""

import fcntl
import os
from collections.abc import AsyncIterator, Iterator
from contextlib import (
    AbstractAsyncContextManager,
    AsyncExitStack,
    asynccontextmanager,
    contextmanager,
    nullcontext,
    suppress,
)
from pathlib import Path

from pydantic import SecretStr

from pagequilt.bus import Bus
from pagequilt.bus.embedded import open_embedded
from pagequilt.encryption import Keyring
from pagequilt.errors import PagequiltError
from pagequilt.messages.queues import QUEUES
from pagequilt.service.runtime import Runtime
from pagequilt.settings import Settings
from pagequilt.store import Store
from pagequilt.store.sqlite import open_sqlite
from pagequilt.store.sqlite_file import rebuild
from pagequilt.workers.forking import Forker
from pagequilt.workers.pool import Workers
from pagequilt_launcher.keys import keys_for_service, load_keys
from pagequilt_launcher.upgrades.former_queues import FORMER_QUEUES
from pagequilt_launcher.upgrades.mark import FORMAT, read_mark

STORE_FILE = "store.sqlite"
BUS_FILE = "bus.sqlite"
REVOCATIONS_FILE = "revocations.db"


def has_data(settings: Settings) -> bool:
    return any(os.path.lexists(settings.data / name) for name in (STORE_FILE, BUS_FILE))


def require_data(settings: Settings, *, unless_on: SecretStr | None) -> None:
    """For commands that would otherwise find a mistyped folder empty, and report success.

    `unless_on` is the URL of the server that, if it is set, holds what the command needs.
    """
    if not (unless_on or has_data(settings)):
        raise PagequiltError(
            f"There is no pagequilt data in {settings.data.resolve()}. "
            "Name the server's folder with --data or PAGEQUILT_DATA."
        )


def open_unchecked_store(settings: Settings) -> AbstractAsyncContextManager[Store]:
    if settings.mongo_url:
        from pagequilt.store.mongo import open_mongo

        return open_mongo(settings.mongo_url.get_secret_value())
    return open_sqlite(settings.data / STORE_FILE)


async def _ensure_format(store: Store, *, upgrade: bool, keys: Keyring | None = None) -> bool:
    mark = await read_mark(store)
    if mark.version == FORMAT and not mark.restoring:
        return False
    from pagequilt_launcher.upgrades.format import ensure_format

    return await ensure_format(store, upgrade=upgrade, keys=keys)


@asynccontextmanager
async def open_store(settings: Settings) -> AsyncIterator[Store]:
    """The store alone, which is safe beside a running server."""
    async with open_unchecked_store(settings) as store:
        await _ensure_format(store, upgrade=False)
        yield store


def open_revocations(settings: Settings, store: Store) -> AbstractAsyncContextManager[Store]:
    """In a data folder they have their own file, which outlasts a damaged store."""
    if settings.mongo_url:
        return nullcontext(store)
    return open_sqlite(settings.data / REVOCATIONS_FILE)


def open_bus(
    settings: Settings, *, upgrade: bool = False, may_be_down: bool = False
) -> AbstractAsyncContextManager[Bus]:
    """The bus alone. Beside a running server, publish and replay but do not consume."""
    former = FORMER_QUEUES if upgrade else None
    if settings.amqp_url:
        from pagequilt.bus.rabbit import open_rabbit

        url = settings.amqp_url.get_secret_value()
        return open_rabbit(url, QUEUES, former=former, may_be_down=may_be_down)
    return open_embedded(settings.data / BUS_FILE, QUEUES, former=former)


@asynccontextmanager
async def open_runtime(
    settings: Settings,
    *,
    makes_key: bool = True,
    uses_secrets: bool = False,
    has_api: bool = False,
    forker: Forker | None = None,
) -> AsyncIterator[Runtime]:
    """`makes_key` is for `serve`, and `uses_secrets` for a separate service that needs the key.

    The API does not wait for the broker, since reads need only the store.
    """
    makes_key = makes_key and not settings.secret_key
    async with AsyncExitStack() as stack:
        if makes_key or not (settings.mongo_url and settings.amqp_url):
            stack.enter_context(sole_use_of(settings.data))
        keys = load_keys(settings, make=makes_key)
        store = await stack.enter_async_context(open_unchecked_store(settings))
        if uses_secrets and not makes_key:
            keys = await keys_for_service(settings, store)
        was_upgraded = await _ensure_format(store, upgrade=True, keys=keys)
        if was_upgraded and (settings.data / BUS_FILE).exists():
            rebuild(settings.data / BUS_FILE)  # old messages had digests of secrets in them
        bus = await stack.enter_async_context(open_bus(settings, upgrade=True, may_be_down=has_api))
        workers = Workers(
            count=settings.parse_workers,
            seconds=settings.parse_seconds,
            memory_mb=settings.parse_memory_mb,
            forker=forker,
        )
        await stack.enter_async_context(workers)
        revocations = await stack.enter_async_context(open_revocations(settings, store))
        yield Runtime(settings, store, bus, workers, revocations, keys=keys)


@contextmanager
def sole_use_of(folder: Path) -> Iterator[None]:
    """Keep a second server out of a data folder. The lock ends with the process."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor = os.open(folder / "server.lock", os.O_CREAT | os.O_RDWR, 0o600)
    except OSError as error:
        cause = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise PagequiltError(
            f"Cannot use {folder} as the data folder: {cause}. "
            "Choose another with --data or PAGEQUILT_DATA."
        ) from None
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            holder = os.read(descriptor, 20).decode().strip()
            raise PagequiltError(
                f"Another pagequilt (process {holder}) is already using the data folder {folder}. "
                "Stop it, or choose another folder with --data."
            ) from None
        with suppress(OSError):  # a full disk is for the store to report
            os.pwrite(descriptor, b"%-20d" % os.getpid(), 0)
        yield
    finally:
        os.close(descriptor)
