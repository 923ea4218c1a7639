"""Mirrored stylesheets, fonts and images."""

from fastapi import APIRouter, Request, Response

from pagequilt.blobs.compression import unpack
from pagequilt.engine.clipping.markup import relink_css
from pagequilt.records.assets import Asset, Look, Mirror, asset_key, look_id, mirror_id
from pagequilt.records.pages import PersonalPage
from pagequilt.records.sources import Source, source_id_of
from pagequilt.records.tracks import Track
from pagequilt.store import Store
from pagequilt_composer.clips.addresses import asset_url
from pagequilt_composer.clips.answers import answer
from pagequilt_composer.clips.waiting import wait_for
from pagequilt_composer.http.access import current_user, runtime_of
from pagequilt_composer.http.owned import OwnedSource, ShareKey, load_shared_page
from pagequilt_composer.http.problems import not_found

router = APIRouter()


@router.get("/v1/assets/{name}", response_class=Response)
async def get_asset(request: Request, name: str, key: ShareKey = None) -> Response:
    """A file by its content's name. A read-only link opens only those that its tiles show."""
    store = runtime_of(request).store
    if key is None:
        asset = await _owned(store, (await current_user(request)).id, name)
    else:
        asset = await _shown_on(store, await load_shared_page(store, key), name)
    return await _file(request, asset, key, is_final=True)


@router.get("/v1/sources/{source_id}/images/{image}", response_class=Response)
async def get_image(request: Request, source: OwnedSource, image: str) -> Response:
    """An image that a clip named before it was mirrored. The answer waits for it."""
    store = runtime_of(request).store
    is_key = len(image) == 32 and image.isalnum()
    mirror = await wait_for(store, Mirror, mirror_id(source.id, image)) if is_key else None
    asset = await _owned(store, source.owner_id, mirror.asset) if mirror and mirror.asset else None
    return await _file(request, asset, None, is_final=False)


async def _owned(store: Store, owner_id: str, name: str) -> Asset | None:
    async for claim in store.scan(Asset, {"owner_id": owner_id, "name": name}, batch=10):
        if await store.get(Source, claim.source_id):  # a claim outlives its source for a while
            return claim
    return None


async def _shown_on(store: Store, page: PersonalPage, name: str) -> Asset | None:
    async for claim in store.scan(Asset, {"owner_id": page.owner_id, "name": name}):
        ids = [
            t.component_id for t in page.tiles if source_id_of(t.component_id) == claim.source_id
        ]
        if ids and (track := await store.get(Track, claim.source_id)):
            clips = {id: track.components[id].clip for id in ids if id in track.components}
            looks = await store.get_many(Look, [look_id(id, c) for id, c in clips.items() if c])
            if any(name in look.assets for look in looks.values()):
                return claim
    return None


async def _file(
    request: Request, asset: Asset | None, key: str | None, *, is_final: bool
) -> Response:
    packed = await runtime_of(request).store.get_blob(asset_key(asset.name)) if asset else None
    if asset is None or packed is None:
        raise not_found("asset")
    content = unpack(packed)
    if asset.media_type == "text/css":
        css = relink_css(content.decode(), lambda url: asset_url(url.removeprefix("asset:"), key))
        content = css.encode()
    return await answer(request, content, asset.media_type, is_final=is_final)
