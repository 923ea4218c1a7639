from pagequilt.engine.clipping import Markup
from pagequilt_composer.clips import tiles
from pagequilt_composer.clips.answers import SANDBOX
from tests.support.site import document

LOOKS = """block => [block, ...block.querySelectorAll('[data-is]')].map(each => {
    const style = getComputedStyle(each);
    return [each.dataset.is, each.checkVisibility(), each.naturalWidth, style.color,
        style.backgroundColor, style.fontFamily, style.fontSize, style.letterSpacing,
        getComputedStyle(each, '::before').content];
})"""
SHEET = """
@import "theme.css";
html { font-size: 20px }
body.night main { font-family: monospace; color: var(--ink); background: #123 }
aside { float: right; width: 140px; margin-left: 900px; position: absolute; letter-spacing: 1px }
aside { & h2 { font-size: 1.5rem; @media (width >= 700px) { color: gold } } }
@media (max-width: 700px) { aside, .wide { display: none } }
@media (min-width: 701px) { .narrow { display: none } }
h1 + aside li:nth-child(2)::before { content: "second" }
.gone { display: none }
form > b { color: pink }
"""
BLOCK = """<main><h1>Harbour</h1><aside id=b><h2 data-is=title>Ferries</h2>
<ul><script></script><li data-is=item>Anna</ul><form><b data-is=bold>Book</b></form>
<p data-is=gone class=gone>Gone<p data-is=wide class=wide>Wide<p data-is=narrow class=narrow>Narrow
<p data-is=outside><img data-is=image src=a.png> <a data-is=link href="/more">More</a></p>
<x-price><template shadowrootmode=open><style>:host{display:block} p{color:lime}</style>
<p>€<slot></slot></p></template>9</x-price></aside></main>"""


async def open_tile(tab, reader, site, selector="#b"):
    component = await reader.pin(await reader.add_source(site.url), selector)
    page = await reader.post("/v1/pages", {"title": "Mine", "components": [component]})
    await tab.goto(f"{reader.url}/p/{page['id']}")
    await tab.frame_locator("iframe").locator("[data-pq=clip]").wait_for()
    await tab.frames[1].wait_for_load_state()
    return component, tab.frames[1]


def publish_styled_site(site, png):
    site.publish(SHEET, "/site.css", content_type="text/css")
    site.publish(":root { --ink: rgb(1, 200, 3) }", "/theme.css", content_type="text/css")
    site.publish(png(33), "/a.png", content_type="image/png")
    site.publish(document("More"), "/more")
    site.publish(f"<!doctype html><link rel=stylesheet href=site.css><body class=night>{BLOCK}")


async def test_a_tile_looks_as_the_block_did_and_fills_its_frame(tab, reader, site, png):
    publish_styled_site(site, png)
    await tab.goto(site.url)
    original = await tab.locator("#b").evaluate(LOOKS)

    _, frame = await open_tile(tab, reader, site)

    await frame.locator("img").evaluate("image => image.decode()")
    assert await frame.locator("#b").evaluate(LOOKS) == original
    shadow_colour = await frame.locator("x-price p").evaluate("p => getComputedStyle(p).color")
    assert shadow_colour == "rgb(0, 255, 0)"
    room = await frame.locator("#b").evaluate(
        "b => [b.getBoundingClientRect().left, innerWidth - b.getBoundingClientRect().right]"
    )
    assert room == [12, 12]

    site.requests.clear()
    await tab.reload()
    await tab.frame_locator("iframe").locator("img").evaluate("image => image.decode()")
    assert site.requests == []
    async with tab.context.expect_page() as opened:
        await tab.frame_locator("iframe").get_by_text("More").click()
    new_tab = await opened.value
    await new_tab.wait_for_url(f"{site.url}more")
    assert await new_tab.evaluate("opener") is None
    assert "referer" not in site.requests_for("/more")[0].headers


async def test_the_reading_style_takes_the_theme_and_still_hides(tab, reader, site, png):
    publish_styled_site(site, png)
    component = await reader.pin(await reader.add_source(site.url), "#b")
    url = (await reader.component(component))["tile_url"].partition("?")[0]

    colours = []
    for theme in ("light", "dark"):
        await tab.goto(f"{reader.url}{url}?style=reading&theme={theme}")
        colours.append(await tab.locator("h2").evaluate("h => getComputedStyle(h).color"))
        text = await tab.locator("#b").inner_text()
        assert ("Wide" in text, "Gone" in text, "Narrow" in text) == (True, False, False)

    assert colours == ["rgb(31, 35, 40)", "rgb(227, 229, 232)"]


def hostile(outside):
    run = f"top.document.title='taken';fetch('{outside}ran')"
    return f"""<div id=b data-pq=clip style="position:fixed;inset:0;z-index:99999">Hostile block
    <script>{run}</script><img src=x onerror="{run}">
    <svg onload="{run}"><script>{run}</script></svg>
    <meta http-equiv=refresh content="0;url={outside}refresh"><base target=_top>
    <link rel=prefetch href="{outside}prefetch"><iframe src="{outside}frame"></iframe>
    <object data="{outside}object"></object><video autoplay src="{outside}video"></video>
    <style>@import "{outside}sheet"; p {{ --u: "{outside}var"; background: image-set(var(--u) 1x) }}
    b {{ background: url({outside}background) }}</style><p><b>Styled</b></p>
    <div style="position:fixed;inset:-999px;z-index:99999;background:red"></div>
    <a id=script href="javascript:{run}">Script</a>
    <form action="{outside}form" target=_top><button id=send formaction="{outside}f">Send</button>
    </form><img src=/drawing.svg></div>"""


def browser_requests(site):
    """What was asked of the hostile page's addresses by anyone but the fetcher."""
    return [
        request.path
        for request in site.requests
        if "/outside/" in request.path and "pagequilt" not in request.headers["user-agent"]
    ]


async def assert_harmless(tab, frame, site):
    address = tab.url
    for control in ("#script", "#send"):
        await frame.locator(control).dispatch_event("click")
    # Time for a request to arrive. Playwright's wait for an idle network does not always end.
    await tab.wait_for_timeout(500)

    assert (tab.url, await tab.title(), len(tab.context.pages)) == (address, "Mine", 1)
    assert await frame.locator("#b").count() == 1
    assert browser_requests(site) == []
    await tab.get_by_role("heading", name="Mine").click()  # fails if anything lies over it


async def test_a_hostile_page_can_do_nothing(tab, reader, site, assets_of):
    site.publish(
        '<svg xmlns="http://www.w3.org/2000/svg"><script>document.title="ran"</script></svg>',
        "/drawing.svg",
        content_type="image/svg+xml",
    )
    site.publish(document(hostile(site.url + "outside/")))

    component, frame = await open_tile(tab, reader, site)

    await assert_harmless(tab, frame, site)
    drawing = await reader.api.get((await assets_of(component))[-1])
    assert drawing.headers["content-disposition"] == "attachment"
    assert drawing.headers["content-security-policy"].endswith("; sandbox")

    # The API's HTML has no frame or policy around it.
    html = (await reader.component(component))["html"]
    await tab.goto(site.publish(document(f"<h1>Mine</h1>{html}", title="Mine"), "/holder"))
    await tab.get_by_text("Script").click()
    await tab.get_by_text("Send").click()
    await tab.get_by_role("heading", name="Mine").click()
    assert await tab.title() == "Mine"
    assert browser_requests(site) == []


async def test_the_frame_and_its_policy_hold_without_the_sanitiser(tab, reader, site, monkeypatch):
    site.publish(document("<p id=b>Harmless"))
    unsanitised = Markup(hostile(site.url + "outside/"))
    document_of = tiles.document_of
    monkeypatch.setattr(
        tiles, "document_of", lambda source, _, *rest: document_of(source, unsanitised, *rest)
    )

    _, frame = await open_tile(tab, reader, site)

    await assert_harmless(tab, frame, site)


async def test_the_picker_maps_elements_to_selectors_and_back(tab, reader, site, png):
    publish_styled_site(site, png)
    source = await reader.add_source(site.url)
    offered = (await reader.get(f"/v1/sources/{source}/components"))["items"]
    page = await reader.post("/v1/pages", {"title": "Any page of ours", "components": []})
    await tab.goto(f"{reader.url}/p/{page['id']}")
    await tab.set_content(
        f'<iframe width=1280 sandbox="{SANDBOX}" src="/v1/sources/{source}/snapshot/page"></iframe>'
    )

    # As the page around the frame would, past a dropped <script> and a renamed <form>.
    found = await tab.evaluate(
        """offered => {
            const page = document.querySelector('iframe').contentDocument;
            const named = s => page.querySelector(`[data-pq-selector="${CSS.escape(s)}"]`);
            return {
                selectors: ['li', 'b'].map(tag => page.querySelector(tag).dataset.pqSelector),
                outlined: offered.map(each => named(each.selector) !== null),
                colour: getComputedStyle(page.querySelector('h1')).color,
                snapshot: page.documentElement.dataset.pqSnapshot,
            };
        }""",
        offered,
    )

    assert (found["colour"], found["snapshot"]) == ("rgb(1, 200, 3)", "1")
    assert set(found["outlined"]) == {True}
    pins = [await reader.pin(source, selector) for selector in found["selectors"]]
    assert [await reader.text_of(pin) for pin in pins] == ["Anna", "Book"]
    await tab.goto(f"{reader.url}/v1/sources/{source}/snapshot/preview?selector=aside p:has(img)")
    assert await tab.locator("img").evaluate("i => i.decode().then(() => i.naturalWidth)") == 33
