"""The composer: the API and the screens, and the work that goes on behind them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.probes import listening_socket
from pagequilt.runtime import Runtime
from pagequilt_composer import crawls, events
from pagequilt_composer.accounts.users import first_admin
from pagequilt_composer.app import create_app
from pagequilt_composer.components.pinning import pin_announcer
from pagequilt_composer.live import Touches
from pagequilt_composer.server import serving
from pagequilt_composer.sources.lifecycle import source_announcer


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    settings, touches = runtime.settings, Touches()
    with listening_socket(settings.host, settings.port, "--port or PAGEQUILT_PORT") as listener:
        await first_admin(runtime)
        async with (
            touches.listening(runtime.bus),
            source_announcer(runtime).sweeping(),
            pin_announcer(runtime).sweeping(),
            events.running(runtime),
            crawls.running(runtime),
            serving(create_app(runtime, touches), listener, settings),
        ):
            try:
                yield
            finally:
                touches.close()
