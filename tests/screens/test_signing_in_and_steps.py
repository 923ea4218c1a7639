import pytest
from playwright.async_api import expect

from tests.screens.pages import centre_of, clip_in, open_add_screen
from tests.signing_in.club import NAME, PASSWORD, Club
from tests.steps.shop import kettle_page
from tests.support.site import document

pytestmark = pytest.mark.settings(render_timeout=120)


def shown_in(tab):
    return tab.frame_locator(".stage iframe")


async def test_a_wrong_password_is_put_right_in_the_picker(tab, site):
    club = Club(site)
    await open_add_screen(tab)
    await tab.get_by_text("The page needs a sign-in").click()
    await tab.get_by_label("Address of a web page").fill(club.url)
    await tab.get_by_label("User name or e-mail").fill(NAME)
    await tab.get_by_label("Password").fill("a slip")
    await tab.get_by_role("button", name="Open").click()
    await expect(tab.get_by_text("The site refused the name or the password")).to_be_visible()

    await tab.get_by_role("button", name="Change the sign-in").click()
    await tab.get_by_label("User name or e-mail").fill(NAME)
    await tab.get_by_label("Password").fill(PASSWORD)
    await tab.get_by_role("button", name="Sign in", exact=True).click()
    await expect(shown_in(tab).get_by_text("You owe £12.50")).to_be_visible()

    await tab.get_by_role("button", name="Source settings").click()
    await tab.get_by_text("Sign-in: stored").click()
    await tab.get_by_label("Forget the stored sign-in").check()
    await tab.get_by_role("button", name="Save").click()
    await expect(tab.get_by_role("button", name="Sign in to the site")).to_be_visible()
    assert club.tries == ["a slip", PASSWORD]


async def test_using_the_page_records_steps(quilt, tab, site):
    async def use(element):
        await element.wait_for()
        await tab.mouse.click(*await centre_of(element))

    source = await quilt.add_source(site.publish(kettle_page()))
    await tab.goto(f"/#/sources/{source}/pick")
    await tab.get_by_role("link", name="Use the page").click()
    await tab.locator(".stage.ready").wait_for()
    await use(shown_in(tab).get_by_text("Delivery"))
    await tab.get_by_role("button", name="Click", exact=True).click()
    await expect(
        tab.get_by_text("Click “Delivery”", exact=True).and_(tab.locator("span"))
    ).to_be_visible()

    await tab.locator(".stage.ready").wait_for()
    await use(shown_in(tab).locator("input"))
    await tab.get_by_label("Text", exact=True).fill("EH1")
    await tab.get_by_label("Then press Enter").check()
    await tab.get_by_role("button", name="Type", exact=True).click()
    await expect(shown_in(tab).get_by_text("Small to EH1 costs £4")).to_be_visible()

    await tab.get_by_role("button", name="Remove step 1").click()
    await expect(tab.get_by_text("Step 1 (fill “Postcode”) was not taken")).to_be_visible()
    await tab.goto(f"/#/sources/{source}")
    await expect(tab.get_by_role("heading", name="Followed blocks")).to_be_visible()
    await tab.get_by_role("button", name="Remove step 1").click()
    await expect(tab.get_by_role("heading", name="Steps")).to_be_hidden()
    assert (await quilt.source(source))["steps"] == []


async def test_a_tab_that_a_tick_opens_shows_in_the_picker_and_its_tile(quilt, tab, site):
    tabs = """<div><input type=radio name=os id=a checked hidden>
        <input type=radio name=os id=b hidden>
        <label for=a>Linux</label> <label for=b>macOS</label>
        <div id=panels><p>Use apt</p><p>Use brew</p></div></div>
        <select><option selected>Small<option>Large</select>"""
    style = """<style>#panels p { display: none } #a:checked ~ #panels > :first-child,
        #b:checked ~ #panels > :last-child { display: block }</style>"""
    steps = [
        {"do": "click", "selector": "[for=b]"},
        {"do": "select", "selector": "select", "text": "Large"},
    ]
    source = await quilt.add_source(site.publish(document(tabs, "Install", style)), steps=steps)
    page = {"title": "Tools", "components": [await quilt.pin(source, "#panels")]}

    await tab.goto(f"/#/sources/{source}/pick")
    await expect(shown_in(tab).get_by_text("Use brew")).to_be_visible()
    await expect(shown_in(tab).locator("option:checked")).to_have_text("Large")
    await tab.goto((await quilt.post("/v1/pages", page))["url"])
    await expect(clip_in(tab.locator(".tile")).get_by_text("Use brew")).to_be_visible()


async def test_one_address_is_followed_with_and_without_steps(quilt, tab, site):
    url = site.publish(kettle_page())
    stepped = await quilt.add_source(url, steps=[{"do": "click", "selector": "#t2"}])
    await quilt.pin(stepped, "#panel")
    await open_add_screen(tab)
    await tab.get_by_label("Address of a web page").fill(url)
    await tab.get_by_role("button", name="Open").click()
    await expect(shown_in(tab).get_by_text("It boils")).to_be_visible()

    await tab.goto(f"/#/sources/{stepped}/pick?use=1")
    await tab.get_by_role("button", name="Use a separate source").click()
    await expect(tab.get_by_text("None yet.")).to_be_visible()
    sources = (await quilt.get("/v1/sources"))["items"]
    assert sorted(len(each["steps"]) for each in sources) == [0, 0, 1]
