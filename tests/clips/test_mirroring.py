import asyncio
import io
import re
import time
from dataclasses import replace

import httpx
import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen
from fontTools.ttLib import TTFont

from pagequilt.blobs.clips import clip_key
from pagequilt.records.assets import Asset, Look, LookRefresh, Mirror, Style
from pagequilt_fetcher.assets import styles
from pagequilt_fetcher.assets.files import MAX_FILE_BYTES
from pagequilt_fetcher.assets.jobs import trim_font
from pagequilt_fetcher.assets.looks import Looks
from pagequilt_fetcher.assets.retention import remove_unused
from tests.support.site import Answer, document
from tests.support.waiting import eventually

SHEET = '<link rel=stylesheet href="/site.css">'
DAY = 86400


def publish_news(site, png, text="Ferries run", image="/a.png", classes="news"):
    site.publish(".news{color:red}.late{color:blue}", "/site.css", content_type="text/css")
    site.publish(png(11), "/a.png", content_type="image/png")
    block = f'<div id=b class="{classes}"><h2>Harbour news</h2><img src="{image}"><p>{text}</div>'
    site.publish(document(block, head=SHEET))


async def pinned(reader, site, **fields):
    source = await reader.add_source(site.url, **fields)
    return source, await reader.pin(source, "#b")


def later(runtime, seconds):
    return replace(runtime, clock=lambda: time.time() + seconds)


async def test_an_image_that_wants_its_own_site_as_referer_is_mirrored(
    reader, site, png, assets_of
):
    def guarded(request):
        is_own = request.headers.get("referer", "").startswith(site.url)
        return Answer(png(7), content_type="image/png") if is_own else Answer(status=403)

    site.publish(guarded, "/news/today/a.png")
    site.publish(document('<p id=b>Look <img src="./a.png">'), "/news/today/")
    site.redirect("/", "/news/today/")
    _, component = await pinned(reader, site)

    [image] = await assets_of(component)
    assert (await reader.api.get(image)).content == png(7)
    assert f'src="{reader.url}{image}"' in (await reader.component(component))["html"]


async def test_cookies_reach_only_the_sources_own_assets(reader, site, other_site, png, assets_of):
    for each in (site, other_site):
        each.publish(png(5), "/a.png", content_type="image/png")
    site.publish(document(f'<p id=b>Mine <img src=/a.png><img src="{other_site.url}a.png">'), "/me")
    source = await reader.add_source(f"{site.url}me", cookies="session=1")

    await assets_of(await reader.pin(source, "#b"))

    assert site.requests_for("/a.png")[0].headers["cookie"] == "session=1"
    [outside] = other_site.requests_for("/a.png")
    assert "cookie" not in outside.headers
    assert outside.headers["referer"] == site.url


async def test_new_text_in_the_same_markup_keeps_its_copies_and_asks_for_no_font(
    reader, site, png, assets_of
):
    publish_news(site, png)
    source, component = await pinned(reader, site)
    first = await assets_of(component)
    site.requests.clear()

    publish_news(site, png, "Ferries are late", classes="news post-77")
    await reader.refresh(source)

    assert await assets_of(component) == first
    await eventually(lambda: site.requests_for("/a.png"), "the picture, as a user asked")
    assert [request.path for request in site.requests] == ["/", "/site.css", "/a.png"]


async def test_new_markup_gets_the_sheet_as_it_is_now_and_old_clips_keep_theirs(
    reader, site, png, assets_of
):
    publish_news(site, png)
    source, component = await pinned(reader, site)
    old_sheet, _ = await assets_of(component)
    old_url = (await reader.component(component))["tile_url"]

    publish_news(site, png, "Ferries are late", classes="news late")
    site.publish(".late{color:green}", "/site.css", content_type="text/css")
    await reader.refresh(source)

    new_sheet, _ = await assets_of(component)
    assert (await reader.api.get(new_sheet)).text == ".late{color:green}"
    assert old_sheet in (await reader.api.get(old_url)).text
    assert (await reader.api.get(old_sheet)).text == ".news{color:red}"


async def test_imports_are_followed_in_order_and_a_circle_ends(reader, site, assets_of):
    sheets = {
        "/site.css": '@import "css/a.css";@import "gone.css";p{top:3px}',
        "/css/a.css": '@import "b.css";p{top:2px}',
        "/css/b.css": '@import "/site.css";p:after{content:"é"}'.encode("latin-1"),
    }
    for path, css in sheets.items():
        site.publish(css, path, content_type="text/css; charset=iso-8859-1")
    site.publish(document("<p id=b>Text", head=SHEET))

    [sheet] = await assets_of((await pinned(reader, site))[1])

    assert (await reader.api.get(sheet)).text == 'p:after{content:"é"}\np{top:2px}\np{top:3px}'


@pytest.mark.parametrize("first", [Answer(status=503), Answer(b"old", content_type="image/png")])
@pytest.mark.settings(min_interval=3600)
async def test_an_image_that_failed_or_changed_in_place_is_fetched_again(
    reader, site, png, assets_of, first
):
    publish_news(site, png, image="/radar.png")
    site.publish(lambda _: first, "/radar.png")
    _, component = await pinned(reader, site)
    store = reader.runtime.store
    await eventually(lambda: store.get(LookRefresh, component))
    page = await reader.post("/v1/pages", {"title": "Mine", "components": [component]})

    async def frame_url():
        return re.findall(r'<iframe src="(.*?)"', (await reader.api.get(f"/p/{page['id']}")).text)

    old_url = await frame_url()
    site.publish(png(9), "/radar.png", content_type="image/png")
    await store.put_many(
        [mirror.but(fresh_until=0) for mirror in await store.find(Mirror)], overwrite=True
    )

    await Looks(later(reader.runtime, DAY), None, None, None).request_those_due()

    async def shows_the_new_one():
        return (await reader.api.get((await assets_of(component))[-1])).content == png(9)

    await eventually(shows_the_new_one)
    assert await frame_url() != old_url


@pytest.mark.settings(blocklist="127.0.0.2")
async def test_refused_oversized_and_wrong_files_are_left_out(
    reader, site, other_site, png, assets_of
):
    site.publish(png(3), "/ok.png", content_type="image/png")
    site.publish(bytes(MAX_FILE_BYTES + 1), "/huge.png", content_type="image/png")
    site.publish("<script>run()</script>", "/page.png")
    names = ("/ok.png", "/huge.png", "/page.png", "/gone.png", f"{other_site.url}a.png")
    site.publish(document("<p id=b>Five " + "".join(f'<img src="{n}">' for n in names)))

    [image] = await assets_of((await pinned(reader, site))[1])

    assert (await reader.api.get(image)).content == png(3)
    assert other_site.requests == []


async def test_unpinned_blocks_get_their_assets_only_when_somebody_looks(reader, site, png):
    publish_news(site, png, "Ferries run every hour from the north pier. " * 5)
    source = await reader.add_source(site.url)
    offered = (await reader.get(f"/v1/sources/{source}/components"))["items"]
    assert {request.path for request in site.requests} == {"/", "/robots.txt", "/site.css"}

    tile = await reader.api.get((await reader.component(offered[0]["id"]))["tile_url"])

    assert "/v1/assets/" in tile.text
    assert site.requests_for("/site.css")


def large_font():
    codes = [*range(32, 127), *range(0x4E00, 0x5A00)]
    names = [".notdef", *(f"g{code}" for code in codes)]
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((0, 500))
    pen.lineTo((500, 500))
    pen.closePath()
    font = FontBuilder(1000)
    font.setupGlyphOrder(names)
    font.setupCharacterMap({code: f"g{code}" for code in codes})
    font.setupGlyf(dict.fromkeys(names, pen.glyph()))
    font.setupHorizontalMetrics(dict.fromkeys(names, (500, 0)))
    font.setupHorizontalHeader()
    font.setupNameTable({"familyName": "Large"})
    font.setupPost()
    font.save(content := io.BytesIO())
    return content.getvalue()


async def test_a_large_font_is_shown_whole_until_it_is_cut_to_the_clip_and_its_icons(
    reader, site, assets_of, monkeypatch
):
    may_trim, trim = asyncio.Event(), styles.trimmed_font

    async def slowly(*arguments):
        await may_trim.wait()
        return await trim(*arguments)

    monkeypatch.setattr(styles, "trimmed_font", slowly)
    monkeypatch.setattr(styles, "TRIMMING_SECONDS", 0)
    site.publish(large_font(), "/large.ttf", content_type="font/ttf")
    css = r"@font-face{font-family:L;src:url(/large.ttf)}p{font-family:L}p:after{content:'\5900'}"
    site.publish(document("<p id=b>A 一", head=f"<style>{css}</style>"))
    _, component = await pinned(reader, site)

    async def characters():
        [sheet] = await assets_of(component)
        [url] = re.findall(r"/v1/assets/\w+", (await reader.api.get(sheet)).text)
        return set(TTFont(io.BytesIO((await reader.api.get(url)).content)).getBestCmap())

    async def is_trimmed():
        return 0x5901 not in await characters()

    assert not await is_trimmed()
    may_trim.set()
    await eventually(is_trimmed, "the trimmed font")
    assert {ord("A"), ord("z"), 0x4E00, 0x5900} <= await characters()


def test_a_font_keeps_an_outline_though_none_of_its_characters_is_used():
    assert TTFont(io.BytesIO(trim_font(large_font(), "é")))["glyf"][".notdef"].numberOfContours == 1


async def test_only_the_owner_and_a_link_to_the_tile_get_its_files(
    quilt, reader, site, png, assets_of
):
    site.publish(png(12), "/secret.png", content_type="image/png")
    publish_news(site, png, "Ferries run</div><div id=other>Private <img src=/secret.png>")
    source, component = await pinned(reader, site)
    unshared = (await assets_of(await reader.pin(source, "#other")))[-1]
    tile = (await reader.component(component))["tile_url"].partition("?")[0]
    shared = [tile, *await assets_of(component)]
    picker = [f"/v1/sources/{source}/snapshot/{each}" for each in ("page", "preview?selector=h2")]
    page = (await reader.post("/v1/pages", {"title": "Mine", "components": [component]}))["id"]
    link = await reader.post(f"/v1/pages/{page}/links", {})
    key = {"key": httpx.URL(link["url"]).params["key"]}

    async def statuses(client, urls, params=None):
        return {(await client.get(url, params=params)).status_code for url in urls}

    async with httpx.AsyncClient(base_url=quilt.url, trust_env=False) as stranger:
        assert await statuses(reader.api, [*shared, unshared, *picker]) == {200}
        assert await statuses(stranger, [*shared, *picker]) == {401}
        assert await statuses(quilt.api, [*shared, *picker]) == {404}
        assert await statuses(stranger, shared, key) == {200}
        assert await statuses(stranger, [unshared], key) == {404}
        assert await statuses(stranger, picker[:1], key) == {401}

        publish_news(site, png, "Ferries are late")
        await reader.refresh(source)
        assert await statuses(stranger, [tile], key) == {404}

        await reader.call("DELETE", f"/v1/pages/{page}/links/{link['id']}")
        assert await statuses(stranger, shared, key) == {404}


async def test_files_are_stored_once_and_go_with_their_last_use(reader, site, png, assets_of):
    publish_news(site, png)
    site.publish(document("<p id=b>Same picture <img src=/a.png>"), "/second")
    site.publish(png(13), "/new.png", content_type="image/png")
    source, component = await pinned(reader, site)
    sheet, shared_image = await assets_of(component)
    second = await reader.add_source(f"{site.url}second")
    assert await assets_of(await reader.pin(second, "#b")) == [shared_image]
    old_clip = (await reader.component(component))["tile_url"].partition("?")[0].rpartition("/")[2]
    publish_news(site, png, image="/new.png")
    await reader.refresh(source)
    _, new_image = await assets_of(component)
    store = reader.runtime.store

    async def stored_after_sweeps():
        for days in (30, 31):
            await remove_unused(later(reader.runtime, days * DAY))
        return {f"/v1/assets/{blob.key[6:]}" for blob in await store.list_blobs("asset/")}

    await reader.call("DELETE", f"/v1/sources/{second}")
    assert {sheet, shared_image, new_image} <= await stored_after_sweeps()

    await store.delete_blobs(clip_key(component, old_clip))
    stored = await stored_after_sweeps()
    assert {sheet, new_image} <= stored
    assert shared_image not in stored

    await reader.call("DELETE", f"/v1/sources/{source}")
    assert await stored_after_sweeps() == set()
    assert [await store.count(kind) for kind in (Asset, Look, Mirror, Style)] == [0, 0, 0, 0]


async def test_the_picker_says_why_it_cannot_show_something(reader, site, png):
    publish_news(site, png)
    source = await reader.add_source(site.url)
    unfetched = await reader.add_source(f"{site.url}absent")

    preview = await reader.api.get(f"/v1/sources/{source}/snapshot/preview?selector=nav")
    assert (preview.status_code, "matches nothing" in preview.text) == (422, True)
    page = await reader.api.get(f"/v1/sources/{unfetched}/snapshot/page")
    assert (page.status_code, "not been fetched" in page.text) == (409, True)
