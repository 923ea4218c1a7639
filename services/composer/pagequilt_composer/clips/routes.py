"""The routes that serve clips, their assets, and snapshots for the picker."""

from fastapi import APIRouter

from pagequilt_composer.clips import describing, files, picking, tiles

router = APIRouter(tags=["Clips"])
for _part in (tiles, picking, describing, files):
    router.include_router(_part.router)
