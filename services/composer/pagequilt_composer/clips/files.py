"""Mirrored stylesheets, fonts and images."""

from fastapi import APIRouter, Request, Response

from pagequilt.compression import unpack
from pagequilt.engine.clipping.markup import relink_css
from pagequilt.records.assets import Asset, Look, Mirror, asset_id, asset_key, look_id, mirror_id
from pagequilt.records.tracks import Track
from pagequilt.store import Store
from pagequilt_composer.access import runtime_of
from pagequilt_composer.clips.addresses import asset_url
from pagequilt_composer.clips.answers import answer
from pagequilt_composer.clips.waiting import wait_for
from pagequilt_composer.owned import OwnedSource, ShareKey, load_shared_page, owned_source
from pagequilt_composer.problems import not_found

router = APIRouter()


@router.get("/v1/sources/{source_id}/assets/{name}", response_class=Response)
async def get_asset(request: Request, source_id: str, name: str, key: ShareKey = None) -> Response:
    """A file by its content's name. A read-only link opens only those that its tiles show."""
    if key is None:
        await owned_source(request, source_id)
    elif not await _is_on_shared_page(runtime_of(request).store, key, source_id, name):
        raise not_found("asset")
    return await _file(request, source_id, name, key, is_final=True)


@router.get("/v1/sources/{source_id}/images/{image}", response_class=Response)
async def get_image(request: Request, source: OwnedSource, image: str) -> Response:
    """An image that a clip named before it was mirrored. The answer waits for it."""
    store = runtime_of(request).store
    is_key = len(image) == 32 and image.isalnum()
    mirror = await wait_for(store, Mirror, mirror_id(source.id, image)) if is_key else None
    if mirror is None or mirror.asset is None:
        raise not_found("image")
    return await _file(request, source.id, mirror.asset, None, is_final=False)


async def _is_on_shared_page(store: Store, key: str, source_id: str, name: str) -> bool:
    page = await load_shared_page(store, key)
    track = await store.get(Track, source_id)
    states = track.components if track else {}
    ids = [
        look_id(tile.component_id, state.clip)
        for tile in page.tiles
        if (state := states.get(tile.component_id)) and state.clip
    ]
    return any(name in look.assets for look in (await store.get_many(Look, ids)).values())


async def _file(
    request: Request, source_id: str, name: str, key: str | None, *, is_final: bool
) -> Response:
    store = runtime_of(request).store
    asset = await store.get(Asset, asset_id(source_id, name))
    packed = await store.get_blob(asset_key(name)) if asset else None
    if asset is None or packed is None:
        raise not_found("asset")
    content = unpack(packed)
    if asset.media_type == "text/css":
        css = relink_css(
            content.decode(), lambda url: asset_url(source_id, url.removeprefix("asset:"), key)
        )
        content = css.encode()
    return await answer(request, content, asset.media_type, is_final=is_final)
