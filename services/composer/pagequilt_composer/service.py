"""The composer: the API and the screens, and the work that goes on behind them."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.crawls import control as crawls
from pagequilt.service.probes import listening_socket
from pagequilt.service.runtime import Runtime
from pagequilt_composer import delivery
from pagequilt_composer.accounts import upkeep
from pagequilt_composer.accounts.first_run import prepare_first_admin
from pagequilt_composer.app import create_app
from pagequilt_composer.components.pinning import pin_announcer
from pagequilt_composer.crawls import schedules
from pagequilt_composer.groups import finder
from pagequilt_composer.http.live import ChangeNotifier
from pagequilt_composer.http.server import serving
from pagequilt_composer.imports.waiting import OpenWatches
from pagequilt_composer.sources.lifecycle import source_announcer

log = logging.getLogger(__name__)


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    settings, notifier = runtime.settings, ChangeNotifier()
    open_watches = OpenWatches(runtime)
    with listening_socket(settings.host, settings.port, "--port or PAGEQUILT_PORT") as listener:
        base_url = settings.model_copy(update={"port": listener.getsockname()[1]}).base_url
        log.info("listening at %s", base_url)
        await prepare_first_admin(runtime, base_url)
        async with (
            notifier.listening(runtime.bus),
            source_announcer(runtime).sweeping(),
            pin_announcer(runtime).sweeping(),
            upkeep.running(runtime),
            delivery.running(runtime),
            crawls.running(runtime),
            schedules.running(runtime),
            finder.running(runtime, notifier),
            open_watches.running(),
            serving(create_app(runtime, notifier, open_watches), listener, settings),
        ):
            try:
                yield
            finally:
                notifier.close()
