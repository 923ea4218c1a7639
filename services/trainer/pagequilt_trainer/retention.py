"""Removing superseded signatures, and those of components that are no longer pinned."""

from pagequilt.records.signatures import Generation
from pagequilt.service.retention import trim_lessons
from pagequilt.service.runtime import Runtime


async def trim(runtime: Runtime) -> None:
    await trim_lessons(runtime.store, Generation)
