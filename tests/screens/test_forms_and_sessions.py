"""Refusals speak in a form's own words, and signing in loses no work."""

from playwright.async_api import expect

from tests.screens.pages import town_page
from tests.screens.test_management import press


async def test_refusals_use_the_labels_and_units_of_their_form(tab, quilt, site):
    source = await quilt.add_source(site.publish(town_page()), cookies="visitor=1")
    await tab.goto(f"/#/sources/{source}")
    alert = tab.get_by_role("dialog").get_by_role("alert")

    await press(tab, "New page")
    await tab.get_by_label("Name", exact=True).fill("  ")
    await press(tab, "Create")
    await expect(alert).to_have_text("Name: This cannot be empty.")
    await press(tab, "Cancel")

    await press(tab, "Settings")
    least, most = "Least minutes between checks", "Most minutes between checks"
    for minutes, message in [
        (("600000", ""), f"{least}: This must be at most 525,600."),
        (("20", "10"), f"{least}: This cannot be more than “{most}”."),
    ]:
        await tab.get_by_label(least).fill(minutes[0])
        await tab.get_by_label(most).fill(minutes[1])
        await press(tab, "Save")
        await expect(alert).to_have_text(message)
    await expect(tab.get_by_label(least)).to_be_focused()

    kept = tab.get_by_text("Leave empty to keep them")
    await tab.get_by_label("Address", exact=True).fill(f"{site.url}/other")
    await expect(kept).to_be_visible()
    await tab.get_by_label("Address", exact=True).fill("http://127.0.0.1:1/")
    await expect(tab.get_by_text("The stored cookies will go")).to_be_visible()
    await expect(kept).to_be_hidden()


async def test_a_forgotten_password_and_an_ended_session(tab, quilt, invite, stranger):
    reader = await invite("reader")
    await reader.call("PUT", "/v1/me/password", {"password": "the forgotten one"})
    guess = {"name": "reader", "password": "a guess"}
    answers = [(await stranger.api.post("/v1/session", json=guess)).status_code for _ in range(6)]
    assert answers == [401] * 5 + [429]
    link = (await quilt.post(f"/v1/users/{reader.id}/link"))["link"]

    for answer in ("Stay as I am", "Use the link"):  # so the first has not spent it
        await tab.goto("about:blank")
        await tab.goto(link)
        await expect(tab.get_by_text("You are signed in as admin.")).to_be_visible()
        await press(tab, answer)
    await tab.get_by_label("New password").fill("the new password")
    await press(tab, "Set password")

    await press(tab, "New page")
    await tab.get_by_label("Name", exact=True).fill("Evening")
    await stranger.post("/v1/session", {"name": "reader", "password": "the new password"})
    stranger.api.headers["X-CSRF-Token"] = (await stranger.get("/v1/session"))["csrf_token"]
    await stranger.call("DELETE", "/v1/me/sessions")
    await press(tab, "Create")
    await tab.get_by_role("dialog").get_by_label("Password").fill("the new password")
    await press(tab, "Sign in")
    await expect(tab.locator("h1")).to_have_text("Evening")

    # Signing in again in another tab gives this one a cookie that its CSRF token does not fit.
    await expect(tab.get_by_role("navigation")).to_be_visible()
    await tab.request.post("/v1/session", data={"name": "reader", "password": "the new password"})
    await press(tab, "New page")
    await tab.get_by_label("Name", exact=True).fill("Night")
    await press(tab, "Create")
    await expect(tab.locator("h1")).to_have_text("Night")
