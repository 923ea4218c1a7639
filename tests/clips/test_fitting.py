"""A block fits its tile, and stays readable there."""

import io

import pytest
from PIL import Image

from pagequilt.engine.clipping import clip
from pagequilt.engine.html.page import Page
from pagequilt_composer.clips.sizing import size_for
from tests.clips.showing import open_tile
from tests.support.site import document
from tests.support.waiting import eventually

TABLE = "<table>" + f"<tr>{'<td>Wednesday</td>' * 12}</tr>" * 3 + "</table>"
FIGURES = "<div class=row>" + "<div class=col><h3>Berths</h3><p>128</p></div>" * 4 + "</div>"
WIDE = {
    "table": f"<div style='overflow:auto'><table><tr>{'<td>Wednesday</td>' * 4}</table></div>",
    "figures": f"<div style='display:flex'>{'<p style=min-width:220px>Berths 128</p>' * 5}</div>",
    "drawing": "<svg width=1100 height=200><text x=1000 y=99 font-size=30>End</text></svg>",
    "heading": f"<h2 style='overflow:hidden;white-space:nowrap'>{'Spring tides ' * 6}</h2>",
    "code": f"<pre>{'tidewatch --all ' * 12}</pre>",
}
HERO = "<section style='position:relative;color:white'>{}<div id=b>Storm warning</div></section>"
BACKDROPS = {
    "sibling": (HERO.format("<div class='over all'></div>"), (0, 0, 128)),
    "inline": (
        HERO.format("<div style='position:absolute;inset:0;background:navy'></div>"),
        (0, 0, 128),
    ),
    "pseudo-element": (f"<div class=tinted>{HERO.format('')}</div>", (0, 0, 128)),
    "picture": (HERO.format("<img class='over all bg' src=/sky.png>"), (0, 128, 0)),
    "video": (HERO.format("<video class='over all'></video>"), (0x23, 0x27, 0x2E)),
    "a mere badge": ("<div><div class=over></div><div id=b>Calm</div></div>", (255, 255, 255)),
}
SHEET = """<style>.over { position: absolute; background: navy; width: 9px; height: 9px }
.all { top: 0; left: 0; width: 100%; height: 100% }
.tinted::before { content: ""; position: absolute; inset: 0; background: navy }</style>"""
RIGHTMOST = """block => Math.max(...[...block.querySelectorAll("td,p,text,pre,h2")].map(each => {
    const range = document.createRange();
    range.selectNodeContents(each);
    return range.getBoundingClientRect().right / innerWidth;
}))"""


async def tile_of(tab, user, site, html):
    site.publish(html)
    component = await user.pin(await user.add_source(site.url), "#b")
    return await open_tile(tab, user, component, width=1, height=2)


async def test_wide_blocks_are_shown_whole_in_a_narrow_tile(tab, reader, site):
    for kind, block in WIDE.items():
        site.publish(document(f"<div id=b>{block}</div>"), f"/{kind}")
        component = await reader.pin(await reader.add_source(site.url + kind), "#b")
        frame = await open_tile(tab, reader, component, width=1)
        await tab.wait_for_load_state()
        assert 0.3 < await frame.locator("#b").evaluate(RIGHTMOST) <= 1, kind


async def test_a_narrowed_chart_loses_height_too(tab, reader, site):
    chart = "<div style='height:400px'><svg width=1000 height=400><g></g></svg></div>"
    frame = await tile_of(tab, reader, site, document(f"<div id=b><h3>Tides</h3>{chart}</div>"))
    await frame.locator("div[data-pq-scaled]").wait_for()
    box = await frame.locator("#b > div").bounding_box()
    assert box["width"] / box["height"] == pytest.approx(2.5, rel=0.1)


async def test_a_block_that_nearly_fits_is_shown_from_top_to_bottom(tab, reader, site):
    block = """<div id=b><i style='position:absolute;top:-30px'>New</i>
    <h2 style='margin:200px 0 0;height:270px'>Tides</h2></div>"""
    frame = await tile_of(tab, reader, site, document(block))
    await frame.locator("html[style*='zoom: 0.']").wait_for()
    assert await frame.locator("i").evaluate("i => i.getBoundingClientRect().top") >= 0
    assert await frame.locator("h2").evaluate(
        "h => h.getBoundingClientRect().bottom <= innerHeight"
    )


async def test_parts_pinned_to_the_page_are_stacked(tab, reader, site):
    parts = (f"<p style='position:absolute;top:0;{side}:0'>Menu</p>" for side in ("left", "right"))
    frame = await tile_of(tab, reader, site, document(f"<div id=b>{''.join(parts)}</div>"))
    await frame.locator("[data-pq-stacked]").first.wait_for()
    first, second = [await each.bounding_box() for each in await frame.locator("p").all()]
    assert second["y"] >= first["y"] + first["height"]


async def test_a_column_too_narrow_for_a_word_gets_a_line_of_its_own(tab, reader, site):
    block = """<div id=b style=display:flex><h3 style='flex:1;overflow-wrap:anywhere'>Harbourmaster
    </h3><p style='flex:none;width:85%'>£40,000</p></div>"""
    frame = await tile_of(tab, reader, site, document(block))
    await frame.locator("[data-pq-wrapped=columns]").wait_for()
    assert (await frame.locator("h3").bounding_box())["height"] < 35


async def test_text_keeps_what_lay_behind_it(tab, reader, site, png):
    site.publish(png(40, "green"), "/sky.png", content_type="image/png")
    for number, (kind, (body, colour)) in enumerate(BACKDROPS.items()):
        site.publish(document(body, "Sea", SHEET), f"/{number}")
        component = await reader.pin(await reader.add_source(f"{site.url}{number}"), "#b")
        frame = await open_tile(tab, reader, component)
        await tab.wait_for_load_state()
        shot = Image.open(io.BytesIO(await frame.locator("#b").screenshot())).convert("RGB")
        assert shot.getpixel((shot.width - 2, 2)) == colour, kind


async def test_a_clip_is_not_judged_before_its_style_has_come(tab, reader, site):
    body, colour = BACKDROPS["pseudo-element"]

    async def once_the_clip_is_there(route):
        await tab.frame_locator("iframe").locator("#b").wait_for(state="attached")
        await route.continue_()

    async def once_the_script_has_run(route):
        await tab.locator(".tile[style*='--area']").wait_for()
        await route.continue_()

    await tab.route("**/fitting.js*", once_the_clip_is_there)
    await tab.route("**/v1/assets/*", once_the_script_has_run)

    frame = await tile_of(tab, reader, site, document(body, "Sea", SHEET))

    shot = Image.open(io.BytesIO(await frame.locator("#b").screenshot())).convert("RGB")
    assert shot.getpixel((shot.width - 2, 2)) == colour


async def test_a_sidebar_does_not_become_the_drawer_that_a_phone_gets(tab, reader, site):
    sheet = """<style>@media (max-width: 70em) {
        nav ul { position: absolute; height: 100%; overflow: hidden } a { transform: scale(0) }
    }</style>"""
    body = "<nav id=b><ul><li><a href=/tides>Tides</a></ul></nav>"

    frame = await tile_of(tab, reader, site, document(body, "Sea", sheet))

    await frame.get_by_text("Tides").click(trial=True, timeout=10_000)


async def test_tabs_of_css_work_and_what_the_page_hid_stays_hidden(tab, reader, site):
    sheet = """<style>p, [for=gone] { display: none } :checked + label + p { display: block }
    body:has(h1) i, #logo + div b { display: none } b { display: block }</style>"""
    body = """<h1 id=logo>Sea</h1><div id=b><label for=gone>Menu</label><i>Old</i><b>First</b>
    <input type=radio name=t id=one checked><label for=one>Today</label><p>Calm</p>
    <input type=radio name=t id=two><label for=two>Monday</label><p>Rough</p></div>"""
    frame = await tile_of(tab, reader, site, document(body, "Sea", sheet))

    async def is_chosen():  # a frame that has yet to be painted may not get the click
        await frame.get_by_text("Monday").click()
        return await frame.locator("#two").is_checked()

    await eventually(is_chosen, "the second tab")

    assert (await frame.locator("#b").inner_text()).split() == ["Today", "Monday", "Rough"]


async def test_a_box_whose_words_give_way_to_a_picture_stays(tab, reader, site):
    sheet = "<style>#stars { text-indent: -9999px; background: gold }</style>"
    body = "<div id=b>Kettle<div id=stars>Rated four</div></div>"

    frame = await tile_of(tab, reader, site, document(body, "Sea", sheet))

    assert await frame.locator("#stars").is_visible()
    assert await frame.locator("#stars").evaluate("s => getComputedStyle(s).textIndent") != "0px"


async def test_a_bar_and_a_scripted_link_keep_their_looks(tab, reader, site):
    site.publish(
        document(
            """<style>a:link, [name=go] { color: teal }</style><div id=b><input type=submit name=go>
            <a href="javascript:go()">Go</a>
            <p id=bar style="height:9px;background:navy"><i style=display:none>75%</i></div>"""
        )
    )
    component = await reader.pin(await reader.add_source(site.url, render="always"), "#b")

    frame = await open_tile(tab, reader, component)

    assert await frame.locator("#bar").is_visible()
    for each in (frame.locator("a"), frame.locator("input")):
        assert await each.evaluate("each => getComputedStyle(each).color") == "rgb(0, 128, 128)"
    assert await reader.text_of(component) == "Go"


@pytest.mark.parametrize(
    "sheet",
    [
        "@layer base, theme; @import url(a.css) layer(theme); @layer base { %s }",
        "@import url(a.css) layer(theme); @layer theme.inner { %s }",
        "@layer base; @import url(a.css) layer; @layer base { %s }",
    ],
)
async def test_layers_and_imports_cascade_as_on_the_site(tab, reader, site, sheet):
    site.publish("p { color: green } i { display: inline }", "/a.css", content_type="text/css")
    losing = "#b { color: red } #b i { display: none }"
    page = document("<p id=b>Tide <i>rising</i></p>", "Sea", f"<style>{sheet % losing}</style>")

    frame = await tile_of(tab, reader, site, page)

    assert await frame.locator("#b").evaluate("b => getComputedStyle(b).color") == "rgb(0, 128, 0)"
    assert await frame.locator("#b").inner_text() == "Tide rising"


@pytest.mark.parametrize(
    ("block", "size"),
    [
        ("<b>£9.99</b>", (1, 1)),
        ("<ul>" + "<li><a href=/a>Harbour reopens after storm</a>" * 6 + "</ul>", (1, 2)),
        (f"<p>{'The tide turns twice a day. ' * 80}</p>", (2, 3)),
        ("<svg width=640 height=220></svg>", (2, 2)),
        ("<svg width=1200 height=220></svg>", (3, 2)),
        ("<svg width=370 height=220><text>May</text></svg>", (2, 2)),
        ("<h3>Tides</h3><svg width=370 height=240><text>May</text></svg>", (2, 3)),
        (f"<ol class=breadcrumb>{'<li>Books' * 4}</ol>", (1, 1)),
        (TABLE, (4, 2)),
        (f"<div>{'<p class=col-md-4>Tides</p>' * 3}</div>", (3, 1)),
        (f"<div>{'<div class=col-xl-4><p>Tides<p>4 m</div>' * 3}</div>", (4, 2)),
        ("<table><tr><td>Lighthouse<td>1,480 m<td>60%</table>", (1, 1)),
        ("<table><tr><td>Lighthouse<td>1,480 m<td>60%<progress></progress></table>", (2, 1)),
        (FIGURES, (3, 1)),
    ],
)
def test_a_block_asks_for_the_room_that_it_needs(block, size):
    page = Page(f"<div id=b>{block}</div>")

    assert size_for(clip(page, page.select("#b")).html) == size


async def test_only_a_new_tile_without_a_size_is_given_one(reader, site):
    component = await reader.pin(await reader.add_source(site.publish(document(TABLE))), "table")
    page = await reader.post("/v1/pages", {"components": [component]})
    tiles = f"/v1/pages/{page['id']}/tiles"
    assert page["tiles"][0]["width"] == 4

    await reader.call("PATCH", f"{tiles}/{component}", {"width": 1})

    assert (await reader.post(tiles, {"component_id": component}))["tiles"][0]["width"] == 1
