"""A site starts to use scripts or stylesheets for what it used to say in its HTML."""

import pytest

from pagequilt.engine.placeholders import is_still_loading
from tests.support.browser import require_browser
from tests.support.quilt import quilt_in_process
from tests.support.site import document

ABOUT = "<p>The harbour office is open on weekdays, and tickets are sold on board.</p>"


def ferries(content, head="", script=""):
    return document(f"{ABOUT}<div id=ferries><h2>Ferries</h2>{content}</div>{script}", head=head)


SCRIPTED = ferries("", script="<script>ferries.innerHTML += '<p>Sails at ' + 11</script>")


async def test_a_pin_answers_with_its_clip(quilt, site, monkeypatch):
    monkeypatch.setattr("pagequilt_composer.components.routes.PICK_WAIT_SECONDS", 50)
    site.publish(ferries("<p>Sails at 9"))
    source = await quilt.add_source(site.url)

    pin = await quilt.post(f"/v1/sources/{source}/components", {"selector": "#ferries p"})

    assert (pin["state"], pin["text"]) == ("current", "Sails at 9")


async def test_a_block_that_is_only_loading_keeps_its_last_clip(quilt, site):
    site.publish(ferries("<p>Sails at 9"))
    source = await quilt.add_source(site.url)
    pin = await quilt.pin(source, "#ferries")

    site.publish(ferries("<p>Loading…"))
    await quilt.refresh(source)

    assert await quilt.text_of(pin) == "Ferries\nSails at 9"
    assert [event["type"] for event in await quilt.events(source)] == ["component.missing"]


@pytest.mark.parametrize(
    ("text", "earlier"),
    [
        ("Ferry\nLoading", "Ferry\nAt sea"),
        ("Ferry\nLoading…", "Ferry\nLoading…"),
        ("Ferry\nBerth 2\nLoading…", "Ferry\nBerth 2\nAt sea"),
    ],
)
def test_a_status_is_no_placeholder(text, earlier):
    assert not is_still_loading(text, lambda line: line in earlier.splitlines())


async def test_text_leaves_out_what_a_linked_stylesheet_hides(quilt, site, monkeypatch):
    monkeypatch.setattr("pagequilt_composer.clips.embedding.PATIENCE_SECONDS", 50)
    site.publish(".off { display: none }", "/site.css", content_type="text/css")
    link = "<link rel=stylesheet href=/site.css>"
    site.publish(ferries("<table><tr><td class=off>Cancelled<td>Oban<td>9</table>", link))

    pin = await quilt.pin(await quilt.add_source(site.url), "#ferries tr")

    assert await quilt.text_of(pin) == "Oban\t9"


async def test_auto_takes_the_browser_as_soon_as_a_page_gains_scripts(quilt, site):
    require_browser()
    site.publish(ferries("<p>Sails at 9"))
    source = await quilt.add_source(site.url, render="auto")
    pin = await quilt.pin(source, "#ferries")

    site.publish(SCRIPTED)
    await quilt.refresh(source)

    assert await quilt.text_of(pin) == "Ferries\nSails at 11"
    assert [event["type"] for event in await quilt.events(source)] == ["component.updated"]


async def test_auto_takes_a_browser_that_was_installed_later(environment, site):
    require_browser()
    site.publish(SCRIPTED)
    async with quilt_in_process(environment | {"PAGEQUILT_BROWSER": "/nowhere"}) as quilt:
        source = await quilt.add_source(site.url, render="auto")

    async with quilt_in_process(environment) as quilt:
        await quilt.refresh(source)
        pin = await quilt.pin(source, "#ferries p")

        assert await quilt.text_of(pin) == "Sails at 11"


def notices(*lines):
    script = f"<script>for (const line of {list(lines)}) ferries.append(line)</script>"
    return ferries("", script=script)


async def test_auto_sees_a_script_that_only_later_has_something_to_say(quilt, site):
    require_browser()
    site.publish(notices())
    source = await quilt.add_source(site.url, render="auto")
    pin = await quilt.pin(source, "#ferries")

    site.publish(notices("Cancelled for fog"))
    await quilt.refresh(source)

    assert await quilt.text_of(pin) == "Ferries\nCancelled for fog"


async def test_data_that_fails_to_load_changes_nothing_until_it_is_plainly_gone(quilt, site):
    require_browser()
    fetch = "fetch('/data').then(async (r) => r.ok && ferries.append(await r.text()))"
    site.publish("Sails at 9", "/data")
    site.publish(ferries("<p>Today</p>", script=f"<script>{fetch}</script>"))
    source = await quilt.add_source(site.url, render="auto")
    pin = await quilt.pin(source, "#ferries")

    site.publish("", "/data", status=502)
    assert "502" in (await quilt.refresh(source))["problem"]["message"]
    assert "Sails at 9" in await quilt.text_of(pin)
    assert await quilt.events(source) == []

    states = [(await quilt.refresh(source))["state"] for _ in range(4)]
    assert states == ["failing", "failing", "ok", "ok"]


async def test_a_clip_whose_stylesheets_all_fail_is_shown_in_the_reading_style(quilt, site):
    link = "<link rel=stylesheet href=/gone.css>"
    site.publish(ferries("<p style='color: snow'>Sails at 9", link))
    pin = await quilt.component(await quilt.pin(await quilt.add_source(site.url), "#ferries"))

    tile = (await quilt.api.get(pin["tile_url"])).text

    assert "Sails at 9" in tile
    assert "snow" not in tile
