"""Probes for whatever runs the service."""

from fastapi import APIRouter, HTTPException

from pagequilt.service import probes
from pagequilt_composer.http.access import CurrentRuntime

router = APIRouter(tags=["Health"])


@router.get("/healthz")
async def is_alive() -> dict[str, bool]:
    return {"alive": True}


@router.get("/readyz")
async def is_ready(runtime: CurrentRuntime) -> dict[str, bool]:
    """503 while the store does not answer. Without the bus, `bus` is false and reads go on."""
    parts = await probes.readiness(runtime)
    if not probes.is_ready(parts, has_api=True):
        raise HTTPException(503, "Waiting for the store.")
    return parts
