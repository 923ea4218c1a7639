"""A small site for the screens to follow."""

from tests.support.site import document


def town_page(headlines=("Harbour reopens",), forecast="Sunny", weather_heading="Weather"):
    items = "".join(
        f'<li><a href="/news/{len(each)}">{each}</a></li>'
        for each in (*headlines, "Tram line approved", "Library open late")
    )
    weather = f"""<section id=w><h2>{weather_heading}</h2>
        <p>Today in the valley: <b>{forecast}</b></p></section>"""
    return document(
        f"""<main><section><h2>Top stories</h2><ul>{items}</ul></section>
        {weather if forecast else ""}
        <section><h2>Sport</h2><p>Rovers draw again at home</p></section></main>""",
        "The Valley",
        "<style>section { margin: 20px; padding: 10px; border: 1px solid }</style>",
    )


async def followed_town(quilt, site):
    """Its source, and a personal page with a tile for each section."""
    source = await quilt.add_source(site.publish(town_page()))
    pinned = [await quilt.pin(source, f"section:nth-child({n})") for n in (1, 2, 3)]
    tiles = [{"component_id": id, "width": 1, "height": 2} for id in pinned]
    return source, await quilt.post("/v1/pages", {"title": "Morning", "tiles": tiles})


def tile(tab, title):
    return tab.locator(".tile", has=tab.get_by_role("heading", name=title, exact=True))


def clip_in(tile):
    return tile.frame_locator("iframe").locator("body")


# In Firefox, Playwright has no box for an element in a frame.
_CENTRE = """element => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const frame = element.ownerDocument.defaultView.frameElement;
    const outer = frame?.getBoundingClientRect() ?? { x: 0, y: 0 };
    const scale = frame ? outer.width / frame.offsetWidth : 1;
    return [outer.x + (x + width / 2) * scale, outer.y + (y + height / 2) * scale];
}"""


async def centre_of(locator):
    return await locator.evaluate(_CENTRE)


async def click_in_picker(tab, text):
    await tab.locator(".outline.offered").first.wait_for()
    await tab.mouse.click(*await centre_of(tab.frame_locator(".stage iframe").get_by_text(text)))


def is_firefox(tab):
    return tab.context.browser.browser_type.name == "firefox"


async def downloaded(tab, link_name):
    """The text of the file that a click on this link saves."""
    async with tab.expect_download() as started:
        await tab.get_by_role("link", name=link_name).click()
    download = await started.value
    if is_firefox(tab):  # Playwright names a file there that Firefox has not written
        return await tab.evaluate("async url => (await fetch(url)).text()", download.url)
    return (await download.path()).read_text()


async def open_add_screen(tab):
    """Afresh, since the start screen has the same form, and what is typed into that is lost."""
    await tab.goto("/#/add")
    await tab.reload()
