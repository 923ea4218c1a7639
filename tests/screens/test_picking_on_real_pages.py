"""The picker among overlays and stretched links, its search, and its bookmarklet."""

import pytest
from playwright.async_api import expect

from tests.screens.pages import centre_of, click_in_picker, clip_in, followed_town, town_page

SHEET = "position: fixed; inset: 0; z-index: 9; background: #0008"
COVERS = {
    "a cookie wall": f"""<style>main {{ pointer-events: none }}</style><div style="{SHEET}"></div>
        <div style="position: fixed; inset: 5% 20% 50%; z-index: 10; background: #fff">
        We use cookies <button>Accept</button></div>""",
    "a newsletter box": f'<div style="{SHEET}"><p role=dialog>Join our newsletter</p></div>',
    "a stretched link": """<style>main { position: relative }
        li a::after { content: ""; position: absolute; inset: 0 }</style>""",
    "an empty link": '<a href=/ad style="position: absolute; inset: 0"></a>',
}


async def open_picker(tab, quilt, site, html):
    await tab.goto(f"/#/sources/{await quilt.add_source(site.publish(html))}/pick")
    return clip_in(tab.locator(".preview"))


@pytest.mark.parametrize("cover", COVERS)
async def test_click_reaches_what_is_under_a_cover(tab, quilt, site, cover):
    html = town_page().replace("</main>", f"</main>{COVERS[cover]}")
    preview = await open_picker(tab, quilt, site, html)
    await click_in_picker(tab, "Today in the valley")
    await expect(preview).to_contain_text("Sunny")
    await expect(preview).not_to_contain_text("Harbour")

    if cover == "a cookie wall":
        await tab.get_by_label("Show the page's pop-ups").check()
        await tab.mouse.click(
            *await centre_of(clip_in(tab.locator(".stage")).get_by_text("We use"))
        )
        await expect(preview).to_contain_text("We use cookies")


async def test_search_takes_each_place_in_turn(tab, quilt, site):
    preview = await open_picker(tab, quilt, site, town_page(["Rovers <b>win</b> the cup"]))
    await tab.get_by_role("searchbox").press_sequentially("rovers")
    await expect(tab.locator(".finder")).to_have_text("1 of 2")
    await expect(preview).to_have_text("Rovers win the cup")
    await tab.keyboard.press("Enter")
    await expect(preview).to_have_text("Rovers draw again at home")
    await tab.get_by_role("searchbox").fill("win the (")
    await expect(tab.locator(".finder")).to_have_text("Not found")


async def test_ticked_and_clicked_are_added_and_a_present_tile_stays(tab, quilt, site):
    source, page = await followed_town(quilt, site)
    path, (_, weather, sport) = f"/v1/pages/{page['id']}", page["components"]
    await quilt.call("PATCH", path, {"tiles": [{"component_id": sport, "width": 3, "height": 5}]})

    async def check_again(forecast):
        site.publish(town_page(forecast=forecast))
        await quilt.refresh(source)

    await check_again("Fog")
    await tab.goto(f"/#/sources/{source}/pick?page={page['id']}")
    await tab.get_by_label("Tick Sport").check()
    await check_again("Rain")  # while the picker shows the earlier snapshot
    await click_in_picker(tab, "Today in the valley")
    await expect(tab.get_by_text("Adds 2 blocks: Sport, Weather.")).to_be_visible()
    await tab.get_by_role("button", name="Add to page").click()

    await expect(tab.locator(".tile h2")).to_have_text(["Sport", "Weather"])
    kept, added = (await quilt.get(path))["tiles"]
    assert (kept["width"], kept["height"], added["component_id"]) == (3, 5, weather)


async def test_bookmarklet_opens_the_picker_but_another_sites_link_only_asks(tab, quilt, site):
    script = await tab.get_by_role("link", name="Add to pagequilt").get_attribute("href")
    url = site.publish(town_page())
    await tab.goto(f"/#/add?url={url}&key=guessed")
    await expect(tab.get_by_label("Address of a web page")).to_have_value(url)
    await tab.goto(url)
    assert (await quilt.get("/v1/sources"))["items"] == []

    await tab.get_by_text("Sunny").select_text()
    async with tab.context.expect_page() as opened:
        await tab.evaluate(script.removeprefix("javascript:"))
    await expect(clip_in((await opened.value).locator(".preview"))).to_have_text("Sunny")


async def test_second_click_takes_a_part_and_a_tick_keeps_the_clicked_block(tab, quilt, site):
    preview = await open_picker(tab, quilt, site, town_page())
    await click_in_picker(tab, "Sunny")
    await expect(preview).to_contain_text("Weather")
    await click_in_picker(tab, "Sunny")
    await expect(preview).to_have_text("Sunny")

    await click_in_picker(tab, "Rovers draw")
    await tab.get_by_label("Tick Weather").check()
    await expect(tab.get_by_text("Adds 2 blocks: Sport, Weather.")).to_be_visible()


@pytest.mark.long
async def test_search_reaches_the_far_end_of_a_huge_page(tab, quilt, site):
    box = f"<section>{'<p>A line of a very long page.</p>' * 20}</section>"
    await open_picker(tab, quilt, site, town_page() + box * 2000 + f"<div>Needle</div>{box * 50}")
    await tab.get_by_role("searchbox").fill("needle")
    await expect(tab.frame_locator(".stage iframe").locator("[data-pq-huge]")).to_be_attached()
    await expect(tab.locator(".outline.chosen")).to_be_in_viewport()
