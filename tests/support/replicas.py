"""More than one composer on a test's store and bus."""

from contextlib import asynccontextmanager
from dataclasses import replace

from pagequilt_composer.service import running
from tests.support.quilt import Quilt, client_for, free_port


@asynccontextmanager
async def another_composer(quilt, environment):
    port = free_port()
    settings = quilt.runtime.settings.model_copy(update={"port": port})
    async with (
        running(replace(quilt.runtime, settings=settings)),
        client_for(environment | {"PAGEQUILT_PORT": port}) as api,
    ):
        replica = Quilt(api, quilt.runtime)
        await replica.until_ready()
        yield replica
