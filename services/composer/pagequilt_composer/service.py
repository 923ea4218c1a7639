"""The composer: the API and the screens, and the work that goes on behind them."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pagequilt.runtime import Runtime
from pagequilt_composer.accounts.users import first_admin
from pagequilt_composer.app import create_app
from pagequilt_composer.live import Touches
from pagequilt_composer.server import listening_socket, serving
from pagequilt_composer.sources.lifecycle import source_announcer


@asynccontextmanager
async def running(runtime: Runtime) -> AsyncIterator[None]:
    touches = Touches()
    with listening_socket(runtime.settings) as listener:
        await first_admin(runtime)
        async with (
            touches.listening(runtime.bus),
            source_announcer(runtime).sweeping(),
            serving(create_app(runtime, touches), listener, runtime.settings),
        ):
            try:
                yield
            finally:
                touches.close()
