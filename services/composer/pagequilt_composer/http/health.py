"""Probes for whatever runs the service."""

from fastapi import APIRouter, HTTPException

from pagequilt.service.probes import readiness
from pagequilt_composer.http.access import CurrentRuntime

router = APIRouter(tags=["Health"])


@router.get("/healthz")
async def is_alive() -> dict[str, bool]:
    return {"alive": True}


@router.get("/readyz")
async def is_ready(runtime: CurrentRuntime) -> dict[str, bool]:
    """503 while the store or the bus does not answer."""
    parts = await readiness(runtime)
    if down := [name for name, is_up in parts.items() if not is_up]:
        raise HTTPException(503, f"Waiting for the {' and the '.join(down)}.")
    return parts
