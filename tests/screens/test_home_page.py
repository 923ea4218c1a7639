"""What makes a personal page a home page: notes, search, packing and installing."""

from itertools import product
from random import Random

from playwright.async_api import expect

from tests.screens.pages import followed_town, tile


async def test_notes_and_links_are_written_moved_and_searched(tab, quilt, site):
    _, page = await followed_town(quilt, site)
    await tab.goto(page["url"])
    await tab.get_by_label("Add a note").click()
    await tab.get_by_label("Text", exact=True).fill(
        "Meet at the Café\n<b>at six</b> https://example.org"
    )
    await tab.get_by_role("button", name="Save").click()
    await expect(tile(tab, "Note").get_by_role("link")).to_have_text("https://example.org")
    await expect(tile(tab, "Note")).to_contain_text("<b>at six</b>")
    await tab.get_by_label("Add links").click()
    await tab.get_by_role("textbox", name="Links").fill(
        "Tide tables example.org/tides\nexample.com\nexample.net - Mail\n[Docs](https://example.org)"
    )
    await tab.get_by_role("button", name="Save").click()
    names = ["Tide tables", "example.com", "Mail", "Docs"]
    await expect(tile(tab, "Links").locator("bdi")).to_have_text(names)

    await tab.get_by_label("Move Links").press("ArrowLeft")
    await tab.get_by_label("Move Links").press("ArrowLeft")
    titles, shown = ["Top stories", "Weather", "Links", "Sport", "Note"], tab.locator("h2:visible")
    await expect(shown).to_have_text(titles)

    await tab.keyboard.press("/")
    await tab.keyboard.type("cafe")
    await expect(shown).to_have_text(["Note"])
    await tab.get_by_role("searchbox").fill("tram line")
    await expect(shown).to_have_text(["Top stories"])
    await tab.keyboard.press("Escape")
    await expect(shown).to_have_text(titles)


async def test_a_tile_grows_into_the_hole_below_it(tab, quilt):
    page = await quilt.post("/v1/pages", {})
    for title, width, height in [("Short", 1, 1), ("Tall", 3, 2), ("Wide", 4, 1)]:
        note = {"title": title, "width": width, "height": height}
        await quilt.post(f"/v1/pages/{page['id']}/notes", note)
    await tab.goto(page["url"])
    await expect(tab.get_by_role("navigation")).to_be_visible()
    short, tall = [await tile(tab, title).bounding_box() for title in ("Short", "Tall")]
    assert short["height"] == tall["height"]


async def test_packed_tiles_never_overlap_or_lose_rows_or_leave_a_hole(tab):
    random = Random(15)
    pages = [
        [{"width": random.choice([1, 1, 2]), "height": random.randint(1, 3)} for _ in range(12)]
        for _ in range(200)
    ]
    script = """async pages => {
        const { pack } = await import("/static/page/packing.js");
        return pages.map(sizes => pack(sizes, 4))
    }"""
    with_holes = 0
    for sizes, areas in zip(pages, await tab.evaluate(script, pages), strict=True):
        cells = [
            (area["x"] + x, area["y"] + y)
            for area in areas
            for x, y in product(range(area["width"]), range(area["height"]))
        ]
        assert len(cells) == len({*cells})
        assert all(0 <= x < 4 and y >= 0 for x, y in cells)
        assert all(0 <= a["height"] - s["height"] <= 2 for s, a in zip(sizes, areas, strict=True))
        with_holes += any(y and (x, y - 1) not in cells for x, y in cells)
    assert with_holes == 0


async def test_deleting_a_page_opens_another_in_every_tab(tab, quilt):
    kept, first, second = [await quilt.post("/v1/pages", {"title": title}) for title in "ABC"]
    await tab.goto(first["url"])
    await tab.get_by_role("button", name="Settings").click()
    await tab.get_by_role("button", name="Delete").click()
    await tab.get_by_role("dialog", name="Delete").get_by_role("button", name="Delete").click()
    await expect(tab.locator("h1")).to_have_text(kept["title"])

    await tab.goto(second["url"])
    await expect(tab.get_by_role("navigation")).to_be_visible()
    await quilt.call("DELETE", f"/v1/pages/{second['id']}")
    await expect(tab.locator("h1")).to_have_text(kept["title"])


async def test_page_has_what_a_browser_needs_to_install_it(tab, quilt):
    answer = await tab.goto((await quilt.post("/v1/pages", {}))["url"])
    assert "manifest-src 'self'" in answer.headers["content-security-policy"]
    manifest = await quilt.get(await tab.locator("link[rel=manifest]").get_attribute("href"))
    assert (manifest["display"], manifest["start_url"]) == ("standalone", "/")
    for icon in manifest["icons"]:
        assert (await quilt.api.get(f"/static/{icon['src']}")).headers["content-type"] == icon[
            "type"
        ]
