"""Serving clips, their assets, and snapshots for the picker."""

from fastapi import APIRouter

from pagequilt_composer.clips import describing, files, picking, tiles
from pagequilt_composer.clips.addresses import tile_url
from pagequilt_composer.clips.answers import SANDBOX
from pagequilt_composer.clips.embedding import embeddable

__all__ = ["SANDBOX", "embeddable", "router", "tile_url"]

router = APIRouter(tags=["Clips"])
for _part in (tiles, picking, describing, files):
    router.include_router(_part.router)
