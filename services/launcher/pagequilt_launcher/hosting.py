"""The life of a server process: wait for the store and the broker, run services, drain."""

import asyncio
import gc
import importlib
import logging
import os
import resource
import signal
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager, AsyncExitStack, suppress

import uvloop

from pagequilt.background import every
from pagequilt.encryption import NoKeyError
from pagequilt.errors import UnavailableError
from pagequilt.monitoring.logs import configure_logging
from pagequilt.service.probes import listening_socket
from pagequilt.service.runtime import Runtime
from pagequilt.settings import Settings
from pagequilt.workers.forking import Forker, open_forker
from pagequilt.workers.process import give_back_free_memory
from pagequilt_launcher.light_imports import import_fastapi_lightly
from pagequilt_launcher.options import unknown_variables
from pagequilt_launcher.probe_server import Probes
from pagequilt_launcher.wiring import open_runtime

log = logging.getLogger(__name__)

_RETRY_SECONDS = 1.0
_TRIM_SECONDS = 5.0
_WORKERS_MODULES = ("pagequilt_segmenter.reading", "pagequilt_segmenter.indexing")

Service = Callable[[Runtime], AbstractAsyncContextManager[object]]


def host(settings: Settings, names: Sequence[str], *more: Service) -> None:
    """Run the named services, and any `more`, until SIGTERM or SIGINT."""
    configure_logging(
        settings.log_level, settings.log_format, names[0] if len(names) == 1 else "all"
    )
    for complaint in unknown_variables(os.environ):
        log.warning("%s", complaint)
    _allow_many_connections()
    # Workers are forked before the services are imported, so that they don't carry those modules.
    for name in _WORKERS_MODULES:
        importlib.import_module(name)
    with open_forker(settings.parse_seconds, settings.parse_memory_mb) as forker:
        uvloop.run(_until_stopped(settings, names, more, forker))


async def _until_stopped(
    settings: Settings, names: Sequence[str], more: Sequence[Service], forker: Forker | None
) -> None:
    stopping = asyncio.Event()
    probes = Probes(has_api="composer" in names)
    life = asyncio.create_task(_live(settings, names, more, forker, probes, stopping))
    loop = asyncio.get_running_loop()

    def give_up() -> None:
        # Every step is safe to interrupt, and its message will be delivered again.
        life.cancel()
        loop.call_later(1, give_up)

    def stop() -> None:
        if probes.runtime is None:  # still starting, or this is the second signal
            give_up()
        else:
            log.info("stopping; waiting up to %g s for running work", settings.drain_seconds)
            loop.call_later(settings.drain_seconds, give_up)
        probes.runtime = None
        stopping.set()

    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, stop)
    with suppress(asyncio.CancelledError):
        await life
    log.info("stopped")


async def _live(
    settings: Settings,
    names: Sequence[str],
    more: Sequence[Service],
    forker: Forker | None,
    probes: Probes,
    stopping: asyncio.Event,
) -> None:
    if "composer" in names:
        import_fastapi_lightly()
    services = [importlib.import_module(f"pagequilt_{name}.service").running for name in names]
    async with AsyncExitStack() as stack:
        await stack.enter_async_context(every(_TRIM_SECONDS, _give_back_memory))
        if settings.probe_port is not None:
            listener = listening_socket(settings.host, settings.probe_port, "PAGEQUILT_PROBE_PORT")
            await stack.enter_async_context(probes.serving(listener))
            port = listener.getsockname()[1]
            log.info("probes and metrics are on port %d", port, extra={"probe_port": port})
        runtime = await _wait_for_runtime(stack, settings, names, forker)
        if not runtime.keys and "composer" in names:
            log.warning("%s", NoKeyError())
        for service in (*services, *more):
            await stack.enter_async_context(service(runtime))
        # What exists by now lives as long as the process, so collections need not visit it.
        gc.freeze()
        gc.set_threshold(10_000)  # nearly all that a request makes is freed by counting
        probes.runtime = runtime
        log.info("started %s", ", ".join(names))
        await stopping.wait()


async def _wait_for_runtime(
    stack: AsyncExitStack, settings: Settings, names: Sequence[str], forker: Forker | None
) -> Runtime:
    reason = None
    async with AsyncExitStack() as waiting:
        while True:
            try:
                opening = open_runtime(
                    settings,
                    makes_key=len(names) > 1,
                    uses_secrets=len(names) == 1 and names[0] in ("composer", "fetcher"),
                    has_api="composer" in names,
                    forker=forker,
                )
                return await stack.enter_async_context(opening)
            except UnavailableError as error:
                if reason is None and "composer" in names:
                    # The API's port says "alive, not ready" until the composer takes it over.
                    listener = listening_socket(settings.host, settings.port)
                    await waiting.enter_async_context(Probes(has_api=True).serving(listener))
                if str(error) != reason:
                    log.warning("%s Waiting for it.", error)
                reason = str(error)
            await asyncio.sleep(_RETRY_SECONDS)


async def _give_back_memory() -> None:
    give_back_free_memory()


def _allow_many_connections() -> None:
    # Event streams and fetches soon pass the usual soft limit of 1,024 open files.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    for wanted in (10_240, 65_536):  # macOS may refuse more than the first
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, wanted)), hard))
