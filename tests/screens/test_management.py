"""The screens around the personal page."""

import threading

from playwright.async_api import expect

from tests.screens.pages import clip_in, downloaded, followed_town, tile, town_page
from tests.support.site import Answer, document


async def press(tab, name):
    """The button in the dialog on top, if one is open."""
    await tab.get_by_role("button", name=name, exact=True).last.click()


async def take_secret(tab):
    secret = await tab.get_by_label("Copy it now").input_value()
    await press(tab, "Done")
    return secret


async def test_invited_user_sets_a_password_and_signs_in_with_it(tab, new_tab):
    await tab.get_by_role("link", name="Admin").click()
    await press(tab, "Invite")
    await tab.get_by_label("Name").fill("reader")
    await press(tab, "Invite")
    link = await take_secret(tab)

    invited = await new_tab()
    await invited.goto(link)
    await invited.get_by_role("link", name="Set a password").click()
    await invited.get_by_label("New password").fill("a long enough one")
    await press(invited, "Set password")
    await expect(invited.get_by_text("The password is set.")).to_be_visible()
    await press(invited, "Sign out")

    await invited.get_by_label("Name").fill("reader")
    for password, sees in [("a guess", "is wrong"), ("a long enough one", "keep checking")]:
        await invited.get_by_label("Password").fill(password)
        await press(invited, "Sign in")
        await expect(invited.get_by_text(sees)).to_be_visible()
    await expect(invited.get_by_role("link", name="Admin")).to_have_count(0)

    latecomer = await new_tab()
    await latecomer.goto(link)
    await expect(latecomer.get_by_text("This link has been used")).to_be_visible()


async def test_editing_a_user_keeps_the_quotas_that_the_form_lacks(tab, quilt):
    user = await quilt.post("/v1/users", {"name": "reader", "quotas": {"crawls": 1, "pages": 2}})
    await tab.goto("/#/admin")
    await tab.get_by_role("listitem").filter(has_text="reader").get_by_text("Edit").click()
    await tab.get_by_label("Most pages").fill("")
    await tab.get_by_label("Most sources").fill("3")
    await press(tab, "Save")

    await expect(tab.get_by_role("dialog")).to_have_count(0)
    assert (await quilt.get(f"/v1/users/{user['id']}"))["quotas"] == {"crawls": 1, "sources": 3}


async def test_source_keeps_its_cookies_out_of_sight(tab, quilt, site):
    source, _ = await followed_town(quilt, site)
    await tab.goto(f"/#/sources/{source}")
    await press(tab, "Settings")
    await tab.get_by_label("Cookies").fill("visitor=very-secret")
    await tab.get_by_label("Least minutes").fill("30")
    await press(tab, "Save")
    await expect(tab.locator(".facts")).to_contain_text("visitor")
    await press(tab, "Check now")
    await expect(tab.get_by_text("Checked.")).to_be_visible()
    assert site.requests[-1].headers["cookie"] == "visitor=very-secret"
    assert (await quilt.source(source))["min_interval"] == 1800
    assert "very-secret" not in await tab.content()


async def test_history_shows_what_changed_and_an_alert_delivers_it(tab, quilt, site, other_site):
    source, page = await followed_town(quilt, site)
    await tab.goto(f"/#/components/{page['components'][1]}")
    await press(tab, "Alert me")
    await tab.get_by_label("Webhook address").fill(other_site.publish("", "/hook"))
    await tab.get_by_text("Conditions").click()
    await tab.get_by_label("new text contains").fill("snow")
    await press(tab, "Save")
    assert (await take_secret(tab)).startswith("whsec_")
    await press(tab, "Feed")
    assert (await quilt.api.get(await take_secret(tab))).is_success

    site.publish(town_page(forecast="Snow"))
    await quilt.refresh(source)
    await tab.reload()
    await expect(tab.locator(".diff del")).to_have_text("Sunny")
    await expect(tab.locator(".diff ins")).to_have_text("Snow")

    await tab.get_by_role("link", name="Alerts").click()
    await tab.get_by_role("link", name="Weather").click()
    await press(tab, "Send a test")
    await expect(tab.locator(".badge", has_text="delivered")).to_have_count(2)
    await press(tab, "Edit")
    await expect(tab.get_by_label("new text contains")).to_have_value("snow")
    await press(tab, "Save")
    await expect(tab.get_by_role("dialog")).to_have_count(0)


async def test_catalogue_entry_is_offered_and_followed(tab, site):
    await tab.get_by_role("navigation").get_by_role("link", name="Catalogue").click()
    await press(tab, "Offer a source")
    await tab.get_by_label("Address").fill(site.publish(town_page()))
    await tab.get_by_label("Name").fill("The Valley")
    await tab.get_by_label("Blocks").fill("#w")
    await press(tab, "Save")
    await press(tab, "Follow")
    await tab.get_by_role("button", name="Add to page").click()
    await expect(clip_in(tile(tab, "Weather"))).to_contain_text("Sunny")


async def test_crawl_is_started_watched_and_searched(tab, site):
    site.publish(document("<a href=/a>On</a> <a href=/b>On</a>", "Start"))
    for name in "ab":
        site.publish(document(f"<h1>Heading {name}</h1>", f"Page {name}"), f"/{name}")
    await tab.get_by_role("link", name="Crawls").click()
    await press(tab, "New crawl")
    await tab.get_by_label("Start at").fill(site.url)
    await tab.get_by_label("Read pages").select_option("static")
    await press(tab, "Start")
    await expect(tab.locator(".badge")).to_have_text("finished")
    await expect(tab.get_by_role("button", name="Follow")).to_have_count(3)

    await tab.get_by_label("Selector or expression").fill("h1")
    await press(tab, "Extract")
    await expect(tab.get_by_text("Heading b")).to_be_visible()
    async with tab.expect_popup() as report:
        await tab.get_by_role("link", name="Open the report").click()
    await expect((await report.value).get_by_role("heading", level=1)).to_be_visible()


async def test_set_up_is_exported_and_imported(tab, quilt, site, tmp_path):
    source, page = await followed_town(quilt, site)
    await tab.get_by_role("link", name="Account").click()
    (file := tmp_path / "export.json").write_text(await downloaded(tab, "Export"))
    await quilt.call("DELETE", f"/v1/pages/{page['id']}")
    await quilt.call("DELETE", f"/v1/sources/{source}")

    await press(tab, "Import")
    await tab.get_by_label("Exported file").set_input_files(file)
    await press(tab, "Import")
    await expect(tab.get_by_text("Added 1 source, 3 blocks and 1 page.")).to_be_visible()


async def test_a_source_that_is_not_read_yet_has_its_blocks_and_shows_them_once_it_is(
    tab, quilt, site
):
    may_answer = threading.Event()
    url = site.publish(lambda _: may_answer.wait(60) and Answer(town_page()))
    source = (await quilt.post("/v1/sources", {"url": url, "render": "never"}))["id"]
    await quilt.post(f"/v1/sources/{source}/components", {"selector": "#w"})
    assert (await quilt.source(source))["pinned"] == 1
    await tab.goto(f"/#/sources/{source}")
    await expect(tab.get_by_text("A block that has not been read yet")).to_be_visible()

    may_answer.set()

    await expect(tab.get_by_role("link", name="Weather")).to_be_visible()
