import pytest
from playwright.async_api import expect

from tests.screens.pages import click_in_picker, clip_in, followed_town, tile, town_page
from tests.support.site import document


async def open_picker(tab, url):
    await tab.get_by_label("Address of a web page").fill(url)
    await tab.keyboard.press("Enter")


async def test_first_tile_takes_one_paste_and_two_clicks(tab, site):
    if tab.context.browser.browser_type.name == "chromium":  # Firefox has a preference for it
        await tab.context.grant_permissions(["clipboard-write"])
    await expect(tab.get_by_label("Address of a web page")).to_be_focused()
    await tab.evaluate("url => navigator.clipboard.writeText(url)", site.publish(town_page()))

    await tab.keyboard.press("Control+V")
    await click_in_picker(tab, "Today in the valley")
    await expect(clip_in(tab.locator(".preview"))).to_contain_text("Sunny")
    await tab.get_by_role("button", name="Add to page").click()

    await expect(clip_in(tile(tab, "Weather"))).to_contain_text("Sunny")


async def test_keyboard_reaches_any_element(tab, site):
    await open_picker(tab, site.publish(town_page()))
    await click_in_picker(tab, "Sunny")
    preview = clip_in(tab.locator(".preview"))
    await tab.keyboard.press("ArrowUp")
    await expect(preview).to_contain_text("Rovers")
    for key in ("ArrowDown", "ArrowRight", "ArrowLeft", "ArrowDown", "ArrowDown"):
        await tab.keyboard.press(key)
    await expect(preview).to_have_text("Sunny")
    await tab.keyboard.press("Enter")
    await expect(clip_in(tab.locator(".tile"))).to_have_text("Sunny")


async def test_ticked_blocks_are_added_together_to_the_source_that_exists(tab, quilt, site):
    await quilt.add_source(site.publish(town_page()))
    await open_picker(tab, f" {site.url.removeprefix('http://')}")
    for name in ("Tick Sport", "Tick Top stories"):
        await tab.get_by_label(name, exact=True).check()
    await tab.get_by_role("button", name="Add to page").click()
    await expect(tab.locator(".tile h2")).to_have_text(["Sport", "Top stories"])
    assert len((await quilt.get("/v1/sources"))["items"]) == 1


@pytest.mark.parametrize(("typed", "cause"), [("{}a.pdf", "is damaged"), ("a b", "not a valid")])
async def test_page_that_cannot_be_fetched_says_why(tab, site, typed, cause):
    site.publish(b"%PDF-1.7", "/a.pdf", content_type="application/pdf")
    await open_picker(tab, typed.format(site.url))
    await expect(tab.get_by_role("alert").filter(has_text=cause)).to_be_visible()


async def test_missing_block_is_picked_again_or_confirmed(tab, quilt, site):
    source, page = await followed_town(quilt, site)
    await quilt.call("DELETE", f"/v1/components/{page['components'][2]}")
    await tab.goto(page["url"])
    weather = tab.locator(f"[id='{page['components'][1]}']")

    site.publish(town_page(forecast=None))
    await quilt.refresh(source)
    await expect(weather).to_contain_text("Missing")
    await expect(clip_in(weather)).to_contain_text("Sunny")
    await weather.get_by_role("link", name="Pick again").click()
    await click_in_picker(tab, "Rovers draw")
    await tab.get_by_role("button", name="Use this block").click()
    await expect(clip_in(weather)).to_contain_text("Rovers")

    # Two blocks now have an equal claim, so it takes a person to say which.
    twins = "".join(f"<div><h3>Sport</h3><p>{who} win away</p></div>" for who in ("Town", "City"))
    site.publish(document(twins))
    await quilt.refresh(source)
    await weather.get_by_role("button", name="Yes, use it").click()
    await expect(clip_in(weather)).to_contain_text("win away")
    await expect(weather).not_to_contain_text("Missing")


async def test_on_a_phone_a_sidebar_does_not_cover_the_block(tab, site):
    style = """<style>aside { float: left; width: 300px; height: 500px; position: relative }
        main { margin-left: 300px }
        @media (max-width: 900px) { aside { display: none; position: fixed } main { margin: 0 } }
        </style>"""
    page = document("<aside>Menu</aside><main><p>High tide at noon</p></main>", head=style)
    await tab.set_viewport_size({"width": 390, "height": 760})
    await open_picker(tab, site.publish(page))

    await click_in_picker(tab, "High tide")

    await expect(clip_in(tab.locator(".preview"))).to_have_text("High tide at noon")
